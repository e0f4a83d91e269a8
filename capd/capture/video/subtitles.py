"""A WebVTT track beside a video: navigations, console errors and failed requests, when they happened."""

import html
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import trio

from ...browser.connection import Message
from ...page.network.exchanges import Exchange
from ...secrets.redaction import Redactor
from ..artifacts import Artifacts
from ..network import har_entry
from ..network.credentials import hearing_credentials
from ..timeline import TELLING_METHODS, Row, event_row, request_row
from .filming import VideoJob

_CUE_SECONDS = 3
_CUE_CHARACTERS = 300
_MOST_CUES = 10_000


def webvtt(cues: Iterable[tuple[float, str]], seconds: float) -> str:
    """A page's text cannot end its cue, or start a tag: it is on one line, and escaped."""
    blocks = ["WEBVTT"]
    for at, text in cues:
        start = max(0, min(at, seconds - 0.001))
        line = html.escape(" ".join(text[:_CUE_CHARACTERS].replace("\0", " ").split()), quote=False)
        blocks.append(f"{_clock(start)} --> {_clock(min(start + _CUE_SECONDS, seconds))}\n{line}")
    return "\n\n".join(blocks) + "\n"


def _clock(seconds: float) -> str:
    minutes, ms = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms / 1000:06.3f}"


@asynccontextmanager
async def subtitling(job: VideoJob, artifacts: Artifacts) -> AsyncIterator[Path]:
    tab = job.tab
    cues: list[tuple[float, str]] = []

    def say(row: Row) -> None:
        recording = job.control.facts and not job.control.stopping.is_set()
        if recording and len(cues) <= _MOST_CUES and (text := row.caption()):
            text = text if len(cues) < _MOST_CUES else f"Only the first {_MOST_CUES:,} events are shown"
            cues.append((job.seconds, text))

    def hear(event: Message) -> None:
        # `Log` is not enabled in every session, and a frame's moves are not the page's.
        if event.method in TELLING_METHODS and event.method != "Log.entryAdded":
            params = event.decoded()
            if params.get("frameId", tab.target_id) == tab.target_id:
                say(event_row(event.method, params, event.time))

    def request_ended(exchange: Exchange) -> None:
        if exchange.failed:
            say(request_row(har_entry.entry(exchange)))

    async with AsyncExitStack() as stack:
        # With no path, or a relative one, it is as private as the video.
        is_private = not Path(job.operation.path or "").is_absolute()
        path = str(job.artifact.path.with_suffix(".vtt"))
        track = stack.enter_context(artifacts.creating(path, "", "", secret=is_private, keep_partial=True))
        heard = stack.enter_context(hearing_credentials(tab))
        stack.enter_context(tab.listeners.listening(hear))
        stack.enter_context(tab.network.completed.listening(request_ended))
        if "Runtime" not in tab.options.spooled_domains():
            channel = await stack.enter_async_context(tab.side_channel())
            await channel.call("Runtime.enable")
            channel.listeners.add(hear)
        try:
            yield track.path
        finally:
            if job.control.facts:
                redactor = Redactor(tab.group.secrets, heard)
                redacted = ((at, redactor.text(text)) for at, text in cues)
                with trio.CancelScope(shield=True):
                    text = await trio.to_thread.run_sync(webvtt, redacted, job.seconds)
                track.draft.write_text(text, encoding="utf-8")
