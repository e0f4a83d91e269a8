"""A daemon outlives the folders and the environment of whoever started it."""

import json
import shutil
import signal

import psutil
import pytest

import capd
from tests.support.home import eventually
from tests.support.pictures import GREEN, colours, picture


@pytest.fixture
def xdg(home, monkeypatch):
    """The usual layout, in which the socket is far from the spool. This process uses it."""
    for name in ("RUNTIME_DIR", "STATE_HOME", "CONFIG_HOME", "DATA_HOME"):
        (home.path / name).mkdir(0o700)
        monkeypatch.setenv(f"XDG_{name}", str(home.path / name))
        home.env[f"XDG_{name}"] = str(home.path / name)
    monkeypatch.delenv("CAPD_HOME")
    del home.env["CAPD_HOME"]
    yield home
    home.capd("stop")


def pid(**options):
    with capd.Client(**options) as client:
        return client.status()["pid"]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("change", ["removed", "blocked", "another"])
def test_a_daemon_is_reached_and_stopped_whatever_became_of_the_runtime_folder(xdg, monkeypatch, change):
    daemon, runtime = psutil.Process(pid()), xdg.path / "RUNTIME_DIR"
    if change == "another":
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(xdg.cwd))
        xdg.env["XDG_RUNTIME_DIR"] = str(xdg.cwd)
    else:
        shutil.rmtree(runtime / "capd")
    if change == "blocked":  # as after a logout, the folder cannot be made again
        (runtime / "capd").touch()
    assert pid(start=False) == pid() == daemon.pid
    xdg.capd("stop")
    assert has_ended(daemon) and not [path for path in xdg.path.rglob("*") if path.is_socket()]
    assert pid() != daemon.pid


def test_spooling_resumes_when_the_state_folder_is_removed(xdg):
    with capd.Client() as client:
        client.open()
        shutil.rmtree(xdg.path / "STATE_HOME")
        cursor = client.run([])["cursor"]
        client.eval("console.log('after')")
        page = client.replay(cursor, events=["Runtime.consoleAPICalled"])
    assert not page["lost"] and page["events"][0]["params"]["args"][0]["value"] == "after"


def test_a_daemon_whose_whole_home_is_removed_stops_and_leaves_it_removed(home):
    daemon = home.serve()
    shutil.rmtree(home.path)
    assert daemon.wait(30) == 0 and not home.path.exists()


def test_a_daemon_removes_only_its_own_socket(home):
    old = home.serve()
    old.send_signal(signal.SIGSTOP)
    shutil.rmtree(home.path)
    new = pid()
    old.send_signal(signal.SIGCONT)
    assert old.wait(30) == 0
    assert pid(start=False) == new and (home.path / "socket").is_socket()


@pytest.mark.slow
def test_the_first_clients_folder_and_time_zone_are_not_kept_and_its_tmpdir_may_go(home, site):
    first, temp = home.cwd / "first", home.temp / "first"
    for folder in (first, temp):
        folder.mkdir()
    own = {"TZ": "Pacific/Chatham", "TMPDIR": str(temp), "CAPD_HOME": "../../home"}
    zone = json.dumps([{"kind": "eval", "expression": "Intl.DateTimeFormat().resolvedOptions().timeZone"}])
    assert "Chatham" not in home.capd("run", "-", input=zone, env=home.env | own, cwd=first).stdout
    daemon = psutil.Process(pid(start=False))
    try:
        assert daemon.cwd() == "/" and daemon.environ()["PATH"] == home.env["PATH"]
        for folder in (first, temp):
            shutil.rmtree(folder)
        with home.client(session="later") as client:
            for _chrome in ("the same", "a new one"):
                client.navigate(site.url("solid.html?00ff00"))
                assert colours(picture(client.screenshot())) == {GREEN}
                with client.video() as video, client.har() as har:
                    client.reload()
                assert video["frames"] and har["entries"]
                client.close_browser()
    finally:
        home.capd("stop")
    assert not temp.exists()


def test_the_log_of_a_daemon_that_crashed_is_kept(home):
    log = home.path / "daemon.log"
    for words, kept_in in (("last words", log), ("x" * (2 << 20), home.path / "daemon.old.log")):
        daemon = psutil.Process(pid())
        with log.open("a") as file:
            file.write(words)
        daemon.kill()
        eventually(lambda daemon=daemon: has_ended(daemon))
        assert pid() != daemon.pid and words in kept_in.read_text()
    assert log.stat().st_size < 1_000


@pytest.mark.slow
def test_a_clients_files_follow_its_own_umask(daemon, site, tmp_path):
    for umask, name in ((0o077, "strict"), (0o002, "loose")):
        folder = tmp_path / name
        batch = [
            {"kind": "navigate", "url": site.url("solid.html")},
            {"kind": "screencast.start", "dir": str(folder / "cast")},
            {"kind": "screenshot", "path": str(folder / "new/a.png")},
            {"kind": "screencast.stop"},
            {"kind": "auth.save", "path": str(tmp_path / "secret.json")},
            {"kind": "session.close"},
        ]
        daemon.capd("run", "-", "--session", "umask", input=json.dumps(batch), umask=umask)
        modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (folder, *folder.rglob("*"))}
        assert modes == {(True, 0o777 & ~umask), (False, 0o666 & ~umask)}
        assert (tmp_path / "secret.json").stat().st_mode & 0o777 == 0o600
