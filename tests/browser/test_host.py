"""Hosts that are not as a developer's is, and processes that die."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import trio

import capd
from capd.browser import flags, local
from capd.daemon import chrome
from capd.settings.values import Settings
from tests.support.errors import fails
from tests.support.home import BROWSERS, browser_path, eventually
from tests.support.processes import descendants
from tests.support.site import CASES, serving


@pytest.fixture(params=BROWSERS)
def browser(request, home):
    home.configure(executablePath=browser_path(request.param))
    return browser_path(request.param)


def fake_chrome(home, script):
    path = home.cwd / "chrome"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_a_killed_daemon_leaves_no_process_and_the_next_clears_its_files(home, browser, site):
    daemon = home.serve()
    with home.client() as client:
        client.navigate(site.url("barcode.html"))
        client.video_start(home.cwd / "cut.webm")
        profile = Path(client.status()["chrome"]["profileDir"])
        eventually(lambda: any(each.name() == "ffmpeg" for each in home.processes()))
        family = psutil.Process(daemon.pid).children(recursive=True)
        daemon.kill()
        daemon.wait()
        eventually(lambda: not home.processes() and not [each for each in family if is_alive(each)])
        assert profile.exists() and home.socket.exists()
        home.serve()
        assert not profile.exists()
        assert client.status()["sessions"] == []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_named_profile_opens_despite_a_dead_chromes_lock(home, browser):
    profile = home.path / "profiles" / "work"
    profile.mkdir(parents=True)
    (profile / "SingletonLock").symlink_to("another-host-12345")
    home.serve("--profile", "work")
    with home.client() as client:
        assert client.eval("1")["value"] == 1
        psutil.Process(client.status()["chrome"]["pid"]).kill()
        eventually(lambda: not client.status()["chrome"]["running"])
        client.open()
        assert client.status()["chrome"]["profileDir"] == str(profile)


@pytest.mark.slow
def test_a_session_keeps_its_guard_cookies_and_bodies_when_chromes_helpers_die(home, browser, site):
    home.serve()
    with home.client(session="guarded") as client, serving(CASES) as private:
        client.open(public_only=True, allow_hosts=[f"127.0.0.1:{site.port}"], bodies=True)
        client.navigate(site.page("<script>document.cookie = 'who=me'</script>"))
        helpers = descendants(client.status()["chrome"]["pid"], "--type=utility")
        for helper in helpers:
            helper.kill()
        psutil.wait_procs(helpers, timeout=10)
        client.navigate(site.url("solid.html"))
        with fails("NAVIGATION_FAILED", "ERR_BLOCKED_BY_CLIENT"):
            client.navigate(private.url("solid.html"))
        assert not private.requests
        cursor = client.run([])["cursor"]
        client.navigate(site.page("<p>Kept"))
        assert client.eval("document.cookie")["value"] == "who=me"
        sent = client.wait(event="Network.responseReceived", replay_from=cursor)["params"]
        assert "Kept" in client.request(sent["requestId"])["body"]


def test_a_child_that_chrome_has_only_just_forked_is_not_taken_for_chrome():
    forking = "import os; os.fork() and print(os.getpid(), flush=True); os.read(0, 1)"
    wrapper = ["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", forking, "--remote-debugging-pipe"]
    with subprocess.Popen(wrapper, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as started:
        pid = int(started.stdout.readline())
        assert local._browser_pid(started.pid) == pid


def test_long_paths_and_a_dead_proxy_in_the_environment(home, browser, site):
    deep = home.cwd / ("d" * 120) / "é ü"
    deep.mkdir(parents=True)
    shutil.copy(home.path / "config.toml", deep)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{dead.getsockname()[1]}"
        env = home.env | dict.fromkeys(("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY"), proxy)
        env |= {"CAPD_HOME": str(deep), "TMPDIR": str(deep), "no_proxy": "", "NO_PROXY": ""}
        batch = json.dumps([{"kind": "navigate", "url": site.page("<title>direct</title>")}])
        try:
            reply = json.loads(home.capd("run", "-", input=batch, env=env).stdout)
        finally:
            home.capd("stop", env=env)
    assert reply["results"][0]["result"]["title"] == "direct"
    assert not list(deep.glob("capd[-.]*"))


@pytest.mark.parametrize(("free", "avoided"), [(64 << 20, True), (4 << 30, False)])
def test_a_small_shared_memory_folder_is_avoided(monkeypatch, free, avoided):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    assert ("--disable-dev-shm-usage" in flags.chrome_flags(Settings(), Path("p"))) == avoided


@pytest.mark.parametrize("uid", [0, 1000])
def test_only_root_goes_without_the_sandbox(monkeypatch, uid):
    monkeypatch.setattr(os, "geteuid", lambda: uid)
    assert ("--no-sandbox" in flags.chrome_flags(Settings(), Path("p"))) == (uid == 0)


def test_a_chrome_that_exits_at_once_is_quoted_and_the_next_launch_is_afresh(home):
    home.configure(
        executablePath=fake_chrome(home, "yes noise | head -c 300000 >&2; echo no libfoo >&2; exit 127")
    )
    home.serve()
    with home.client() as client:
        with fails("LAUNCH_FAILED", "no libfoo$") as caught:
            client.open()
        assert len(caught.value.message) < 3_000
        home.configure()
        assert client.eval("1")["value"] == 1


async def test_a_chrome_that_never_answers_is_quoted_and_killed(home, monkeypatch):
    monkeypatch.setattr(chrome, "_LAUNCH_SECONDS", 1)
    monkeypatch.setattr("capd.browser.local._EXIT_SECONDS", 0.1)
    settings = {"executablePath": fake_chrome(home, "trap '' TERM; echo stuck >&2; sleep 600")}
    async with capd.Runtime(home.path, settings=settings) as runtime:
        with fails("LAUNCH_FAILED", "(?s)did not answer.*stuck"):
            await runtime.run([{"kind": "open"}])
        await trio.to_thread.run_sync(eventually, lambda: not home.processes())


async def test_chrome_outlives_the_thread_that_started_it(home, monkeypatch):
    """Trio spawns from a worker thread, which ends when it has been idle. Here it does so at once."""
    monkeypatch.setattr("trio._core._thread_cache.IDLE_TIMEOUT", 0.01)
    async with capd.Runtime(home.path) as runtime:
        operations = [{"kind": "eval", "expression": "window.n = (window.n ?? 0) + 1"}]
        await runtime.run(operations)
        await trio.sleep(0.5)
        assert (await runtime.run(operations))["results"][0]["result"] == {"value": 2}


def test_a_lone_surrogate_becomes_a_replacement_character(each_client, site):
    cursor = each_client.run([])["cursor"]
    each_client.navigate(site.url("lone-surrogate.html"))
    text = r"'\ud83c \ud83c\udf89 \\ud83c \udf89'"
    assert each_client.eval(f"console.log({text}), {text}")["value"] == "\ufffd 🎉 \\ud83c \ufffd"
    logged = each_client.replay(cursor, events=["Runtime.consoleAPICalled"], session=each_client.session)
    assert logged["events"][-1]["params"]["args"][0]["value"] == "\ufffd 🎉 \\ud83c \ufffd"


@pytest.mark.slow
def test_a_reply_of_100_mib(each_client):
    assert len(each_client.eval("'x'.repeat(100 << 20)", timeout_ms=100_000)["value"]) == 100 << 20
    assert each_client.eval("1")["value"] == 1


def test_feature_switches_are_joined_since_chrome_heeds_only_the_last():
    own = ("--enable-features=A", "--disable-features=B", "--lang=de", "--enable-features=C:x/1")
    command = flags.chrome_flags(Settings(flags=own), Path("p"))
    [enabled], [disabled] = (
        [f for f in command if f.startswith(f"--{s}-features")] for s in ("enable", "disable")
    )
    assert enabled == "--enable-features=NetworkServiceInProcess2,DisableProcessReuse,A,C:x/1"
    assert {"PaintHolding", "B"} <= set(disabled.partition("=")[2].split(","))
    assert "--lang=de" in command


def test_an_old_ffmpeg_fails_the_start_of_what_it_could_not_finish(home):
    def claim_version(version):
        script = f'[ "$1" = -version ] && echo ffmpeg version {version} || exec {shutil.which("ffmpeg")} "$@"'
        (home.cwd / "ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
        (home.cwd / "ffmpeg").chmod(0o755)

    claim_version("4.4.2-0ubuntu0.22.04.1")
    home.serve(env=home.env | {"PATH": f"{home.cwd}:{home.env['PATH']}"})
    with home.client() as client:
        for fields in ({"path": home.cwd / "a.mp4"}, {"codec": "av1"}, {"audio": True}):
            with fails("FFMPEG_MISSING", "ffmpeg 5.1 or later.* is 4.4"):
                client.video_start(**fields)
        with client.video() as video:
            pass
        assert video["frames"]
        claim_version("n4.2")
        with fails("FFMPEG_MISSING", "ffmpeg 4.4 or later.* is 4.2"):
            client.video_start()
