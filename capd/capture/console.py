"""`job.console.*`: what a tab, its frames and its workers log or throw, as JSON Lines."""

import time
from pathlib import Path

import msgspec
import trio

from ..browser.connection import Message
from ..common.console import CONSOLE_EVENTS, console_message
from ..page.tabs.tab import Tab
from ..secrets.redaction import Redactor
from ..wire import Json, limits
from ..wire.excerpts import excerpt
from ..wire.operations.jobs import StartConsole
from .artifacts import Artifacts
from .control import Control
from .network.credentials import hearing_credentials

_MOST_MESSAGES = 10_000
_MOST_CHARACTERS = 16 * limits.MIB
_TEXT_CHARACTERS = 100_000


class _Log:
    """Keeps the first messages, up to the limits, and counts the rest."""

    def __init__(self) -> None:
        self._lines: list[Json] = []
        self._characters = self._dropped = 0

    def take(self, event: Message) -> None:
        if event.method not in CONSOLE_EVENTS:
            return
        if len(self._lines) < _MOST_MESSAGES and self._characters < _MOST_CHARACTERS:
            self._add(event.time, *console_message(event.method, event.decoded()))
        else:
            self._dropped += 1

    def write(self, path: Path, redactor: Redactor) -> None:
        if self._dropped:
            text = f"the page wrote too much: {self._dropped:,} later messages are missing"
            self._add(round(time.time(), 6), "capd", "warning", text, None)
        path.write_bytes(msgspec.json.Encoder().encode_lines(map(redactor.redacted, self._lines)))

    def _add(self, at: float, source: str, level: str, text: str, url: str | None) -> None:
        text, url = excerpt(text, _TEXT_CHARACTERS), url and excerpt(url, _TEXT_CHARACTERS)
        self._lines.append({"time": at, "source": source, "level": level, "text": text, "url": url})
        self._characters += len(text) + len(url or "")


async def record_console(tab: Tab, operation: StartConsole, artifacts: Artifacts, control: Control) -> Json:
    log = _Log()
    with artifacts.creating(operation.path, "console", ".jsonl", secret=operation.secrets) as artifact:
        with tab.alive(), tab.listeners.listening(log.take), hearing_credentials(tab) as heard:
            control.begin(path=str(artifact.path))
            await control.stopping.wait()
        redactor = Redactor(tab.group.secrets, heard, keep_secrets=operation.secrets)
        await trio.to_thread.run_sync(log.write, artifact.draft, redactor)
    return {"path": str(artifact.path)}
