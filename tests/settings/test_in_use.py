"""Settings, trust and profiles as a daemon and its Chrome see them."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

import capd
from tests.support.errors import fails
from tests.support.home import browser_path, eventually

FORMATS = Path(__file__).parents[1] / "formats"


def listening_ports(pid):
    return [c.laddr for c in psutil.Process(pid).net_connections("inet") if c.status == psutil.CONN_LISTEN]


def test_a_trusted_project_has_a_daemon_and_settings_of_its_own(home):
    (home.cwd / "capd.toml").write_text('artifactDir = "shots"\n')
    home.serve()
    untrusted = home.capd("status", "--json")
    assert "capd trust" in untrusted.stderr and "capd trust" in json.loads(untrusted.stdout)["warnings"][0]

    assert 'artifactDir = "shots"' in home.capd("trust").stdout
    try:
        ran = home.capd("run", "-", input='[{"kind": "screenshot"}, {"kind": "status"}]')
        shot, status = (each["result"] for each in json.loads(ran.stdout)["results"])
        assert Path(shot["path"]).parent == home.cwd / "shots" and not ran.stderr
        assert status["pid"] != json.loads(untrusted.stdout)["pid"]

        home.capd("trust", "--revoke")
        revoked = json.loads(home.capd("status", "--json").stdout)
        assert revoked["pid"] == status["pid"] and "is not trusted" in revoked["warnings"][0]
    finally:
        home.capd("stop")
    assert home.is_listening()


async def test_settings_are_read_at_each_launch_and_an_invalid_one_deletes_nothing(home):
    home.configure(spoolQuotaMiB=32, flags=["--user-agent=first"])
    agent = [{"kind": "eval", "expression": "navigator.userAgent"}]
    async with capd.Runtime() as runtime:
        assert (await runtime.run(agent))["results"][0]["result"]["value"] == "first"
        await runtime.close_all()

        home.configure(spoolQuotaMiB="lots")
        with fails("BAD_SETTING", r"config.toml: `spoolQuotaMiB`"):
            await runtime.run(agent)
        status = (await runtime.run([{"kind": "status"}]))["results"][0]["result"]
        assert "`spoolQuotaMiB`" in status["warnings"][0] and not status["chrome"]["running"]
        assert (status["spool"]["quotaBytes"], status["spool"]["firstSeq"]) == (32 << 20, 1)

        home.configure(flags=["--user-agent=second"])
        assert (await runtime.run(agent))["results"][0]["result"]["value"] == "second"


LOG_IN = (
    """document.cookie = 'lasting=1; max-age=9999'; document.cookie = 'session=1'; localStorage.who = 'me'"""
)
LOGINS = "[document.cookie.split('; ').sort().join(), localStorage.who ?? null]"


@pytest.mark.parametrize("binaries", [("shell", "full"), ("full", "shell")], ids="-then-".join)
def test_a_named_profile_keeps_logins_across_restarts_and_binaries(home, site, binaries):
    url = site.page("")
    for number, binary in enumerate((binaries[0], *binaries)):
        home.configure(profile="work", executablePath=browser_path(binary))
        daemon = home.serve()
        with home.client() as client, home.client(session="other") as isolated:
            client.navigate(url)
            if number == 0:
                client.eval(LOG_IN)
                isolated.navigate(url)
                assert isolated.eval(LOGINS)["value"] == ["", None]
            assert client.eval(LOGINS)["value"] == ["lasting=1,session=1", "me"], (number, binary)
        home.capd("stop")
        daemon.wait(30)
    assert (home.path / "profiles/work").stat().st_mode & 0o777 == 0o700


def test_session_cookies_outlast_a_crash_of_chrome(home, site):
    home.configure(profile="work")
    home.serve()
    saved, url = home.path / "profiles/work/capd-session-cookies.json", site.page("")
    with home.client() as client:
        client.navigate(url)
        client.eval("document.cookie = 'login=fresh'")
        eventually(lambda: saved.exists() and "fresh" in saved.read_text())
        psutil.Process(client.status()["chrome"]["pid"]).kill()
        eventually(lambda: not client.status()["chrome"]["running"])
        client.navigate(url)
        assert client.eval("document.cookie") == {"value": "login=fresh"}


async def test_the_first_version_of_session_cookies_opens_and_a_newer_is_refused(home, site):
    profile = shutil.copytree(FORMATS / "session-cookies-v1", home.path / "profiles/work")
    visit = [{"kind": "navigate", "url": site.page("")}, {"kind": "eval", "expression": "document.cookie"}]
    async with capd.Runtime(settings={"profile": "work"}) as runtime:
        assert (await runtime.run(visit))["results"][1]["result"]["value"] == "login=kept"
        await runtime.close_all()
        (profile / "capd-session-cookies.json").write_text('{"version": 2}')
        with fails("BAD_SETTING", "version 2, from a newer capd"):
            await runtime.run(visit)


@contextmanager
def display():
    assert shutil.which("Xvfb"), "Xvfb is not installed; `make test` installs it"
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@pytest.mark.slow
def test_headed_shows_a_window(home):
    home.configure()  # no `executablePath`, which could name the headless shell
    with display() as name:
        daemon = home.serve("--headed", "--profile", "by hand", env={**home.env, "DISPLAY": name})
        with home.client() as client:
            assert "Headless" not in client.eval("navigator.userAgent")["value"]
            assert client.status()["chrome"]["profileDir"] == str(home.path / "profiles/by hand")
            client.shutdown()
        daemon.wait(30)


def test_downloads_go_to_a_temporary_folder_of_their_own(daemon, client, site):
    client.navigate(site.page('<a download="wanted-by-nobody.txt" href="data:,words">get</a>'))
    client.click("a")
    downloads = Path(client.status()["chrome"]["downloadDir"])
    eventually((downloads / "wanted-by-nobody.txt").exists)
    assert downloads.parent == daemon.temp


def test_the_protocol_is_known_with_no_debugging_port(daemon, client):
    navigate = json.loads(daemon.capd("protocol", "Page.navigate").stdout)
    assert (navigate["kind"], navigate["parameters"][0]["name"]) == ("command", "url")
    assert client.help("Page.loadEventFired")["kind"] == "event"
    assert client.help("Page.FrameId")["type"] == "string"
    assert client.help("Page") in client.help("*")["domains"]
    with fails("NOT_FOUND", "did you mean `Page.navigate`"):
        client.help("page.navigat")
    chrome = client.status()["chrome"]
    assert chrome["protocolUrl"] is None and listening_ports(chrome["pid"]) == []


def test_debug_port_serves_the_protocol_on_loopback(home):
    home.serve("--debug-port")
    with home.client() as client:
        client.open()
        chrome = client.status()["chrome"]
        with build_opener(ProxyHandler({})).open(chrome["protocolUrl"]) as response:
            assert json.load(response) == client.help("*")
        assert [address.ip for address in listening_ports(chrome["pid"])] == ["127.0.0.1"]


async def test_diagnostics_are_bounded_and_hold_only_metadata(home, site, monkeypatch):
    monkeypatch.setattr("capd.browser.diagnostics._FILE_BYTES", 20_000)
    visit = [
        {"kind": "navigate", "url": site.page("<title>s3cret</title>") + "?s3cret"},
        {"kind": "eval", "expression": "for (let i = 0; i < 1000; i++) console.log('s3cret')"},
        {"kind": "eval", "expression": "document.title + '\\ud83c'"},
    ]
    async with capd.Runtime() as runtime:
        await runtime.run(visit)
        await runtime.close_all()
        assert not list(home.path.glob("debug.log*"))
        monkeypatch.setenv("CAPD_DEBUG", "1")
        await runtime.run(visit)
    logs = list(home.path.glob("debug.log*"))
    text = "".join(log.read_text() for log in logs)
    assert len(logs) == 2 and len(text) <= 40_000 and {log.stat().st_mode & 0o777 for log in logs} == {0o600}
    assert "reply Runtime.evaluate" in text and "event Runtime.consoleAPICalled" in text
    assert "s3cret" not in text and "127.0.0.1" not in text


def test_chrome_toggles_the_tool_and_only_its_close_turns_it_off(home):
    home.configure(executablePath="/no/such/chrome")
    assert "/no/such/chrome" in home.capd("chrome", expect=1).stderr
    home.configure()
    assert "is on" in home.capd("chrome").stdout and not home.processes()
    home.serve()
    with home.client() as client:
        client.open()
        client.close_browser()
        assert client.status()["enabled"]
        client.open()
        home.capd("chrome", "close")
        status = client.status()
        assert not status["enabled"] and not status["chrome"]["running"]


def doctor(home, expect=0, **options):
    report = json.loads(home.capd("doctor", "--json", expect=expect, **options).stdout)
    return report["settings"], {
        (check["name"], check["status"]): check["detail"] for check in report["checks"]
    }


def test_doctor_finds_everything_and_shows_where_each_setting_came_from(home):
    home.configure(spoolQuotaMiB=8, headles=True)
    rows = [" ".join(line.split()) for line in home.capd("doctor").stdout.splitlines()]
    assert f"spoolQuotaMiB 8 {home.path}/config.toml" in rows and "headless true default" in rows
    for start, words in (
        ("ok chrome", "Chrome/"),
        ("ok codecs", "vp9"),
        ("note settings", "mean `headless`"),
    ):
        assert any(row.startswith(start) and words in row for row in rows), rows
    assert not home.is_listening()


def test_doctor_names_the_fonts_that_are_missing(home):
    latin = "<fontconfig><dir>/usr/share/fonts/truetype/liberation</dir></fontconfig>"
    (home.cwd / "fonts.conf").write_text(latin)
    _, checks = doctor(home, env={**home.env, "FONTCONFIG_FILE": str(home.cwd / "fonts.conf")})
    assert "fonts-noto-cjk, fonts-noto-color-emoji, fonts-noto-core" in checks["fonts", "note"]


def test_doctor_says_how_to_mend_what_is_wrong(home):
    broken = home.cwd / "chrome"
    broken.write_text("#!/bin/sh\necho 'libnss3.so: cannot open shared object file' >&2\n")
    broken.chmod(0o700)
    home.configure(executablePath=str(broken), artifactDir=f"{broken}/shots")
    _, checks = doctor(home, expect=1, env={**home.env, "PATH": os.devnull})
    assert "libnss3.so" in checks["chrome", "fail"]
    assert "apt-get install ffmpeg" in checks["ffmpeg", "note"]
    assert "set `artifactDir`" in checks["captures", "fail"]

    home.configure(headless=1)
    settings, checks = doctor(home, expect=1)
    assert "`headless`" in checks["settings", "fail"] and settings["headless"]["value"] is None
