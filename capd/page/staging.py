"""Finds the area of the page that a screenshot asks for, has it drawn, and leaves the page as it was."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

import trio

from ..browser.connection import Json
from ..browser.waiting import time_left
from ..wire.errors import CapdError
from ..wire.operations.stills import Clip, Screenshot
from .elements import visible_element
from .javascript import Handle, evaluate, handle_of, next_frames, script
from .readiness import fonts_and_images, patience
from .tab import Tab

# How far a page that keeps growing is followed when there is no `maxHeight`.
_GROWTH_PX = 20_000
_MORE_CONTENT_SECONDS = 2
_UNDO_SECONDS = 2


@dataclass
class Area:
    """In CSS pixels from the top left of the page."""

    x: int
    y: int
    width: int
    height: int
    zoom: float = 1  # a phone shrinks a page that was not made for it
    density: float = 1
    in_viewport: bool = False
    truncated: bool = False
    partial: bool = False

    @property
    def size(self) -> tuple[int, int]:
        """In the picture's pixels."""
        ratio = self.zoom * self.density
        return math.floor(self.width * ratio + 0.5), math.floor(self.height * ratio + 0.5)


@asynccontextmanager
async def staged(tab: Tab, operation: Screenshot, check: Callable[[Area], None]) -> AsyncIterator[Area]:
    """`check` sees the area before any slow work, and again at the end."""
    async with AsyncExitStack() as stack:
        if operation.selector:
            element = await stack.enter_async_context(visible_element(tab, operation.selector))
            stages = [await stack.enter_async_context(_stage(handle)) for handle in element]
            area = await _element(tab, stages, operation, check)
        else:
            root = await handle_of(tab.channel, "document.documentElement")
            if root is None:
                raise CapdError("CAPTURE_FAILED", "the document is empty")
            stack.callback(root.release)
            area = await _page(tab, await stack.enter_async_context(_stage(root)), operation, check)
        check(area)
        yield area


@asynccontextmanager
async def _stage(subject: Handle) -> AsyncIterator[Handle]:
    stage = await subject.derive(script("stage"))
    try:
        yield stage
    finally:
        with trio.move_on_after(_UNDO_SECONDS, shield=True), suppress(CapdError):
            await stage.call("stage => stage.undo()")
        stage.release()


class _Layout:
    def __init__(self, metrics: Json, density: float) -> None:
        self.density = density
        self.view, self.page = metrics["cssVisualViewport"], metrics["cssContentSize"]
        self.scroll_x, self.scroll_y = (
            metrics["cssLayoutViewport"]["pageX"],
            metrics["cssLayoutViewport"]["pageY"],
        )

    def area(self, x: float, y: float, width: float, height: float, max_height: int | None) -> Area:
        # Chrome paints an edge at the nearest whole CSS pixel, so any other rounding shows the neighbours.
        left, top = max(0, math.floor(x + 0.5)), max(0, math.floor(y + 0.5))
        right, bottom = math.floor(x + width + 0.5), math.floor(y + height + 0.5)
        area = Area(left, top, right - left, bottom - top, self.view["scale"], self.density)
        if max_height is not None and area.height > max_height:
            area.height, area.truncated = max_height, True
        area.in_viewport = (
            self.view["pageX"] <= left
            and self.view["pageY"] <= top
            and right <= self.view["pageX"] + self.view["clientWidth"]
            and top + area.height <= self.view["pageY"] + self.view["clientHeight"]
        )
        return area


async def _layout(tab: Tab) -> _Layout:
    return _Layout(
        await tab.channel.call("Page.getLayoutMetrics"), await evaluate(tab.channel, "devicePixelRatio")
    )


async def _page(tab: Tab, stage: Handle, operation: Screenshot, check: Callable[[Area], None]) -> Area:
    def wanted(layout: _Layout, max_height: int | None) -> Area:
        page, view = layout.page, layout.view
        if operation.full_page:
            return layout.area(0, 0, page["width"], page["height"], max_height)
        clip = operation.clip or Clip(
            x=view["pageX"], y=view["pageY"], width=view["clientWidth"], height=view["clientHeight"]
        )
        if clip.x >= page["width"] or clip.y >= page["height"]:
            raise CapdError(
                "BAD_REQUEST", f"`clip` lies outside the page of {page['width']}x{page['height']}"
            )
        width, height = min(clip.width, page["width"] - clip.x), min(clip.height, page["height"] - clip.y)
        area = layout.area(clip.x, clip.y, width, height, max_height)
        area.truncated |= (width, height) != (clip.width, clip.height)
        return area

    complete = await fonts_and_images(tab)
    area = wanted(layout := await _layout(tab), operation.max_height)
    check(area)
    if not area.in_viewport:
        limit = operation.max_height or (area.height + _GROWTH_PX if operation.full_page else area.height)
        reached = await _tour(tab, stage, area.y, area.y + limit, layout.view["clientHeight"], back_to=0)
        complete &= await fonts_and_images(tab)
        area = wanted(await _layout(tab), operation.max_height or reached)
    area.partial = not complete
    return area


async def _element(
    tab: Tab, stages: list[Handle], operation: Screenshot, check: Callable[[Area], None]
) -> Area:
    async def measured() -> tuple[Area, _Layout]:
        box = None
        for stage in stages:
            box = await stage.call("(stage, inner) => stage.expose(inner)", box)
        assert box is not None
        layout = await _layout(tab)
        x, y = box["x"] + layout.scroll_x, box["y"] + layout.scroll_y
        area = layout.area(x, y, box["width"], box["height"], operation.max_height)
        if area.width < 1 or area.height < 1:
            raise CapdError("CAPTURE_FAILED", f"the element {operation.selector!r} has no visible area")
        area.truncated |= box["cut"]
        return area, layout

    await stages[0].call("stage => stage.bringIntoView()")
    if len(stages) > 1:
        await next_frames(tab.channel)  # another process's frame scrolls its parents a little later
    complete = await fonts_and_images(tab)
    await stages[0].call("stage => stage.bringIntoView()")  # what has loaded may have moved it
    area, layout = await measured()
    if not area.in_viewport:
        check(area)
        await _tour(
            tab, stages[-1], area.y, area.y + area.height, layout.view["clientHeight"], layout.scroll_y
        )
        complete &= await fonts_and_images(tab)
        area, _ = await measured()
    area.partial = not complete
    return area


async def _tour(
    tab: Tab, stage: Handle, top: int, bottom: int, screenful: float, back_to: float
) -> int | None:
    """Put each part of the page on the screen, since much content waits for that.

    Returns where the tour stopped if the page went on from there.
    """
    await stage.call("stage => stage.renderSkippedContent()")
    loading, y = tab.loading, float(top)
    give_up = trio.current_time() + time_left() / 2
    visit = "(stage, y) => stage.visit(y)"
    while True:
        height = await stage.call(visit, y)
        if y + screenful >= height:
            # At the end, a feed asks for more.
            with trio.move_on_after(min(_MORE_CONTENT_SECONDS, patience())):
                await loading.until_time(
                    lambda: loading.document.traffic.busy_until(("Fetch", "XHR", "Image"))
                )
            height = await stage.call(visit, y)
        seen = min(y + screenful, height)
        if seen >= min(height, bottom) or trio.current_time() > give_up:
            break
        y = min(y + screenful, height - screenful)
    await stage.call("(stage, y, ms) => stage.settle(y, ms)", back_to, patience() * 1000)
    return None if seen >= height else min(round(seen), bottom) - top
