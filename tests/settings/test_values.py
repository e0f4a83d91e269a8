"""How settings resolve, what is trusted, and how `enable` is rewritten. No daemon is involved."""

import shutil
from pathlib import Path

import pytest

from capd.settings.editing import set_enable
from capd.settings.places import find_places
from capd.settings.trust import approve, why_ignored
from capd.settings.values import Settings, resolve
from tests.support.errors import fails

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture
def user(tmp_path, monkeypatch):
    """The user's file. The current folder is a project's."""
    for folder in ("home", "project/src"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.setenv("CAPD_HOME", str(tmp_path / "home"))
    for name in ("CAPD_DEBUG", "CAPD_SOCKET"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "home/config.toml"


def trusted(text):
    file = Path("capd.toml").absolute()
    file.write_text(text)
    approve(find_places().trust, file, file.read_bytes())
    return file


def now(**flags):
    return resolve(find_places(), flags)


def test_each_key_resolves_alone_and_flags_replace(user):
    user.write_text('profile = "user"\nheadless = false\nspoolQuotaMiB = 3\nflags = ["--a", "--b"]')
    project = trusted('profile = "project"\nspoolQuotaMiB = 2\nflags = ["--c"]')
    settings = now(profile="flag")
    assert settings.values == Settings(profile="flag", headless=False, spool_quota_mi_b=2, flags=("--c",))
    assert settings.sources == {
        "profile": "the command line",
        "spoolQuotaMiB": str(project),
        "flags": str(project),
        "headless": str(user),
    }
    assert settings.warnings == []


def test_a_project_file_counts_only_while_its_content_is_the_trusted_one(user, monkeypatch):
    users_daemon = find_places()
    Path("capd.toml").write_text("enable = true")
    assert not now().values.enable and find_places().socket == users_daemon.socket
    assert [w for w in now().warnings if "is not trusted" in w and "capd trust" in w]

    file = trusted("enable = true")
    monkeypatch.chdir("src")
    own = find_places()
    assert now().values.enable and own.socket != users_daemon.socket and own.spool != users_daemon.spool

    file.write_text("enable = true\n")
    assert not now().values.enable and find_places() == own
    assert len(now().warnings) == 1 and "has changed" in now().warnings[0]


@pytest.mark.parametrize(
    "line",
    [
        'headless = "no"',
        "debugPort = 9222",
        'flags = "--a"',
        "flags = [1]",
        'flags = ["\\u0000"]',
        "spoolQuotaMiB = 0",
        "spoolQuotaMiB = true",
        "spoolQuotaMiB = 1.5",
        'executablePath = ""',
        'endpoint = "127.0.0.1:9222"',
        'endpoint = "http://127.0.0.1:port"',
        *(
            f'profile = "{name}"'
            for name in ("..", ".", "../x", "/tmp/x", "a/b", "a\\\\b", "", "a\\n", "é" * 61)
        ),
    ],
)
def test_an_invalid_value_never_falls_back(user, line):
    shutil.copy(FORMATS / "settings-v1/config.toml", user)
    project, key = trusted(line), line.split()[0]
    with fails("BAD_SETTING", f"{project}: `{key}`"):
        now().for_launch()
    assert len(now().warnings) == 1


def test_an_invalid_enable_only_warns_and_leaves_the_tool_off(user):
    user.write_text("enable = true")
    trusted('enable = "yes"')
    assert now().for_launch().enable is False
    assert "`enable`" in now().warnings[0]


def test_a_file_that_does_not_parse_hides_the_files_below_it(user):
    user.write_text("enable = true")
    project = trusted("enable = false\nprofile = work")
    assert now().values.enable is False
    with fails("BAD_SETTING", f"{project}: .*line 2"):
        now().for_launch()


@pytest.mark.parametrize("typed", ["executable_path", "executablepath", "exectuablePath"])
def test_a_mistyped_key_is_named_with_the_nearest_right_one(user, typed):
    user.write_text(f'{typed} = "x"')
    assert now().warnings == [f"{user}: unknown key `{typed}`; did you mean `executablePath`?"]


def test_relative_paths_start_from_their_file(user, monkeypatch):
    user.write_text('artifactDir = "shots"')
    project = trusted('executablePath = "bin/chrome"')
    monkeypatch.chdir("src")
    assert now().values.artifact_dir == str(user.parent / "shots")
    assert now().values.executable_path == str(project.parent / "bin/chrome")
    assert now(executablePath="chromium").values.executable_path == "chromium"
    assert now(artifactDir="~/shots").values.artifact_dir == str(Path.home() / "shots")


@pytest.mark.parametrize(
    ("variable", "in_file", "expected"),
    [("1", "false", True), ("0", "true", False), ("", "true", True), ("", "false", False)],
)
def test_debug_is_the_environments_or_the_users_and_never_a_projects(
    user, monkeypatch, variable, in_file, expected
):
    monkeypatch.setenv("CAPD_DEBUG", variable)
    user.write_text(f"debug = {in_file}")
    trusted(f"debug = {str(not expected).lower()}")
    assert now().values.debug is expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            b"# mine\nenable = false  # why\nflags = [ '--a' ]\n",
            b"# mine\nenable = true  # why\nflags = [ '--a' ]\n",
        ),
        (b"\xef\xbb\xbfdebug = true\r\n", b"\xef\xbb\xbfdebug = true\r\nenable = true\r\n"),
        (b"debug = true", b"debug = true\nenable = true\n"),
        (b"[notes]\nenable = 1\n", b"enable = true\n\n[notes]\nenable = 1\n"),
    ],
)
def test_enable_is_written_without_harming_the_rest(user, tmp_path, before, after):
    real = tmp_path / "dotfiles.toml"
    real.write_bytes(before)
    real.chmod(0o640)
    user.symlink_to(real)
    set_enable(find_places(), True)
    assert real.read_bytes() == after and user.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert now().values.enable


def test_enable_is_written_where_it_is_decided(user):
    project = trusted("enable = true")
    assert set_enable(find_places(), False) == project
    assert (now().values.enable, now().warnings, user.exists()) == (False, [], False)

    project.write_text('enable = false\nexecutablePath = "./surprise"')
    assert set_enable(find_places(), True) == user
    assert now().values.executable_path is None


def test_a_broken_file_is_not_rewritten(user):
    user.write_text("profile = ")
    with fails("BAD_SETTING", "mend that first"):
        set_enable(find_places(), True)
    assert user.read_text() == "profile = "


def test_the_first_version_of_the_settings_opens_and_a_newer_is_refused(user):
    shutil.copy(FORMATS / "settings-v1/config.toml", user)
    assert now().for_launch() == Settings(
        *(True, False, True, True, "work", "/opt/chrome/chrome", "/srv/captures", "remote"),
        *("http://127.0.0.1:9222", ("--lang=de",), 32),
    )
    user.write_text("version = 2")
    with fails("BAD_SETTING", "`version` is 2.*upgrade"):
        now().for_launch()


def test_the_first_version_of_trust_opens_and_a_newer_is_refused(user):
    file = Path(shutil.copy(FORMATS / "trust-v1/trust.json", user.parent))
    assert why_ignored(find_places().trust, Path("/srv/shop/capd.toml"), b"enable = true\n") is None
    assert why_ignored(find_places().trust, Path("/srv/revoked/capd.toml"), b"enable = true\n")
    file.write_text('{"version": 2, "projects": []}')
    with fails("BAD_SETTING", "version 2, from a newer capd"):
        find_places()
