"""The mouse and the keyboard, as real input events, which the actions build on."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, suppress

import trio

from ...browser.refusals import DocumentGone
from ...wire import Json
from ..inpage import act
from ..inpage.act import Point
from ..javascript import Handle
from ..reading.elements import focused_element
from ..tabs.tab import Tab
from .keys import is_key, key_events

GLIDE_SECONDS = 0.35

_FRAME_SECONDS = 1 / 60
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}


async def move_mouse(tab: Tab, point: Point) -> None:
    (from_x, from_y), (x, y) = tab.mouse, point
    # Chrome takes one move a frame, which paces the glide.
    for fraction in easing(GLIDE_SECONDS if tab.pointer_shown else 0):
        tab.mouse = (from_x + (x - from_x) * fraction, from_y + (y - from_y) * fraction)
        await tab.channel.call("Input.dispatchMouseEvent", type="mouseMoved", x=tab.mouse[0], y=tab.mouse[1])
    tab.mouse = point


def button_event(tab: Tab, kind: str, button: str = "left", number: int = 1) -> Json:
    """`Input.dispatchMouseEvent`'s parameters for a button, where the mouse is."""
    held = 0 if kind == "mouseReleased" else _BUTTON_BITS[button]
    x, y = tab.mouse
    return {"type": kind, "x": x, "y": y, "button": button, "buttons": held, "clickCount": number}


async def click_here(tab: Tab, button: str, numbers: range) -> None:
    """Send all the events at once, so that the page has next to no time to change between them."""
    calls = [
        tab.channel.send("Input.dispatchMouseEvent", **button_event(tab, kind, button, number))
        for number in numbers
        for kind in ("mousePressed", "mouseReleased")
    ]
    for call in calls:
        await call.raw()


async def press_key(tab: Tab, chord: str) -> None:
    for event in key_events(chord):
        await tab.channel.call("Input.dispatchKeyEvent", **event)


@asynccontextmanager
async def keystroke(tab: Tab) -> AsyncIterator[None]:
    """Enter text under a key that means nothing, as a phone's keyboard does. Some widgets hear only keys."""
    await tab.channel.call("Input.dispatchKeyEvent", type="rawKeyDown", key="Unidentified")
    yield
    await tab.channel.call("Input.dispatchKeyEvent", type="keyUp", key="Unidentified")


async def select_all(tab: Tab, modifier: str) -> None:
    """The page may answer the shortcut itself, as editors do. Otherwise Chrome runs the command."""
    for event in key_events(f"{modifier}+a"):
        commands = ["selectAll"] if event["key"] == "a" and event["type"] != "keyUp" else []
        await tab.channel.call("Input.dispatchKeyEvent", **event | {"commands": commands})


async def type_character(tab: Tab, character: str) -> None:
    if is_key(character):
        for call in [tab.channel.send("Input.dispatchKeyEvent", **event) for event in key_events(character)]:
            await call.raw()
    else:
        await tab.channel.call("Input.insertText", text=character)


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


@contextmanager
def unless_it_navigates(tab: Tab) -> Iterator[None]:
    """End the block quietly if the page leaves. A field whose change submits its form has nothing to read."""
    with tab.loading.departed.interrupting() as scope, suppress(DocumentGone):
        if tab.loading.leaving:
            scope.cancel()
        yield


@contextmanager
def ending(watch: Handle) -> Iterator[Handle]:
    """Call `end` of something that watches the page, even if the block is cancelled."""
    with watch:
        try:
            yield watch
        finally:
            watch.tell("end")


@asynccontextmanager
async def submitting(tab: Tab) -> AsyncIterator[Json]:
    """Give input that may submit a form. What this yields gets `invalid` if the browser refuses to."""
    result: Json = {}
    async with focused_element(tab) as focused:
        if not focused:
            with giving_input(tab):
                yield result
            return
        with ending(await act.watch_forms(focused[0])) as forms, giving_input(tab):
            yield result
            with unless_it_navigates(tab):
                if invalid := await forms.method("refused"):
                    result["invalid"] = invalid
