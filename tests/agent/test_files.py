"""An agent reaches the files of its working folder and those that it made, and no others."""

import pytest

import capd


@pytest.fixture
def folders(tmp_path, monkeypatch):
    work, secret = tmp_path / "work", tmp_path / "work-secret.txt"
    work.mkdir()
    secret.write_text("the launch codes")
    (work / "page.html").write_text(
        "<title>Ours</title><input type=file><a download=a.txt href=data:,hi>Get</a>"
    )
    (work / "link.txt").symlink_to(secret)
    monkeypatch.chdir(work)
    return work, secret


def test_a_file_elsewhere_is_neither_loaded_nor_uploaded(each_daemon, folders):
    work, secret = folders
    with capd.Tools(each_daemon.socket) as tools:
        for url in (secret.as_uri(), f"{work.as_uri()}/%2e%2e/{secret.name}", (work / "link.txt").as_uri()):
            assert "is not in" in tools["browser_navigate"](url=url)["error"]
        assert tools["browser_navigate"](url=f"view-source:{secret.as_uri()}")["status"] == "error"
        assert tools["browser_navigate"](url=(work / "page.html").as_uri())["title"] == "Ours"
        for name in (str(secret), "link.txt", f"../{secret.name}"):
            assert "is not in" in tools["browser_upload"](selector="input", files=name)["error"]


@pytest.mark.parametrize(
    "way",
    [
        "document.body.innerHTML = `<iframe src=URL></iframe>`",
        "location = 'URL'",
        "void open('URL')",
    ],
)
@pytest.mark.parametrize("allow_files", [False, True])
def test_nor_can_a_page_of_its_own_bring_one_in(daemon, folders, way, allow_files):
    work, secret = folders
    with capd.Tools(daemon.socket, allow_files=allow_files) as tools:
        tools["browser_navigate"](url=(work / "page.html").as_uri())
        script = way.replace("URL", secret.as_uri())
        tools["browser_eval"](expression=f"document.onclick = () => {{ {script} }}; 0")
        for popup in tools["browser_click"](x=600, y=600).get("opened", ()):
            tools["browser_tabs"](action="select", tab=popup["tab"])
        assert ("launch codes" in str(tools["browser_snapshot"]())) == allow_files


def test_its_own_captures_and_downloads_are_within_reach_but_not_those_of_another(daemon, folders):
    page = (folders[0] / "page.html").as_uri()
    with capd.Tools(daemon.socket) as tools, capd.Tools(daemon.socket) as other:
        for each in (tools, other):
            each["browser_navigate"](url=page)
        [download] = tools["browser_click"](selector="a")["downloads"]
        for path in (download["path"], tools["browser_screenshot"]()["path"]):
            assert tools["browser_upload"](selector="input", files=path)["status"] == "success"
            assert other["browser_upload"](selector="input", files=path)["status"] == "error"


def test_in_a_shell_the_working_folder_is_each_commands_own(daemon, folders):
    work, secret = folders
    browse = ("browse", "--session", "files")
    daemon.capd(*browse, "navigate", "page.html", cwd=work)
    assert "is not in" in daemon.capd(*browse, "navigate", secret, cwd=work, expect=2).stderr
    daemon.capd(*browse, "navigate", secret, cwd=secret.parent)
    daemon.capd(*browse, "close")
