"""`drag`: with the browser's own drag and drop, or on a page that follows the pointer itself."""

import operator
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, contextmanager
from functools import partial

import trio

from ...browser.connection import Message
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.actions import Drag
from ..inpage import act
from ..inpage.act import Grip, Point
from ..inpage.dom import next_frames
from ..javascript import Handle
from ..reading.elements import Element, first_match, visible_element
from ..tabs.tab import Tab
from .fields import read_until
from .input import button_event, ending, giving_input, move_mouse, unless_it_navigates
from .outcome import ReadBack
from .pointer import Aimed, MouseTarget, guarded, point_in_viewport, through_frames

_FIRST_MOVES = (2, 6, 12, 18)  # px: pages take a smaller move for a shaky click
_PAST = 2  # px
_STEPS = 10
_FRAME_SECONDS = 1 / 60
_HOLD_SECONDS = 0.25  # some lists lift an item only when it is held, or make room only after a moment
_AIMS = 5
_NUDGES = 8
_NOWHERE = (-1.0, -1.0)


class _Hand:
    """Moves the mouse with its button down. Once Chrome begins a drag of its own, that is moved."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._data: Json | None = None
        self._has_entered = False
        self.is_down = False

    @contextmanager
    def ready(self) -> Iterator[None]:
        channel = self._tab.channel
        channel.post("Input.setInterceptDrags", enabled=True)
        try:
            with self._tab.listeners.listening(self._take):
                yield
        finally:
            if self.is_down:  # it was cut short, and must drop nothing where it happens to be
                if self._data:
                    channel.post("Input.dispatchDragEvent", **self._drag_event("dragCancel"))
                self._tab.mouse = _NOWHERE
                channel.post("Input.dispatchMouseEvent", **button_event(self._tab, "mouseMoved"))
                channel.post("Input.dispatchMouseEvent", **button_event(self._tab, "mouseReleased"))
            channel.post("Input.setInterceptDrags", enabled=False)

    async def press(self) -> None:
        self.is_down = True
        await self._mouse("mousePressed")

    async def follow(self, path: list[Point]) -> None:
        """Chrome answers a move of the mouse with its next frame, so only the last needs a further wait."""
        for point in path:
            self._tab.mouse = point
            if self._data is None:
                await self._mouse("mouseMoved")
            else:
                await self._drag("dragOver" if self._has_entered else "dragEnter")
                self._has_entered = True
                await trio.sleep(_FRAME_SECONDS)
        await next_frames(self._tab.channel)

    async def glide(self, goal: Point) -> None:
        (x, y), (goal_x, goal_y) = self._tab.mouse, goal
        parts = [step / _STEPS for step in range(1, _STEPS + 1)]
        await self.follow([(x + (goal_x - x) * part, y + (goal_y - y) * part) for part in parts])

    async def rest_at(self, goal: Point) -> None:
        await self.glide(goal)
        await trio.sleep(_HOLD_SECONDS)
        await self.follow([goal])

    async def release(self) -> None:
        self.is_down = False
        if self._data:
            await self._drag("drop")
        await self._mouse("mouseReleased")

    def _take(self, event: Message) -> None:
        if event.method == "Input.dragIntercepted":
            self._data = event.decoded()["data"]

    def _drag_event(self, kind: str) -> Json:
        return {"type": kind, "x": self._tab.mouse[0], "y": self._tab.mouse[1], "data": self._data}

    async def _drag(self, kind: str) -> None:
        await self._tab.channel.call("Input.dispatchDragEvent", **self._drag_event(kind))

    async def _mouse(self, kind: str) -> None:
        await self._tab.channel.call("Input.dispatchMouseEvent", **button_event(self._tab, kind))


async def drag(tab: Tab, operation: Drag) -> ReadBack:
    to, hand = operation.to, _Hand(tab)
    point = None if to else await point_in_viewport(tab, operation.x, operation.y)
    task = f"drag {operation.selector!r} to {to or point!r}"
    watches: list[Handle] = []

    async def watch_place() -> Handle | None:
        if pin:
            element = await pin.part("element")
            assert element is not None
            with element:
                return await act.watch_drag(element, False)
        assert to
        async with _place(first_match(tab, to, "visible"), to) as place:  # or it appears once the drag begins
            return await act.watch_drag(place[0], False) if place else None

    async def carry(source: Aimed) -> bool:
        await move_mouse(tab, source.point)
        watches[:] = [held.enter_context(ending(await act.watch_drag(source.element[0], True)))]
        if end := await watch_place():
            watches.append(held.enter_context(ending(end)))
        with giving_input(tab):
            if not await _take_hold(tab, hand, source):
                return False
            await trio.sleep(_HOLD_SECONDS)
            await hand.follow([(source.point[0] + distance, source.point[1]) for distance in _FIRST_MOVES])
            if pin and point:
                await pin.method("scrollBack")
                await hand.rest_at(point)
            elif to:
                async with _place(visible_element(tab, to), to) as place:
                    if problem := await _bring(tab, hand, source, place, end):
                        raise CapdError("ACTION_FAILED", f"cannot {task}: that place {problem}")
            await hand.release()
        return True

    async def confirm() -> None:
        if not any([await watch.method("hadEffect") for watch in watches]):
            raise CapdError(
                "ACTION_FAILED", f"cannot {task}: it was not taken there, and nothing has changed"
            )
        if to and (places := await read_until(partial(watches[-1].method, "misplacement"), operator.not_)):
            problem = f"cannot {task}: the row is now number {places[0]} of its list, and not {places[1]}"
            raise CapdError("ACTION_FAILED", problem)

    with ExitStack() as held, hand.ready():
        pin = held.enter_context(await act.pin_point(tab.channel, point)) if point else None
        target = MouseTarget.matching(tab, operation.selector, "drag")
        target.grip = await _grip_for(tab, to)
        if to:
            await _keep_off_edges(tab, operation.selector, to)
        await target.reach(carry)
        return ReadBack(confirm, held.pop_all())


async def _keep_off_edges(tab: Tab, selector: str, to: str) -> None:
    async with first_match(tab, selector, "visible") as source, first_match(tab, to, "visible") as place:
        if source and place:
            await act.keep_off_edges(place[0], selector)


async def _grip_for(tab: Tab, to: str | None) -> Grip:
    if to is None:
        return "middle"
    async with first_match(tab, to, "visible") as place:
        return (await act.size_of_cell(place[0]) if place else None) or "middle"


@asynccontextmanager
async def _place(finding: AbstractAsyncContextManager[Element], selector: str) -> AsyncIterator[Element]:
    async with finding as found:
        if not found or not selector.startswith("text="):
            yield found
            return
        with await act.place_meant_by(found[0]) as place:
            yield [place, *found[1:]]


async def _take_hold(tab: Tab, hand: _Hand, source: Aimed) -> bool:
    async with guarded(tab, source.element[0], 1, is_drag=True) as guard:
        await hand.press()
        with unless_it_navigates(tab):
            if guard and not (await guard.method("outcome"))[0]:
                await hand.release()
    return hand.is_down


async def _bring(tab: Tab, hand: _Hand, source: Aimed, place: Element, watch: Handle | None) -> str | None:
    """Move to the place, and again if that has shifted. Returns what prevents it."""
    for _ in range(_AIMS):
        goal = await through_frames(tab, place, await _middle_of(place[0], source), even_if_covered=True)
        if isinstance(goal, str):
            return goal
        await hand.rest_at(_just_past(goal.point, tab.mouse))
        if watch and await _steer_gap(tab, hand, watch):
            return None
        # A list that sorts as it goes has moved the item, or a placeholder, to where the other one was.
        if watch and await watch.method("hasMadeRoom", goal.own_point):
            return None
        ends = [each for each in (place[0], source.element[0]) if each.world is place[0].world]
        if any([await act.stays_under(each, goal.own_point) for each in ends]):
            return await _avoid_cover(tab, hand, goal, watch) if watch else None
    return "keeps moving"


async def _steer_gap(tab: Tab, hand: _Hand, watch: Handle) -> bool:
    """Move until the list's gap is where the other row was. Returns whether the list shows one."""
    for _ in range(_NUDGES):
        step = await watch.method("stepToGap")
        if step is None or not any(step):
            return step is not None
        point = tab.mouse[0] + step[0], tab.mouse[1] + step[1]
        await hand.follow([point])
        await trio.sleep(_HOLD_SECONDS)
        await hand.follow([point])
    return True


async def _middle_of(place: Handle, source: Aimed) -> Point | str:
    middle = await act.middle_of(place)
    if isinstance(middle, str) or place.world is not source.element[0].world:
        return middle
    return middle[0], middle[1] + await act.way_to_row_middle(place)


async def _avoid_cover(tab: Tab, hand: _Hand, goal: Aimed, watch: Handle) -> str | None:
    """If something else would take the drop, move on to a free part of the place."""
    beyond = [now - aim for now, aim in zip(tab.mouse, goal.point, strict=True)]
    cover = await watch.method("coverAt", [a + b for a, b in zip(goal.own_point, beyond, strict=True)])
    if cover and (free := await watch.method("freePoint")):
        aside = await through_frames(tab, goal.element, free, even_if_covered=True)
        if isinstance(aside, str):
            return aside
        await hand.glide(aside.point)
        cover = await watch.method("coverAt", free)
    return f"is covered by {cover}" if cover else None


def _just_past(middle: Point, start: Point) -> Point:
    """A list makes room only when the item has passed the middle of another."""
    x, y = (to + max(-_PAST, min(_PAST, to - begin)) for to, begin in zip(middle, start, strict=True))
    return x, y
