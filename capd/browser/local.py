"""The `local` provider: launches Chrome on a pipe, and leaves nothing of it behind."""

import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from functools import cache
from pathlib import Path

import trio

from ..settings.programs import find_chrome, why_no_chrome
from ..settings.values import Settings
from ..wire.errors import CapdError
from .pipe import PipeTransport
from .process import ChromeProcess
from .providers import Link, Provider
from .resolver import host_rules

_STDERR_BYTES = 32 << 10
_QUOTED_CHARACTERS = 2_000
_NO_SANDBOX = (
    "This system does not let that browser make its sandbox, and capd never turns the sandbox off. "
    "On Ubuntu, install Google Chrome; on Debian, install `chromium-sandbox`."
)
_EXIT_SECONDS = 3


class LocalProvider(Provider):
    id = "local"

    def __init__(self, settings: Callable[[], Settings], profiles: Path) -> None:
        self._settings = settings
        self._profiles = profiles
        self.early: ChromeProcess | None = None  # for the first launch

    def available(self) -> bool:
        return find_chrome(self._settings()) is not None

    def advice(self) -> str:
        return why_no_chrome(self._settings())

    def browser(self) -> AbstractAsyncContextManager[Link]:
        if not (executable := find_chrome(self._settings())):
            raise CapdError("LAUNCH_FAILED", self.advice())
        return self.launch(executable)

    @asynccontextmanager
    async def launch(self, executable: str) -> AsyncIterator[Link]:
        with closing(self._start(executable)) as chrome:
            transport, stderr = PipeTransport(chrome.commands, chrome.replies), bytearray()
            try:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(transport.write_backlog)
                    nursery.start_soon(_keep_the_end, chrome, stderr)
                    yield Link(
                        transport,
                        executable_path=executable,
                        profile=chrome.settings.profile,
                        profile_dir=str(chrome.profile),
                        downloads=chrome.downloads,
                        host_rules=host_rules(chrome.settings.flags),
                        pid=cache(lambda: _browser_pid(chrome.pid)),
                        protocol_url=lambda: _protocol_url(chrome.profile),
                        last_words=lambda: _last_words(stderr),
                    )
                    nursery.cancel_scope.cancel()
            finally:
                chrome.hang_up()
                with trio.move_on_after(_EXIT_SECONDS, shield=True):
                    await _keep_the_end(chrome, bytearray())  # ends when every process of Chrome's has

    def _start(self, executable: str) -> ChromeProcess:
        settings, early, self.early = self._settings(), self.early, None
        if early and (early.settings, early.executable) == (settings, executable):
            return early
        if early:
            early.close()
        return ChromeProcess(settings, executable, self._profiles)


async def _keep_the_end(chrome: ChromeProcess, tail: bytearray) -> None:
    while True:
        await trio.lowlevel.wait_readable(chrome.stderr)
        if not (chunk := os.read(chrome.stderr, _STDERR_BYTES)):
            return
        tail += chunk
        del tail[:-_STDERR_BYTES]


def _last_words(stderr: bytearray) -> str:
    """The end of Chrome's output, up to a fatal error: a long stack trace follows that."""
    text = stderr.decode(errors="replace").strip()
    if fatal := re.search(r":FATAL:.*", text):
        text = text[: fatal.end()]
    text = text[-_QUOTED_CHARACTERS:]
    return f"{text}\n{_NO_SANDBOX}" if re.search("No usable sandbox|SUID sandbox helper", text) else text


def _browser_pid(started: int) -> int:
    """Find Chrome's own process. What was started may be a wrapper script, with Chrome as its child."""
    import psutil

    with suppress(psutil.Error):
        for child in reversed(psutil.Process(started).children(recursive=True)):
            with suppress(psutil.Error):
                own, parents = (" ".join(each.cmdline()) for each in (child, psutil.Process(child.ppid())))
                # A helper that has only just been forked still has its parent's arguments.
                if "--remote-debugging-pipe" in own and "--type=" not in own and own != parents:
                    return child.pid
    return started


def _protocol_url(profile: Path) -> str | None:
    try:
        port = (profile / "DevToolsActivePort").read_text().partition("\n")[0]
    except FileNotFoundError:
        return None
    return f"http://127.0.0.1:{port}/json/protocol"
