"""`job.console.*`: what a tab, its frames and its workers log or throw, as JSON Lines."""

import time

import msgspec

from ..browser.connection import Message
from ..common.console import CONSOLE_EVENTS, console_message
from ..page.tab import Tab
from ..wire import Json, limits
from ..wire.operations.jobs import StartConsole
from .artifacts import Artifacts
from .control import Control

_MOST_MESSAGES = 10_000
_MOST_BYTES = 16 * limits.MIB
_TEXT_CHARACTERS = 100_000


class _Log:
    """Keeps the first messages, up to the limits, and counts the rest."""

    def __init__(self) -> None:
        self._lines = bytearray()
        self._kept = self._dropped = 0

    def take(self, event: Message) -> None:
        if event.method not in CONSOLE_EVENTS:
            return
        if self._kept < _MOST_MESSAGES and len(self._lines) < _MOST_BYTES:
            self._add(event.time, *console_message(event.method, event.decoded()))
        else:
            self._dropped += 1

    def finish(self) -> bytearray:
        if self._dropped:
            text = f"the page wrote too much: {self._dropped:,} later messages are missing"
            self._add(round(time.time(), 6), "capd", "warning", text, None)
        return self._lines

    def _add(self, at: float, source: str, level: str, text: str, url: str | None) -> None:
        text, url = text[:_TEXT_CHARACTERS], url and url[:_TEXT_CHARACTERS]
        line = {"time": at, "source": source, "level": level, "text": text, "url": url}
        self._lines += msgspec.json.encode(line) + b"\n"
        self._kept += 1


async def record_console(tab: Tab, operation: StartConsole, artifacts: Artifacts, control: Control) -> Json:
    log = _Log()
    with artifacts.creating(operation.path, "console", ".jsonl") as artifact:
        with tab.alive(), tab.listeners.listening(log.take):
            control.begin(path=str(artifact.path))
            await control.stopping.wait()
        artifact.draft.write_bytes(log.finish())
    return {"path": str(artifact.path)}
