"""The mouse and the keyboard, as real input events: `click` and `hover`, and what other actions build on."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress

import trio

from ...browser.refusals import DocumentGone
from ...common.waiting import on_timeout
from ...wire.errors import CapdError
from ...wire.operations.actions import Click, Hover
from ..inpage import act, read
from ..inpage.dom import next_frames
from ..reading.elements import POLL_SECONDS, Element, visible_element
from ..tabs.tab import Tab
from .keys import is_key, key_events

Point = tuple[float, float]

GLIDE_SECONDS = 0.35

_FRAME_SECONDS = 1 / 60
_KEYS_IN_FLIGHT = 200
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}


async def click(tab: Tab, operation: Click) -> None:
    if operation.selector is not None:
        point = await aim(tab, operation.selector)
    else:
        assert operation.x is not None and operation.y is not None
        point = await _in_viewport(tab, operation.x, operation.y)
    await move_mouse(tab, point)
    with giving_input(tab):
        await click_at(tab, point, operation.button, operation.count)


async def hover(tab: Tab, operation: Hover) -> None:
    point = await aim(tab, operation.selector, "hover over")
    with giving_input(tab):
        await move_mouse(tab, point)


async def aim(tab: Tab, selector: str, verb: str = "click") -> Point:
    """Wait for a point that hits the element. Each try looks it up anew, since a page may replace it."""
    obstacle = None
    try:
        with on_timeout(lambda: CapdError("TIMEOUT", f"cannot {verb} {selector!r}: the page did not answer")):
            while True:
                with suppress(DocumentGone):
                    async with visible_element(tab, selector, "usable") as element:
                        point = await point_on(tab, element, enabled=verb != "hover over")
                    if not isinstance(point, str):
                        return point
                    obstacle = point
                await trio.sleep(POLL_SECONDS)
    except CapdError as error:
        if obstacle and error.code in ("TIMEOUT", "NOT_FOUND"):
            raise CapdError("TIMEOUT", f"cannot {verb} {selector!r}: it {obstacle}") from None
        raise


async def point_on(tab: Tab, element: Element, *, enabled: bool = True) -> Point | str:
    """A point in the tab's viewport that hits the element, or words for what is in the way."""
    point = await act.aim(element[0], None, enabled)
    if len(element) > 1:
        await next_frames(tab.channel)  # another process's frame scrolls its parents a little later
    for frame in element[1:]:
        if not isinstance(point, str):
            point = await act.aim(frame, point, False)
    return point


async def move_mouse(tab: Tab, point: Point) -> None:
    (from_x, from_y), (x, y) = tab.mouse, point
    # Chrome takes one move a frame, which paces the glide.
    for fraction in easing(GLIDE_SECONDS if tab.pointer_shown else 0):
        tab.mouse = (from_x + (x - from_x) * fraction, from_y + (y - from_y) * fraction)
        await tab.channel.call("Input.dispatchMouseEvent", type="mouseMoved", x=tab.mouse[0], y=tab.mouse[1])
    tab.mouse = point


async def click_at(tab: Tab, point: Point, button: str = "left", count: int = 1) -> None:
    if tab.mouse != point:
        await move_mouse(tab, point)
    for number in range(1, count + 1):
        where = {"x": point[0], "y": point[1], "button": button, "clickCount": number}
        pressed = _BUTTON_BITS[button]
        await tab.channel.call("Input.dispatchMouseEvent", type="mousePressed", buttons=pressed, **where)
        await tab.channel.call("Input.dispatchMouseEvent", type="mouseReleased", buttons=0, **where)


async def press_key(tab: Tab, chord: str) -> None:
    for event in key_events(chord):
        await tab.channel.call("Input.dispatchKeyEvent", **event)


async def select_all(tab: Tab, modifier: str) -> None:
    """The page may answer the shortcut itself, as editors do. Otherwise Chrome runs the command."""
    for event in key_events(f"{modifier}+a"):
        commands = ["selectAll"] if event["key"] == "a" and event["type"] != "keyUp" else []
        await tab.channel.call("Input.dispatchKeyEvent", commands=commands, **event)


async def type_keys(tab: Tab, text: str, delay_ms: float = 0) -> None:
    calls = []
    for character in text:
        if is_key(character):
            calls += [tab.channel.send("Input.dispatchKeyEvent", **e) for e in key_events(character)]
        else:
            calls.append(tab.channel.send("Input.insertText", text=character))
        if delay_ms or len(calls) >= _KEYS_IN_FLIGHT:
            while calls:
                await calls.pop().raw()
            await trio.sleep(delay_ms / 1000)
    while calls:
        await calls.pop().raw()


def easing(seconds: float) -> Iterator[float]:
    """How far along a glide should be, each time that it is asked."""
    start = trio.current_time()
    while (elapsed := trio.current_time() - start + _FRAME_SECONDS) < seconds:
        yield (1 - math.cos(math.pi * elapsed / seconds)) / 2
    yield 1


def giving_input(tab: Tab) -> AbstractContextManager[object]:
    """End the block if its input opens a dialog that is left open: Chrome then answers nothing."""
    tab.inputs_given += 1
    return tab.dialog_left_open.interrupting()


async def _in_viewport(tab: Tab, x: float, y: float) -> Point:
    width, height = await read.viewport_size(tab.channel)
    if x >= width or y >= height:
        raise CapdError("BAD_REQUEST", f"`x` and `y` must lie in the viewport, which is {width}x{height}")
    return x, y
