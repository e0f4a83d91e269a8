"""A field of a form, as the actions that change one see it."""

import operator
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import trio

from ...common.waiting import on_timeout, time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.remedies import Remedy
from ..inpage import act
from ..inpage.dom import next_frames
from ..javascript import Handle
from ..reading.elements import POLL_SECONDS, Element, first_match, focused_element, visible_element
from ..tabs.tab import Tab
from .input import press_key
from .outcome import ReadBack
from .pointer import MouseTarget

T = TypeVar("T")

# A "picker" is an input whose value is no free text: a date, a time, a range or a colour.
Kind = Literal[
    "line", "textarea", "editor", "code", "picker", "slider", "select", "checkbox", "radio", "file", "other"
]

_READ_BACK_SECONDS = 1
_APPEARING_SECONDS = 3
_FRAME_TIMERS_SECONDS = 0.35
_SHOWN_CHARACTERS = 2_000
SLIDING = Remedy("press", "if it is a slider, click its handle, and move that by arrow keys with {}")
_ACTION_FOR: dict[Kind, tuple[str, str]] = {
    "select": ("is a select", "select"),
    "checkbox": ("is a checkbox", "check"),
    "radio": ("is a radio button", "check"),
    "slider": ("is a slider", "fill"),
    "file": ("is a file input", "upload"),
    "other": ("is not a field", ""),
}


@dataclass
class Field:
    tab: Tab
    selector: str | None  # None for whatever has the focus
    held: ExitStack  # releases `script` and `frames`
    script: Handle  # the object that `field.js` made
    frames: Element  # the <iframe>s that it is in
    kind: Kind
    tag: str
    label: str
    is_list: bool  # a script draws options for it
    opens_dialog: bool  # such as a calendar, whose buttons are no options
    is_secret: bool
    modifier: str  # of the page's keyboard shortcuts

    @property
    def name(self) -> str:
        return repr(self.selector) if self.selector else "the focused field"

    @property
    def has_options(self) -> bool:
        return self.is_list and not self.opens_dialog

    async def do(self, method: str, *arguments: object) -> Any:
        return await self.script.method(method, *arguments)

    async def element(self) -> Handle:
        element = await self.script.part("element")
        assert element is not None
        return element

    def wrong_kind(self, verb: str, *hints: Remedy) -> CapdError:
        what, action = _ACTION_FOR.get(self.kind, ("takes text", "fill"))
        remedies = [Remedy(action, "use {}")] if action else hints
        return CapdError("BAD_REQUEST", f"cannot {verb} {self.name}: {self.tag} {what}", *remedies)

    def altered(self, value: str, *remedies: Remedy, when: str = "after it was entered") -> CapdError:
        """The value stays out of the message, which is logged."""
        shown = {} if self.is_secret else {"value": value[:_SHOWN_CHARACTERS]}
        problem = f"the page changed the text in {self.name} {when}"
        return CapdError("ACTION_FAILED", problem, *remedies, **shown)

    def read_back(self, confirm: Callable[[], Awaitable[Json | None]]) -> ReadBack:
        """Keep the field until the page has answered, and then `confirm`."""

        async def confirm_in_time() -> Json | None:
            await self.wait_for_unseen_timers()
            return await confirm()

        return ReadBack(confirm_in_time, self.held.pop_all())

    async def wait_for_unseen_timers(self) -> None:
        """Settling knows only the main frame's timers."""
        if self.frames:
            await trio.sleep(min(_FRAME_TIMERS_SECONDS, time_left() / 4))

    async def begin_edit(self) -> None:
        if searched := await self.do("beginEdit"):
            problem = f"the text in {searched} only searches, and no suggestion was chosen"
            remedy = Remedy("select", "choose one with {}, or try again to drop that text")
            raise CapdError("ACTION_FAILED", f"cannot go on to {self.name}: {problem}", remedy)

    async def wait_until_in_sight(self, verb: str) -> None:
        """A script could write in a closed editor or a folded form, but the page would not expect it."""
        if not await self.do("isOutOfSight"):
            return
        if await read_until(partial(self.do, "isOutOfSight"), operator.not_, _APPEARING_SECONDS):
            problem = f"cannot {verb} {self.name}: it is in a part of the page that is closed or transparent"
            raise CapdError("ACTION_FAILED", problem, Remedy("click", "open that first, with {}"))

    async def close_picker(self) -> None:
        for _ in range(2):  # the first Escape may only undo what was picked
            if not await self.do("hasOpenPicker"):
                return
            await press_key(self.tab, "Escape")
            await next_frames(self.tab.channel)

    async def focus(self, verb: str, *, for_text: bool = True) -> None:
        """Wait until it takes the focus, with the caret at its end."""
        problem = "did not answer"
        remedies: list[Remedy] = []
        with on_timeout(lambda: CapdError("TIMEOUT", f"cannot {verb} {self.name}: it {problem}", *remedies)):
            while problem := await self.do("focus", for_text):
                if problem.startswith("hands the focus"):
                    remedies = [Remedy("select", "if it opens a list, use {}")]
                elif problem == "is read-only" and await self.do("mayBeSlider"):
                    remedies = [SLIDING]
                if problem == "takes no text":
                    raise CapdError("BAD_REQUEST", f"`selector` {self.name} is not a field that takes text")
                await trio.sleep(POLL_SECONDS)
        if self.frames:
            await next_frames(self.tab.channel)  # the focus takes a moment to cross processes

    async def click(self, verb: str) -> None:
        """Click it, or its label if it is restyled."""

        @asynccontextmanager
        async def locate() -> AsyncIterator[Element]:
            if await self.do("isConnected"):
                with await self.element() as element:
                    yield [element, *self.frames]
            else:
                async with self.successor() as redrawn:
                    if redrawn is None:
                        raise CapdError("ACTION_FAILED", f"cannot {verb} {self.name}: it was removed")
                    with await redrawn.element() as element:
                        yield [element, *redrawn.frames]

        await MouseTarget(self.tab, f"{verb} {self.name}", locate).click()

    @asynccontextmanager
    async def successor(self) -> AsyncIterator["Field | None"]:
        """What the selector finds now, since a page may draw a field anew."""
        if self.selector is None:
            yield None
            return
        async with first_match(self.tab, self.selector, "field") as element:
            if not element:
                yield None
                return
            async with field_of(self.tab, element, self.selector, look_inside=True) as field:
                yield field


@asynccontextmanager
async def field_at(tab: Tab, selector: str, *, look_inside: bool = True) -> AsyncIterator[Field]:
    """The field that an element is, labels or wraps."""
    async with (
        visible_element(tab, selector, "field") as element,
        field_of(tab, element, selector, look_inside=look_inside) as field,
    ):
        yield field


@asynccontextmanager
async def focused_field(tab: Tab) -> AsyncIterator[Field | None]:
    async with focused_element(tab) as element:
        if not element:
            yield None
            return
        async with field_of(tab, element, None, look_inside=False) as field:
            yield field


@asynccontextmanager
async def field_of(
    tab: Tab, element: Element, selector: str | None, *, look_inside: bool
) -> AsyncIterator[Field]:
    with ExitStack() as held:
        script = held.enter_context(await act.field_of(element[0], look_inside))
        copies = [await owner.part("valueOf") for owner in element[1:]]  # which last as long as the field
        frames = [held.enter_context(owner) for owner in copies if owner]
        yield Field(tab, selector, held, script, frames, *await script.method("describe"))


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
