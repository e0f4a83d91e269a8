"""A field of a form, as the actions that change one see it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import trio

from ...browser.refusals import DocumentGone
from ...common.waiting import on_timeout, time_left
from ...wire.errors import CapdError
from ...wire.remedies import Remedy
from ..inpage import act
from ..inpage.dom import next_frames
from ..javascript import Handle
from ..reading.elements import POLL_SECONDS, Element, focused_element, visible_element
from ..tabs.tab import Tab
from .input import Point, aim, move_mouse, point_on

T = TypeVar("T")

# A "picker" is an input whose value is no free text: a date, a time, a range or a colour.
Kind = Literal["line", "textarea", "editor", "code", "picker", "select", "checkbox", "radio", "file", "other"]

_READ_BACK_SECONDS = 1
_ACTION_FOR: dict[Kind, tuple[str, str]] = {
    "select": ("is a select", "select"),
    "checkbox": ("is a checkbox", "check"),
    "radio": ("is a radio button", "check"),
    "file": ("is a file input", "upload"),
    "other": ("is not a field", ""),
}


@dataclass
class Field:
    tab: Tab
    name: str  # for messages
    script: Handle  # the object that `field.js` made
    frames: Element  # the <iframe>s that it is in
    kind: Kind
    tag: str
    is_list: bool  # a script draws options for it
    is_secret: bool
    modifier: str  # of the page's keyboard shortcuts

    async def do(self, method: str, *arguments: object) -> Any:
        return await self.script.method(method, *arguments)

    async def element(self) -> Handle:
        element = await self.script.part("element")
        assert element is not None
        return element

    def wrong_kind(self, verb: str) -> CapdError:
        what, action = _ACTION_FOR.get(self.kind, ("takes text", "fill"))
        remedies = [Remedy(action, "use {}")] if action else []
        return CapdError("BAD_REQUEST", f"cannot {verb} {self.name}: {self.tag} {what}", *remedies)

    async def focus(self, verb: str, *, for_text: bool = True) -> None:
        """Wait until it takes the focus, with the caret at its end."""
        problem = "did not answer"
        with on_timeout(lambda: CapdError("TIMEOUT", f"cannot {verb} {self.name}: it {problem}")):
            while problem := await self.do("focus", for_text):
                if problem == "takes no text":
                    raise CapdError("BAD_REQUEST", f"`selector` {self.name} is not a field that takes text")
                await trio.sleep(POLL_SECONDS)
        if self.frames:
            await next_frames(self.tab.channel)  # the focus takes a moment to cross processes

    async def aim(self, verb: str) -> Point:
        """Wait for a point that hits it, or its label if it is restyled."""
        point: Point | str = "did not answer"
        with (
            await self.element() as element,
            on_timeout(lambda: CapdError("TIMEOUT", f"cannot {verb} {self.name}: it {point}")),
        ):
            while isinstance(point := await point_on(self.tab, [element, *self.frames]), str):
                if point == "was removed":
                    raise CapdError("ACTION_FAILED", f"cannot {verb} {self.name}: it {point}")
                await trio.sleep(POLL_SECONDS)
        return point


@asynccontextmanager
async def field_at(tab: Tab, selector: str, *, look_inside: bool = True) -> AsyncIterator[Field]:
    """The field that an element is, labels or wraps."""
    async with (
        visible_element(tab, selector, "field") as element,
        field_of(tab, element, repr(selector), look_inside=look_inside) as field,
    ):
        yield field


@asynccontextmanager
async def focused_field(tab: Tab) -> AsyncIterator[Field | None]:
    async with focused_element(tab) as element:
        if not element:
            yield None
            return
        async with field_of(tab, element, "the focused field", look_inside=False) as field:
            yield field


@asynccontextmanager
async def field_of(tab: Tab, element: Element, name: str, *, look_inside: bool) -> AsyncIterator[Field]:
    with await act.field_of(element[0], look_inside) as handle:
        yield Field(tab, name, handle, element[1:], *await handle.method("describe"))


async def point_for_video(tab: Tab, selector: str) -> None:
    """While a video draws the pointer, move that to where the action will be."""
    if tab.pointer_shown:
        await move_mouse(tab, await aim(tab, selector, "reach"))


@contextmanager
def unless_it_navigates(tab: Tab) -> Iterator[None]:
    """End the block quietly if the page leaves. A field whose change submits its form has nothing to read."""
    with tab.loading.departed.interrupting() as scope, suppress(DocumentGone):
        if tab.loading.leaving:
            scope.cancel()
        yield


async def read_until(
    read: Callable[[], Awaitable[T]],
    accept: Callable[[T], object] = bool,
    seconds: float = _READ_BACK_SECONDS,
) -> T:
    """Read a value until it is acceptable or the time is up, and return the last. Pages often render late."""
    deadline = trio.current_time() + min(seconds, time_left() / 2)
    while not accept(value := await read()) and trio.current_time() < deadline:  # noqa: ASYNC110
        await trio.sleep(POLL_SECONDS)
    return value
