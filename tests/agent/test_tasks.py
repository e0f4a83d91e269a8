"""The tools that an agent needs to finish a task: forms, settling, popups, downloads and requests."""

import base64
import io
import json
from pathlib import Path

import pytest

import capd
from tests.support.errors import fails
from tests.support.pictures import picture


@pytest.fixture
def call(daemon, monkeypatch):
    monkeypatch.setenv("CAPD_HOME", str(daemon.path))
    with capd.Tools() as tools:
        yield caller(tools)


def caller(tools):
    def call(tool, /, status="success", **keywords):
        answer = tools.call(f"browser_{tool}", keywords)
        assert answer["status"] == status, answer
        return answer

    return call


def test_a_form_is_set_in_one_call_that_tells_what_each_field_caused(call, site):
    form = """<form action=solid.html><select name=s onchange="alert('Noted')"><option>A<option>B</select>
        <input name=b type=checkbox><input name=t><input id=loud oninput="value += '!'"><button></button>"""
    call("navigate", url=(url := site.page(form)))
    failed = call("fill", "error", selector="#loud", text="hi")
    assert failed["value"] == "hi!" and "browser_type" in failed["error"]
    answer = call("fill", fields={"select": "B", "[name=b]": True, "[name=t]": "x"}, submit=True)
    assert answer["url"] == site.url("solid.html?s=B&b=on&t=x") and answer["httpStatus"] == 200
    assert [dialog["message"] for dialog in answer["dialogs"]] == ["Noted"]
    assert call("navigate", action="back")["url"] == url


def test_an_action_answers_when_its_work_has_settled_or_says_that_it_has_not(call, site, monkeypatch):
    call(
        "navigate",
        url=site.page("""<title>Home</title><a>Orders</a><button onclick="fetch('/never')">Stall</button>
            <script>document.querySelector("a").onclick = async () => {
              await fetch("green.svg?seconds=0.3"); history.pushState(0, "", "/orders");
              document.title = "Orders";
            }</script>"""),
    )
    assert call("click", selector="a") == {"status": "success", "url": site.url("orders"), "title": "Orders"}
    monkeypatch.setattr("capd.agent.actions._SETTLE_MS", 300)
    stalled = call("click", selector="button")
    assert stalled["partial"] and stalled["url"] == site.url("orders")
    assert [note["code"] for note in stalled["notes"]] == ["UNSETTLED"]
    assert "browser_wait" in stalled["notes"][0]["text"]


def test_a_link_that_leads_nowhere_is_an_error(call, site):
    site.routes["/hang-up"] = lambda request: setattr(request, "close_connection", True)
    call("navigate", url=site.page("<a href=/hang-up>Go</a>"))
    assert call("click", "error", selector="a")["code"] == "NAVIGATION_FAILED"


def test_a_popup_is_worked_in_until_it_closes_itself(call, site):
    popup = site.page(
        "<input id=a><button onclick='opener.document.title = a.value; window.close()'>Save</button>"
    )
    call("navigate", url=(url := site.page(f"<button onclick=\"window.open('{popup}')\">Add</button>")))
    call("snapshot")
    (opened,) = call("click", selector="[capd=e1]")["opened"]
    assert opened["url"] == popup
    assert [tab["current"] for tab in call("tabs", action="select", tab=opened["tab"])["tabs"]] == [
        False,
        True,
    ]
    assert call("snapshot")["text"].startswith("[capd=e2] textbox")
    call("fill", selector="input", text="Poetry")
    saved = call("click", selector="text=Save")
    assert saved == {"status": "success", "closed": opened["tab"], "url": url, "title": "Poetry"}
    assert len(call("tabs")["tabs"]) == 1


def test_a_download_is_named(call, site):
    call("navigate", url=site.page("<a download=rain.csv href='data:text/csv,1'>Export</a>"))
    (download,) = call("click", selector="a")["downloads"]
    assert download["name"] == "rain.csv" and Path(download["path"]).read_text() == "1"


def test_why_a_call_failed_takes_two_calls_and_errors_come_first(call, site):
    script = """(async () => { for (let n = 0; n < 100; n++) console.log(n, "x".repeat(300));
        await fetch("/status?code=422&body=no+such+gauge", {method: "POST", body: "sent"}) })()"""
    call("navigate", url=site.page(f"<img src=green.svg?seconds=0><script>{script}</script>"))
    (failed,) = call("requests", failed=True)["requests"]
    request = call("requests", id=failed["id"])
    assert (request["httpStatus"], request["postData"], request["body"]) == (422, "sent", "no such gauge")
    assert len(call("requests")["requests"]) >= 3

    first, second = call("events"), call("events")
    assert first["more"] and "422" in json.dumps(first["events"][0])
    assert '"status": 422' not in json.dumps(second) and "green.svg" not in json.dumps([first, second])
    logs = [e["params"]["args"][0] for e in first["events"] + second["events"] if "args" in e["params"]]
    assert logs == list(range(len(logs)))


def test_emulation_changes_the_page_and_a_tall_picture_is_shrunk(call, site):
    call(
        "navigate",
        url=site.page("<meta name=viewport content=width=device-width><body style='height:5000px'>"),
    )
    state = "[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, navigator.language]"
    call("emulate", device="iPhone 15", colorScheme="dark", locale="de-DE")
    assert call("eval", expression=state)["value"] == [393, True, "de-DE"]
    call("emulate", device="Desktop", width=600, height=400)
    shot = call("screenshot", fullPage=True, attach=True)
    assert picture(io.BytesIO(base64.b64decode(shot["images"][0]["data"]))).height == 2000
    assert picture(shot).size == (600, 5016)


def test_little_of_the_page_behind_a_dialog_is_sent(call, site):
    call("navigate", url=site.url("modal-after-long-page.html"))
    page = call("snapshot")
    assert "button: Agree" in page["text"] and len(page["text"]) < 2_000 and page["truncated"]
    assert "Story 399" in call("snapshot", find="story 399")["text"]


def test_public_only_keeps_an_agent_from_files_and_private_hosts(daemon, site, tmp_path, monkeypatch):
    monkeypatch.setenv("CAPD_HOME", str(daemon.path))
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    for file in (work / "mine.txt", tmp_path / "secret.txt"):
        file.write_text("text")
    (work / "link.txt").symlink_to(tmp_path / "secret.txt")
    with fails("BAD_REQUEST", "--logins"):
        capd.Tools(logins=True, public_only=True)
    with capd.Tools(public_only=True, allow_hosts=[f"127.0.0.1:{site.port}"]) as tools:
        call = caller(tools)
        for url in ((tmp_path / "secret.txt").as_uri(), site.url("solid.html", host="localhost")):
            assert call("navigate", "error", url=url)["code"] == "NAVIGATION_FAILED"
        call("navigate", url=site.url("file-input.html"))
        for name in ("../secret.txt", "link.txt"):
            assert "is not in" in call("upload", "error", selector="#f", files=[name])["error"]
        call("upload", selector="#f", files=["mine.txt"])
        assert "value: mine.txt" in call("snapshot")["text"]
