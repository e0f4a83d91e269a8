"""Chrome's command line."""

import os
import shutil
from pathlib import Path

from ..settings.values import NO_LOGINS_FLAG, NO_SPARE_RENDERER, Settings
from .resolver import HOST_RULES, host_rules

_QUIET = (
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--password-store=basic",
    "--use-mock-keychain",
)
# No tab is in front, yet each must run at full speed and answer.
_UNTHROTTLED = (
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--allow-pre-commit-input",
)
# A tile that is painted again in part differs by a level or two at curves, depending on what came before.
_SAME_PIXELS = ("--force-color-profile=srgb", "--disable-partial-raster")
_DISABLED_FEATURES = (
    # These three cost about 15% of pages a second, and the last can show the previous page's pixels.
    "BackForwardCache",
    "RenderDocument",
    "PaintHolding",
    "HttpsUpgrades",
    "MediaRouter",
    "OptimizationHints",
    "Translate",
)
# Chrome silently restarts a network process that dies, and each context then has no proxy and no cookies.
_NO_NETWORK_PROCESS = "--enable-features=NetworkServiceInProcess2"
# With no screen, Chrome finds no mouse, and pages would leave out what they show on hover.
_MOUSE = (
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
)
_WITHOUT_SITE_ISOLATION = {NO_LOGINS_FLAG, "--disable-site-isolation-trials"}
_ENOUGH_SHARED_MEMORY = 512 << 20


def chrome_flags(settings: Settings, profile: Path) -> list[str]:
    flags = ["--remote-debugging-pipe", f"--user-data-dir={profile}", *_QUIET, *_UNTHROTTLED]
    flags += [*_SAME_PIXELS, "--window-size=1280,720", _NO_NETWORK_PROCESS]
    if settings.headless:
        # Unlike --mute-audio, the last keeps sound from the speakers but not from a video.
        flags += ["--headless", "--hide-scrollbars", _MOUSE, "--disable-audio-output"]
    if _WITHOUT_SITE_ISOLATION.isdisjoint(settings.flags):
        flags.append("--site-per-process")  # which only full Chromium does unasked
        # A locale and a time zone hold for a whole process, so frames of different tabs must share none.
        flags.append("--enable-features=DisableProcessReuse")
        flags.append(NO_SPARE_RENDERER)
    if settings.debug_port:
        flags.append("--remote-debugging-port=0")
    if os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chrome refuses to run as root with it
    if Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free < _ENOUGH_SHARED_MEMORY:
        flags.append("--disable-dev-shm-usage")
    flags += [f"--disable-features={','.join(_DISABLED_FEATURES)}", *settings.flags]
    if rules := host_rules(flags):
        flags.append(f"{HOST_RULES}{rules}, EXCLUDE 127.0.0.1")  # or `MAP *` would hide the guard from Chrome
    return _with_features_joined(flags)


def _with_features_joined(flags: list[str]) -> list[str]:
    """Chrome heeds only the last of each of these switches."""
    for switch in ("--disable-features=", "--enable-features=", "--blink-settings="):
        if features := [flag.removeprefix(switch) for flag in flags if flag.startswith(switch)]:
            flags = [*(flag for flag in flags if not flag.startswith(switch)), switch + ",".join(features)]
    return flags
