"""A WebVTT track beside a video: navigations, console errors and failed requests, when they happened."""

import html
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from ..browser.connection import Message
from ..common.console import printed
from ..page.exchanges import Exchange
from ..wire import Json
from .artifacts import Artifacts
from .filming import VideoJob

_CUE_SECONDS = 3
_CUE_CHARACTERS = 300
_MOST_CUES = 10_000


class Commentary:
    """Gives `say` a line for each event that deserves one."""

    def __init__(self, main_frame: str, say: Callable[[str], None]) -> None:
        self._main_frame, self._say = main_frame, say

    def take(self, event: Message) -> None:
        if event.method == "Page.frameNavigated":
            if (frame := event.decoded()["frame"])["id"] == self._main_frame:
                self._say(
                    f"Navigated to {frame.get('unreachableUrl', frame['url'])}{frame.get('urlFragment', '')}"
                )
        elif event.method == "Page.navigatedWithinDocument":
            if (params := event.decoded())["frameId"] == self._main_frame:
                self._say(f"Navigated to {params['url']}")
        elif event.method == "Runtime.consoleAPICalled":
            if (params := event.decoded())["type"] in ("error", "assert"):
                self._say(f"Console error: {' '.join(map(_without_stack, params['args']))}")
        elif event.method == "Runtime.exceptionThrown":
            details = event.decoded()["exceptionDetails"]
            thrown = _without_stack(details["exception"]) if "exception" in details else ""
            self._say(f"{details['text']} {thrown}")

    def request_ended(self, exchange: Exchange) -> None:
        status = exchange.http_status or 0
        if status >= 400 or exchange.error not in (None, "net::ERR_ABORTED"):  # the page's own choice
            cause = f"HTTP {status}" if status >= 400 else exchange.error
            self._say(f"Request failed ({cause}): {exchange.request['method']} {exchange.url}")


def _without_stack(value: Json) -> str:
    return printed(value).partition("\n    at ")[0]


def webvtt(cues: Iterable[tuple[float, str]], seconds: float) -> str:
    """A page's text cannot end its cue, or start a tag: it is on one line, and escaped."""
    blocks = ["WEBVTT"]
    for at, text in cues:
        start = max(0, min(at, seconds - 0.001))
        line = html.escape(" ".join(text.replace("\0", " ").split()), quote=False)
        blocks.append(f"{_clock(start)} --> {_clock(min(start + _CUE_SECONDS, seconds))}\n{line}")
    return "\n\n".join(blocks) + "\n"


def _clock(seconds: float) -> str:
    minutes, ms = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms / 1000:06.3f}"


@asynccontextmanager
async def subtitling(job: VideoJob, artifacts: Artifacts) -> AsyncIterator[Path]:
    tab = job.tab
    cues: list[tuple[float, str]] = []

    def say(text: str) -> None:
        if job.control.facts and not job.control.stopping.is_set() and len(cues) <= _MOST_CUES:
            text = text if len(cues) < _MOST_CUES else f"Only the first {_MOST_CUES:,} events are shown"
            cues.append((job.seconds, text[:_CUE_CHARACTERS]))

    commentary = Commentary(tab.target_id, say)
    with ExitStack() as stack:
        path = str(job.artifact.path.with_suffix(".vtt"))
        track = stack.enter_context(artifacts.creating(path, "", "", keep_partial=True))
        stack.enter_context(tab.listeners.listening(commentary.take))
        stack.enter_context(tab.network.completed.listening(commentary.request_ended))
        if "Runtime" not in tab.options.spooled_domains():
            channel = await tab.side_channel()
            stack.callback(tab.detach, channel)
            await channel.call("Runtime.enable")
            channel.listeners.add(commentary.take)
        try:
            yield track.path
        finally:
            if job.control.facts:
                track.draft.write_text(webvtt(cues, job.seconds), encoding="utf-8")
