"""`click`, `type`, `press` and `scroll`, as real mouse and keyboard events."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

import trio

from ..common.waiting import on_timeout, time_left
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.operations.page import Click, Press, Scroll, Type
from .elements import POLL_SECONDS, Element, visible_element
from .javascript import Handle, evaluate, handle_of, next_frames, script, tolerating_navigation
from .keys import is_key, key_events
from .tab import Tab

_NAVIGATION_SECONDS = 5
_FRAME_SECONDS = 1 / 60
_GLIDE_SECONDS = 0.35
_KEYS_IN_FLIGHT = 200


async def click(tab: Tab, operation: Click) -> None:
    x, y = await _aim(tab, operation.selector)
    await _move_mouse(tab, x, y)
    async with _acting(tab):
        where = {"x": x, "y": y, "button": "left", "clickCount": 1}
        await tab.channel.call("Input.dispatchMouseEvent", type="mousePressed", buttons=1, **where)
        await tab.channel.call("Input.dispatchMouseEvent", type="mouseReleased", buttons=0, **where)


async def type_text(tab: Tab, operation: Type) -> None:
    if operation.selector:
        await _focus(tab, operation.selector, editable=True)
    async with _acting(tab):
        if operation.clear:
            select_all = {"type": "rawKeyDown", "commands": ["selectAll"]}
            await tab.channel.call("Input.dispatchKeyEvent", **select_all)
            await _press(tab, key_events("Backspace"))
        calls = []
        for character in operation.text.replace("\r\n", "\n"):
            if is_key(character):
                calls += [tab.channel.send("Input.dispatchKeyEvent", **e) for e in key_events(character)]
            else:
                calls.append(tab.channel.send("Input.insertText", text=character))
            if operation.delay_ms or len(calls) >= _KEYS_IN_FLIGHT:
                while calls:
                    await calls.pop().raw()
                await trio.sleep(operation.delay_ms / 1000)
        while calls:
            await calls.pop().raw()


async def press(tab: Tab, operation: Press) -> None:
    events = key_events(operation.key)
    if operation.selector:
        await _focus(tab, operation.selector, editable=False)
    async with _acting(tab):
        await _press(tab, events)


async def scroll(tab: Tab, operation: Scroll) -> Json:
    if operation.selector:
        async with visible_element(tab, operation.selector) as element:
            return await _scroll(tab, element[0], operation)
    root = await handle_of(tab.channel, "document.scrollingElement ?? document.documentElement")
    assert root is not None
    try:
        return await _scroll(tab, root, operation)
    finally:
        root.release()


async def _scroll(tab: Tab, target: Handle, operation: Scroll) -> Json:
    """The wheel gives the page its events; the script then settles on exactly the place that was asked."""
    plan = await target.derive(script("scroll"), operation.to)
    try:
        wheel = await plan.call("plan => plan.wheel()")
        if wheel and target.channel is tab.channel:
            distance = wheel.pop("distance")
            seconds = (
                min(_GLIDE_SECONDS + abs(distance) / 2500, time_left() / 2, 3) if operation.smooth else 0
            )
            done = 0.0
            for fraction in _easing(seconds):
                step, done = distance * fraction - done, distance * fraction
                await tab.channel.call(
                    "Input.dispatchMouseEvent", type="mouseWheel", deltaX=0, deltaY=step, **wheel
                )
        position: Json = await plan.call("(plan, smooth) => plan.arrive(smooth)", operation.smooth)
        return position
    finally:
        plan.release()


def _easing(seconds: float) -> Iterator[float]:
    """How far along a glide should be, each time that it is asked."""
    start = trio.current_time()
    while (elapsed := trio.current_time() - start + _FRAME_SECONDS) < seconds:
        yield (1 - math.cos(math.pi * elapsed / seconds)) / 2
    yield 1


async def _move_mouse(tab: Tab, x: float, y: float) -> None:
    from_x, from_y = tab.mouse
    # Chrome takes one move a frame, which paces the glide.
    for fraction in _easing(_GLIDE_SECONDS if tab.pointer_shown else 0):
        tab.mouse = (from_x + (x - from_x) * fraction, from_y + (y - from_y) * fraction)
        await tab.channel.call("Input.dispatchMouseEvent", type="mouseMoved", x=tab.mouse[0], y=tab.mouse[1])


async def _aim(tab: Tab, selector: str) -> tuple[float, float]:
    """The element is looked up anew for each try, since a page may replace it."""
    obstacle = None
    try:
        with on_timeout(lambda: CapdError("TIMEOUT", f"cannot click {selector!r}: the page did not answer")):
            while True:
                with tolerating_navigation():
                    async with visible_element(tab, selector) as element:
                        aim = await _point_on(tab, element)
                    if not isinstance(aim, str):
                        return aim[0], aim[1]
                    obstacle = aim
                await trio.sleep(POLL_SECONDS)
    except CapdError as error:
        if obstacle and error.code in ("TIMEOUT", "NOT_FOUND"):
            raise CapdError("TIMEOUT", f"cannot click {selector!r}: it {obstacle}") from None
        raise


async def _point_on(tab: Tab, element: Element) -> list[float] | str:
    """A point in the tab's viewport that hits the element, or what is in the way."""
    point: list[float] | str = await element[0].call(script("aim"), None)
    if len(element) > 1:
        await next_frames(tab.channel)  # another process's frame scrolls its parents a little later
    for frame in element[1:]:
        if not isinstance(point, str):
            point = await frame.call(script("aim"), point)
    return point


async def _focus(tab: Tab, selector: str, *, editable: bool) -> None:
    if tab.pointer_shown and editable:
        await _move_mouse(tab, *await _aim(tab, selector))
    async with visible_element(tab, selector) as element:
        problem = "did not answer"
        with on_timeout(lambda: CapdError("TIMEOUT", f"cannot type in {selector!r}: it {problem}")):
            while problem := await element[0].call(script("focus"), editable):
                if problem == "takes no text":
                    raise CapdError("BAD_REQUEST", f"`selector` {selector!r} is not a field that takes text")
                await trio.sleep(POLL_SECONDS)
        if len(element) > 1:
            await next_frames(tab.channel)  # the focus takes a moment to cross processes


async def _press(tab: Tab, events: list[Json]) -> None:
    for event in events:
        await tab.channel.call("Input.dispatchKeyEvent", **event)


@asynccontextmanager
async def _acting(tab: Tab) -> AsyncIterator[None]:
    """Afterwards, give a navigation that the input began some time to bring its document."""
    # Chrome does not acknowledge input while a dialog that it opened is up.
    with tab.dialog_left_open.interrupting():
        yield
        with trio.move_on_after(min(_NAVIGATION_SECONDS, time_left() / 2)):
            before = tab.loading.document
            with tolerating_navigation():
                await evaluate(tab.channel, "0")  # the round trip brings the news of one
            if tab.loading.leaving or tab.loading.document is not before:
                await tab.loading.changed.until(lambda: tab.loading.has_reached("domcontentloaded"))
