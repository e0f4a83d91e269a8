"""`click` and `hover`: aiming at an element, and again until the mouse has reached it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

import trio

from ...browser.refusals import DocumentGone
from ...common.waiting import on_timeout, plain_nursery, time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.actions import Click, Hover
from ..inpage import act, read
from ..inpage.act import Grip, Point
from ..inpage.dom import next_frames
from ..javascript import Frame, Handle
from ..reading.elements import POLL_SECONDS, Element, visible_element
from ..tabs.frames import frames_of
from ..tabs.tab import Tab
from .input import click_here, ending, giving_input, move_mouse, submitting, unless_it_navigates

MOVES_AWAY = "moves away, or is covered, whenever the mouse gets there"

_GATES_SECONDS = 1


@dataclass
class Aimed:
    element: Element
    point: Point  # in the tab's viewport
    own_point: Point  # in that of the element's frame


@dataclass
class MouseTarget:
    """What the mouse is to reach. It is looked up anew for each try, since a page may replace it."""

    tab: Tab
    task: str  # for messages, such as "click 'button'"
    locate: Callable[[], AbstractAsyncContextManager[Element]]  # it yields nothing while that is gone
    grip: Grip = "middle"

    @classmethod
    def matching(cls, tab: Tab, selector: str, verb: str) -> "MouseTarget":
        locate = partial(visible_element, tab, selector, "usable")
        return cls(tab, f"{verb} {selector!r}", locate, "words" if selector.startswith("text=") else "middle")

    async def reach(self, use: Callable[[Aimed], Awaitable[bool]], *, enabled: bool = True) -> None:
        """Aim, and `use` the point, until that says that it has not missed."""
        obstacle = None
        try:
            with on_timeout(lambda: CapdError("TIMEOUT", f"cannot {self.task}: the page did not answer")):
                while True:
                    with suppress(DocumentGone):
                        async with self.locate() as element:
                            aimed = await self._aim(element, enabled) if element else "is gone"
                            if isinstance(aimed, Aimed) and await use(aimed):
                                return
                        obstacle = aimed if isinstance(aimed, str) else MOVES_AWAY
                    await trio.sleep(POLL_SECONDS)
        except CapdError as error:
            if obstacle and error.code in ("TIMEOUT", "NOT_FOUND"):
                raise CapdError("TIMEOUT", f"cannot {self.task}: it {obstacle}") from None
            raise

    async def _aim(self, element: Element, enabled: bool) -> Aimed | str:
        """A point that hits the element, or words for what is in the way."""
        return await through_frames(self.tab, element, await act.aim(element[0], enabled, self.grip))

    async def click(self, button: str = "left", count: int = 1) -> Json:
        """Returns `invalid` if the browser then refuses to submit a form."""
        tab, done, invalid = self.tab, 0, []

        async def press(aimed: Aimed) -> bool:
            nonlocal done, invalid
            await move_mouse(tab, aimed.point)
            landed = left = count - done
            async with guarded(tab, aimed.element[0], left) as guard:
                with giving_input(tab):
                    await click_here(tab, button, range(done + 1, count + 1))
                    with unless_it_navigates(tab):
                        if guard:
                            landed, invalid = await guard.method("outcome")
            done += landed
            return done >= count

        await self.reach(press)
        return {"invalid": invalid} if invalid else {}

    async def hover(self) -> None:
        async def move(aimed: Aimed) -> bool:
            with giving_input(self.tab):
                await move_mouse(self.tab, aimed.point)
                with unless_it_navigates(self.tab):
                    return await act.stays_under(aimed.element[0], aimed.own_point)
            return True

        await self.reach(move, enabled=False)


async def click(tab: Tab, operation: Click) -> Json:
    if operation.selector is not None:
        target = MouseTarget.matching(tab, operation.selector, "click")
        return await target.click(operation.button, operation.count)
    await move_mouse(tab, await point_in_viewport(tab, operation.x, operation.y))
    async with submitting(tab) as result:
        await click_here(tab, operation.button, range(1, operation.count + 1))
    return result


async def hover(tab: Tab, operation: Hover) -> None:
    await MouseTarget.matching(tab, operation.selector, "hover over").hover()


async def point_for_video(tab: Tab, selector: str) -> None:
    """While a video draws the pointer, move that to where the action will be."""
    if tab.pointer_shown:
        await MouseTarget.matching(tab, selector, "reach").hover()


@asynccontextmanager
async def guarded(
    tab: Tab, element: Handle, count: int, *, is_drag: bool = False
) -> AsyncIterator[Handle | None]:
    """In the block, presses reach the element or nothing. Yields its guard, unless it stands for a frame."""
    with ExitStack() as guards:
        if len(tab.frame_ids) > 1:
            if await act.is_aimed_at_frame(element):
                yield None
                return
            await _shut_frames(tab, guards)
        guard = guards.enter_context(ending(await act.guard_press(element, count, is_drag)))
        await guard.method("begin")
        yield guard


async def _shut_frames(tab: Tab, guards: ExitStack) -> None:
    async def shut(frame: Frame) -> None:
        with suppress(CapdError):  # the frame has just gone
            await guards.enter_context(ending(await act.gate(frame))).method("shut")

    with trio.move_on_after(min(_GATES_SECONDS, time_left() / 2)):  # a frame that hangs takes no press either
        async with plain_nursery() as nursery:
            for frame in (await frames_of(tab)).values():
                nursery.start_soon(shut, frame)


async def point_in_viewport(tab: Tab, x: float | None, y: float | None) -> Point:
    assert x is not None and y is not None
    width, height = await read.viewport_size(tab.channel)
    if x >= width or y >= height:
        raise CapdError("BAD_REQUEST", f"`x` and `y` must lie in the viewport, which is {width}x{height}")
    return x, y


async def through_frames(
    tab: Tab, element: Element, own_point: Point | str, *, even_if_covered: bool = False
) -> Aimed | str:
    """Find a point of the element's frame in the tab's viewport."""
    if isinstance(own_point, str):
        return own_point
    if len(element) > 1:
        await next_frames(tab.channel)  # another process's frame scrolls its parents a little later
    point = own_point
    for owner in element[1:]:
        if isinstance(outer := await act.aim_through(owner, point, even_if_covered), str):
            return outer
        point = outer
    return Aimed(element, point, own_point)
