"""`scroll`: of the page, of its main panel, or until an element is in view."""

from contextlib import ExitStack

from ...common.waiting import time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.actions import Scroll
from ..inpage import act, read
from ..javascript import Frame, Handle
from ..reading.elements import visible_element
from ..tabs.frames import frame_in
from ..tabs.tab import Tab
from .input import GLIDE_SECONDS, easing


async def scroll(tab: Tab, operation: Scroll) -> Json:
    if operation.selector is None:
        with await _root_of(Frame(tab.channel, tab.target_id)) as root:
            return await _scroll_in(tab, root, operation)
    async with visible_element(tab, operation.selector) as element:
        return await (_scroll if operation.to is None else _scroll_in)(tab, element[0], operation)


async def _root_of(frame: Frame) -> Handle:
    if not (root := await read.root_element(frame)):
        raise CapdError("ACTION_FAILED", "cannot scroll: the document is empty")
    return root


async def _scroll_in(tab: Tab, element: Handle, operation: Scroll) -> Json:
    """Scroll the element, or else the largest panel in it, which may be in a frame."""
    with ExitStack() as handles:
        while True:
            if not (scroller := await act.scroller_of(element)):
                problem = f"{operation.selector!r} does not scroll; leave out `to` to bring it into view"
                raise CapdError("BAD_REQUEST", problem)
            if not await act.is_frame(handles.enter_context(scroller)):
                return await _scroll(tab, scroller, operation)
            element = handles.enter_context(await _root_of(await frame_in(tab, scroller)))


async def _scroll(tab: Tab, target: Handle, operation: Scroll) -> Json:
    """The wheel gives the page its events; the script then settles on exactly the place that was asked."""
    with await act.plan_scroll(target, operation.to) as plan:
        if wheel := await plan.method("wheel"):
            distance = wheel.pop("distance")
            seconds = min(GLIDE_SECONDS + abs(distance) / 2500, time_left() / 2, 3) if operation.smooth else 0
            done = 0.0
            for fraction in easing(seconds):
                step, done = distance * fraction - done, distance * fraction
                await tab.channel.call(
                    "Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=step, **wheel
                )
        position: Json = await plan.method("arrive", operation.smooth)
        return position
