"""Which of a machine's browsers is launched."""

import json
import shutil
from pathlib import Path

import pytest

import capd
from capd.settings import failures, programs
from tests.support.errors import fails
from tests.support.home import browser_path

SAMPLE = Path(__file__).parents[1] / "formats" / "browsers-v1" / "browsers.json"
NO_SANDBOX = "echo '[1:FATAL:zygote.cc:128] No usable sandbox!' >&2; yes '#0 frame' | head -900 >&2; exit 133"


def install(folder, name, script):
    """A browser that notes each of its launches."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f'#!/bin/sh\necho "$*" >> {folder}/{name}.launches\n{script}\n')
    (folder / name).chmod(0o755)
    return folder / name


def launches(browser):
    return len(Path(f"{browser}.launches").read_text().splitlines())


async def status_after_a_launch(*operations, **settings):
    async with capd.Runtime(settings=settings) as runtime:
        reply = await runtime.run([{"kind": "open"}, *operations, {"kind": "status"}])
    return reply["results"][-1]["result"]["chrome"]


@pytest.fixture
def only_here(home, monkeypatch):
    """The one folder in which browsers are looked for."""
    home.configure()
    monkeypatch.setattr(programs, "_folders", lambda: [home.cwd])
    return home.cwd


async def test_the_next_browser_is_tried_and_the_failure_remembered_until_an_update(only_here):
    broken = install(only_here, "chrome-headless-shell", NO_SANDBOX)
    working = install(only_here, "google-chrome", f'exec {browser_path("shell")} "$@"')
    for _ in range(2):
        assert (await status_after_a_launch())["executablePath"] == str(working)
    assert (launches(broken), launches(working)) == (1, 2)
    shutil.copy(working, broken)
    assert (await status_after_a_launch())["executablePath"] == str(broken)


async def test_when_none_starts_each_is_quoted_and_a_named_one_is_never_replaced(only_here):
    named = install(only_here, "chrome-headless-shell", NO_SANDBOX)
    other = install(only_here, "chromium", "echo no libfoo >&2")
    with fails("LAUNCH_FAILED", "(?s)No usable sandbox.*never turns the sandbox off.*chromium .*no libfoo"):
        await status_after_a_launch()
    with fails("LAUNCH_FAILED", "No usable sandbox"):
        await status_after_a_launch(executablePath=str(named))
    assert (launches(named), launches(other)) == (2, 1)


def test_doctor_says_why_a_browser_was_passed_over(home):
    home.configure()
    broken = install(home.cwd, "chromium-headless-shell", NO_SANDBOX)
    install(home.cwd, "chrome-headless-shell", f'exec {browser_path("shell")} "$@"')
    home.env["PATH"] = f"{home.cwd}:{home.env['PATH']}"
    for _ in range(2):
        checks = json.loads(home.capd("doctor", "--json").stdout)["checks"]
        used, passed_over = [check for check in checks if check["name"] == "chrome"]
        assert (used["status"], passed_over["status"]) == ("ok", "note")
        assert str(broken) in passed_over["detail"] and "No usable sandbox" in passed_over["detail"]
    assert launches(broken) == 2


async def test_a_browser_that_is_too_old_is_refused_before_any_work(home, monkeypatch):
    assert programs.why_too_old("HeadlessChrome/144.0.7559.1") and not programs.why_too_old("Chrome/145.0.1")
    monkeypatch.setattr(programs, "OLDEST_CHROME", 9_999)
    with fails("LAUNCH_FAILED", r"Chrome/\d+.*needs 9999 or later"):
        await status_after_a_launch(executablePath=browser_path("shell"))


@pytest.mark.parametrize("profile", [None, "work"])
async def test_a_snap_is_given_only_folders_that_it_can_write(home, monkeypatch, profile):
    monkeypatch.setenv("HOME", str(home.cwd))
    snap = install(home.cwd / "snap/bin", "chromium", f'exec {browser_path("shell")} "$@"')
    wrapper = install(home.cwd, "chromium-browser", f'exec {snap} "$@"')
    common = home.cwd / "snap/chromium/common"
    assert programs.snap_folder(str(snap)) == common and not programs.snap_folder(browser_path("shell"))
    chrome = await status_after_a_launch(executablePath=str(wrapper), profile=profile)
    assert all(Path(chrome[folder]).is_relative_to(common) for folder in ("profileDir", "downloadDir"))
    assert [path.name for path in common.iterdir()] == (["profiles"] if profile else [])


def test_the_stored_sample_opens(monkeypatch):
    monkeypatch.setattr(failures.time, "time", lambda: 4_000_000_100)
    assert failures.recent_failures(SAMPLE)["/bin/sh"].reason == "/bin/sh exited at once"
    monkeypatch.setattr(failures.time, "time", lambda: 4_000_100_000)
    assert failures.recent_failures(SAMPLE) == {}
