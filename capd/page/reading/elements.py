"""Finding an element, in whichever frame and process it is."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Literal

import trio

from ...common.waiting import on_timeout
from ...wire.errors import CapdError
from ...wire.remedies import MORE_TIME, Remedy
from ...wire.suggestions import similar_selectors
from ..inpage import act
from ..javascript import Frame, Handle, Refusal
from ..tabs.frames import frames_of, owners_of, reveal_closed_roots
from ..tabs.tab import Tab

POLL_SECONDS = 0.025

# An element, then the <iframe> that it is in, and so on up to the main frame.
Element = list[Handle]
# A hidden box or file input is "usable" through its label. So is a "field", which text finds by its name.
State = Literal["attached", "visible", "usable", "field"]
_Finder = Callable[[Frame], Awaitable[Handle | None]]

_MARK = re.compile(r"\[capd=e\d+\]")
_STALE_MARK_SECONDS = 2
_FIRST_CLOSED_ROOTS_SECONDS = 0.1
_SUGGESTION_SECONDS = 1


class _Search:
    """Looks for a selector again and again. It looks less often in closed shadow roots, which cost more."""

    def __init__(self, tab: Tab, selector: str) -> None:
        self._tab, self._selector = tab, selector
        self._began = trio.current_time()
        self._reveal_after = _FIRST_CLOSED_ROOTS_SECONDS

    @property
    def seconds(self) -> float:
        return trio.current_time() - self._began

    async def find(self, state: State) -> Element:
        try:
            return await _find(self._tab, lambda frame: act.find(frame, self._selector, state))
        except Refusal as refusal:
            raise CapdError("BAD_REQUEST", f"`selector` {self._selector!r} {refusal.message}") from None

    async def finds(self, state: State) -> bool:
        with releasing(await self.find(state)) as element:
            return bool(element)

    async def pause(self) -> None:
        if self.seconds > self._reveal_after:
            self._reveal_after = self.seconds * 4
            for frame in (await frames_of(self._tab)).values():
                with suppress(CapdError):  # the frame has just gone
                    await reveal_closed_roots(frame)
        await trio.sleep(POLL_SECONDS)


@asynccontextmanager
async def visible_element(tab: Tab, selector: str, state: State = "visible") -> AsyncIterator[Element]:
    """Wait for the first match that is visible, or else in that `state`."""
    search, hidden = _Search(tab, selector), False

    def missing() -> CapdError:
        if hidden:
            return CapdError("NOT_FOUND", f"only hidden elements match `selector` {selector!r}", hidden=True)
        return CapdError("NOT_FOUND", f"nothing matches `selector` {selector!r}")

    async with _suggesting(tab, selector):
        with on_timeout(missing):
            while not (element := await search.find(state)):
                hidden = hidden or await search.finds("attached")
                if not hidden and _MARK.fullmatch(selector) and search.seconds > _STALE_MARK_SECONDS:
                    raise missing()  # no new element can come to have it
                await search.pause()
    with releasing(element):
        yield element


@asynccontextmanager
async def first_match(tab: Tab, selector: str, state: State) -> AsyncIterator[Element]:
    """The first match now, which is empty if there is none."""
    with releasing(await _Search(tab, selector).find(state)) as element:
        yield element


@asynccontextmanager
async def focused_element(tab: Tab) -> AsyncIterator[Element]:
    """What has the keyboard's focus, which is empty if that is in a frame that cannot be reached."""
    with releasing(await _find(tab, act.focused)) as element:
        yield element


async def wait_for_selector(tab: Tab, selector: str, state: str) -> None:
    message = f"`selector` {selector!r} did not become {state} in time"
    search = _Search(tab, selector)
    async with _suggesting(tab, selector):
        with on_timeout(lambda: CapdError("TIMEOUT", message, MORE_TIME)):
            while await search.finds("attached" if state == "attached" else "visible") == (state == "hidden"):
                await search.pause()


@contextmanager
def releasing(element: Element) -> Iterator[Element]:
    try:
        yield element
    finally:
        for handle in element:
            handle.release()


@asynccontextmanager
async def _suggesting(tab: Tab, selector: str) -> AsyncIterator[None]:
    """If the block does not find its element, add to the error what to try instead."""
    try:
        yield
    except CapdError as error:
        if error.code not in ("NOT_FOUND", "TIMEOUT"):
            raise
        advice, remedies = "", error.remedies
        if error.details.get("hidden"):
            remedies = (Remedy("hover", "use {} on what shows it, or click that"),)
        elif _MARK.fullmatch(selector):
            advice = "; the page has changed, so take a new snapshot"
        else:
            # Shielded, since the operation's own time is up.
            with trio.move_on_after(_SUGGESTION_SECONDS, shield=True), suppress(CapdError):
                if near := similar_selectors(selector, await _vocabulary(tab)):
                    advice = f"; similar selectors that match: {', '.join(map(repr, near))}"
        raise CapdError(error.code, error.cause + advice, *remedies) from None


async def _vocabulary(tab: Tab) -> list[str]:
    selectors: list[str] = []
    for frame in (await frames_of(tab)).values():
        selectors += await act.vocabulary(frame)
    return selectors


async def _find(tab: Tab, search: _Finder) -> Element:
    async def attempt() -> Element:
        if handle := await search(Frame(tab.channel, tab.target_id)):
            return [handle]
        return await _find_in_frames(tab, search)

    return await tab.loading.of_one_document(attempt)


async def _find_in_frames(tab: Tab, search: _Finder) -> Element:
    frames = await frames_of(tab)
    for frame in frames.values():
        with suppress(CapdError, KeyError):  # the frame has just gone
            if frame.parent_id and (handle := await search(frame)):
                return [handle, *await owners_of(frames, frame.id)]
    return []
