"""Reads a document's title, HTML and text, and holds the page still so that a picture can agree with them."""

import html
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import trio

from ...common.waiting import plain_nursery
from ...secrets.redaction import Redactor
from ...wire import Json
from ...wire.errors import CapdError
from ..inpage import read
from ..inpage.read import Embedded, Reading
from ..javascript import Frame, is_paused
from ..tabs.frames import frame_in, reveal_closed_roots
from ..tabs.tab import Tab

_MOST_CHARACTERS = 64_000_000
_FRAME_SECONDS = 5
_SLOT = re.compile(r"\ufdd4(\d{1,9})\ufdd4")


@asynccontextmanager
async def paused(tab: Tab, frame_id: str | None = None) -> AsyncIterator[None]:
    """Stop the page's scripts for the length of the block. It still draws, but no promise is resolved.

    A frame in another process is paused apart, by its `frame_id`.
    The debugger does this and nothing else. Turning scripts off would lose timers and blank every canvas.
    """
    async with tab.side_channel(frame_id) as channel:
        was_paused = is_paused.set(True)
        try:
            with trio.CancelScope() as running:
                channel.listeners.add(
                    lambda event: running.cancel() if event.method == "Debugger.paused" else None
                )
                channel.post("Debugger.enable", maxScriptsCacheSize=0)
                # This is answered only where no script may run.
                await channel.call("Runtime.evaluate", expression="debugger")
            yield
        finally:
            is_paused.reset(was_paused)


async def read_content(tab: Tab, **wanted: bool) -> Json:
    """Return `title`, `contentType`, and each form of `content.js` that is wanted. The page may be paused.

    With any form, `gaps` says what it may lack.
    """
    if not any(wanted.values()):
        return await read.title_and_type(tab.channel)
    reader = _Reader(tab, [form for form, is_wanted in wanted.items() if is_wanted])
    page = await reader.document(Frame(tab.channel, tab.target_id))
    return {"title": page.title, "contentType": page.content_type, **page.forms, "gaps": reader.gaps}


@dataclass
class Gaps:
    suspects: list[Frame] = field(default_factory=list)  # those that may have a virtual list
    unread_frames: int = 0
    awaits_scrolling: bool = False  # an image or a frame loads only once it is on the screen


@dataclass
class _Reader:
    tab: Tab
    forms: list[str]
    gaps: Gaps = field(default_factory=Gaps)

    async def document(self, frame: Frame, seconds: float = _FRAME_SECONDS) -> Reading:
        """Read a document, and put its frames in their slots, each within `seconds`."""
        await reveal_closed_roots(frame)
        reading = await read.content(frame, self.forms, _MOST_CHARACTERS)
        self.gaps.awaits_scrolling |= reading.awaits_images and self.forms != ["text"]
        self.gaps.suspects += [frame] if reading.may_be_virtual else []
        inner: dict[int, dict[str, str]] = {}

        async def enter(number: int, embedded: Embedded) -> None:
            inner[number] = await self._frame(frame, number, embedded, seconds)

        async with plain_nursery() as nursery:
            for number, embedded in enumerate(reading.frames):
                nursery.start_soon(enter, number, embedded)
        for form, written in reading.forms.items():
            reading.forms[form] = _filled(written, form, inner) if inner else written
            if len(reading.forms[form]) > _MOST_CHARACTERS:
                reading.too_large = form
        if reading.too_large:
            limit = f"the limit of {_MOST_CHARACTERS:,} characters"
            raise CapdError("TOO_LARGE", f"the page's {reading.too_large} is past {limit}")
        return reading

    async def _frame(self, parent: Frame, number: int, embedded: Embedded, seconds: float) -> dict[str, str]:
        """What goes into a frame's slot, in each form."""
        forms, is_unread = {"markdown": embedded.link}, True
        with trio.move_on_after(seconds), suppress(CapdError):
            reading = await self._inside(parent, number, seconds * 0.8)  # a stuck frame loses no parent
            if not reading or reading.url.startswith("chrome-error:"):
                is_unread = embedded.is_pdf
            elif reading.url == "about:blank" and embedded.link:  # it has not loaded
                self.gaps.awaits_scrolling |= embedded.is_lazy
                is_unread = embedded.is_pdf
            elif reading.content_type != "application/pdf":
                forms |= {form: self._embedded(form, text) for form, text in reading.forms.items() if text}
                is_unread = False
        self.gaps.unread_frames += is_unread
        return forms

    async def _inside(self, parent: Frame, number: int, seconds: float) -> Reading | None:
        with await read.frame_owner(parent, number) as owner:
            try:
                frame = await frame_in(self.tab, owner)
            except KeyError:  # an <object> that shows an image, or nothing
                return None
        return await self.document(frame, seconds)

    def _embedded(self, form: str, written: str) -> str:
        """HTML becomes attributes of its frame. The sandbox keeps its scripts from running as the page's."""
        if form != "html":
            return written
        # A secret that is escaped a second time would no longer be found.
        source = Redactor(self.tab.group.secrets).body(written.encode()).decode(errors="replace")
        return f' sandbox="" srcdoc="{html.escape(source)}"'


def _filled(written: str, form: str, frames: dict[int, dict[str, str]]) -> str:
    return _SLOT.sub(lambda slot: frames.get(int(slot[1]), {}).get(form, ""), written)
