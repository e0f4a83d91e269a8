"""Finding Chrome."""

import os
import re
import shutil
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from .values import Settings

OLDEST_CHROME = 145  # which added Network.configureDurableMessages
INSTALL_CHROME = (
    "install one with `apt-get install chromium-headless-shell`, `brew install --cask google-chrome` or "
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
_SCRIPT_BYTES = 16 << 10
_MAC_APPS = ("Google Chrome", "Chromium", "Google Chrome for Testing")


def find_chrome(settings: Settings) -> str | None:
    return next(chrome_candidates(settings), None)


def chrome_candidates(settings: Settings, last: Container[str] = ()) -> Iterator[str]:
    """Each browser that could be launched, best first, and those in `last` after all others."""
    seen: set[Path] = set()
    postponed = []
    for found in _installed(settings):
        if (program := Path(found).resolve()) not in seen:
            seen.add(program)
            if found in last:
                postponed.append(found)
            else:
                yield found
    yield from postponed


def _installed(settings: Settings) -> Iterator[str]:
    """The headless shell starts and captures faster, so it comes first unless a window is wanted."""
    if settings.executable_path is not None:
        yield from filter(None, [shutil.which(settings.executable_path)])
        return
    browsers = [*_BROWSERS, *(f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS)]
    for names in (_SHELLS, browsers) if settings.headless else (browsers,):
        for folder in _folders():
            yield from filter(None, (shutil.which(str(folder / name)) for name in names))


def snap_folder(executable: str) -> Path | None:
    """If the browser is a snap, the folder that both it and capd can write.

    A snap has a /tmp of its own, and is kept out of the home's hidden folders.
    """
    path = Path(executable)
    name = path.name if path.parts[-3:-1] == ("snap", "bin") or path.resolve().name == "snap" else None
    with suppress(OSError), path.open("rb") as file:
        # Ubuntu's chromium-browser is a script that runs the snap.
        start = file.read(_SCRIPT_BYTES)
        if start.startswith(b"#!") and (wrapped := re.search(rb"exec \S*/snap/bin/([\w-]+)", start)):
            name = wrapped[1].decode()
    return Path.home() / "snap" / name / "common" if name else None


def why_too_old(product: str) -> str | None:
    """Say so if a browser, which calls itself something like `Chrome/150.0.1.2`, is too old for capd."""
    version = re.search(r"(?:Chrome|Chromium|Edg)/(\d+)", product)
    if version and int(version[1]) < OLDEST_CHROME:
        return f"is {product}, and capd needs {OLDEST_CHROME} or later; update it"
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
