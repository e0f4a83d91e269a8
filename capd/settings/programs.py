"""Finding Chrome."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from .values import Settings

INSTALL_CHROME = (
    "install one with `apt-get install chromium-headless-shell`, `brew install --cask chromium` or "
    "`npx playwright install chromium`, or set `executablePath`"
)

_SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell", "headless-shell")
_BROWSERS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
_FOLDERS = (
    "/usr/bin",
    "/usr/local/bin",
    "/usr/lib64/chromium-browser",
    "/opt/google/chrome",
    "/opt/homebrew/bin",
    "/snap/bin",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Google Chrome for Testing")


def find_chrome(settings: Settings) -> str | None:
    """The headless shell starts and captures faster, so it comes first unless a window is wanted."""
    if settings.executable_path is not None:
        return shutil.which(settings.executable_path)
    browsers = [*_BROWSERS, *(f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)]
    for names in (_SHELLS, browsers) if settings.headless else (browsers,):
        for folder in _folders():
            for name in names:
                if found := shutil.which(str(folder / name)):
                    return found
    return None


def why_no_chrome(settings: Settings) -> str:
    if path := settings.executable_path:
        return f"`executablePath` is {path!r}, which is no executable file; correct it or remove it"
    if not settings.headless:
        return "found no Chrome with a window; run `apt-get install chromium`, or set `executablePath`"
    return f"found no Chrome or Chromium; {INSTALL_CHROME}"


def _folders() -> Iterator[Path]:
    home = Path.home()
    yield from (Path(folder).absolute() for folder in (*os.get_exec_path(), *_FOLDERS) if folder)
    yield from (Path("/Applications"), home / "Applications")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    for root, pattern in (
        (os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or cache / "ms-playwright", "chromium*/*/"),
        (home / "Library/Caches/ms-playwright", "chromium*/*/"),
        (os.environ.get("PUPPETEER_CACHE_DIR") or home / ".cache/puppeteer", "chrome*/*/*/"),
    ):
        yield from sorted(Path(root).glob(pattern), key=_version, reverse=True)


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.parent.name)]
