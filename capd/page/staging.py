"""Finds the area of the page that a screenshot asks for, has it drawn, and leaves the page as it was."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import trio

from ..common.waiting import time_left
from ..wire.errors import CapdError
from ..wire.operations.stills import Screenshot
from .area import Area, Box, Layout, layout_of
from .elements import visible_element
from .javascript import Handle, handle_of, next_frames, script
from .readiness import fonts_and_images, patience
from .tab import Child, Tab

# How far a page that keeps growing is followed when there is no `maxHeight`.
_GROWTH_PX = 20_000
_SETTLE = "(stage, ms) => stage.settle(ms)"
_MORE_CONTENT_SECONDS = 2
_DRAW_SECONDS = 0.25
_UNDO_SECONDS = 2


class Stage:
    def __init__(self, tab: Tab, operation: Screenshot, frames: list[Handle]) -> None:
        self._tab, self._operation = tab, operation
        self._frames, self._top = frames, frames[-1]  # a `stage.js` in each frame, from the subject's up

    async def arrange(self, check: Callable[[Area], None]) -> Area:
        """`check` sees the area before any slow work, and again at the end."""
        whole = self._operation.full_page or self._operation.selector
        scrolls_within = whole and await self._top.call("stage => stage.unroll()")
        complete = await (
            self._bring_into_view() if self._operation.selector else fonts_and_images(self._tab)
        )
        area = await self._measure(self._operation.max_height)
        check(area)
        if not area.in_viewport:
            reached = await self._tour(area)
            complete &= await fonts_and_images(self._tab)
            area = await self._measure(reached or self._operation.max_height)
            check(area)
        area.partial = not complete
        area.truncated |= self._operation.full_page and bool(scrolls_within)
        return area

    async def foreign_frames(self, area: Area) -> list[Box]:
        """Where the area has frames of other origins. Chrome draws those only while they are on screen."""
        if area.in_viewport:
            return []
        boxes = map(area.layout.on_page, await self._top.call("stage => stage.foreignFrames()"))
        parts = (box.within(area.box.snapped()) for box in boxes)
        return [box for box in parts if min(box.width, box.height) > 1 and not area.layout.shows(box)]

    async def show(self, box: Box, on_screen: Callable[[Box], Awaitable[None]]) -> None:
        """Put a box on the screen, a screenful at a time."""
        layout = await layout_of(self._tab)
        for top in range(int(box.y), int(box.y + box.height), int(layout.view.height)):
            for left in range(int(box.x), int(box.x + box.width), int(layout.view.width)):
                await self._top.call(
                    "(s, x, y) => s.uncoverFrames(x, y)", left - layout.scroll_x, top - layout.scroll_y
                )
                await next_frames(self._tab.channel)
                await self._let_frames_draw()
                layout = await layout_of(self._tab)
                part = box.within(layout.view.snapped())
                if part.width and part.height:
                    await on_screen(part)

    async def _let_frames_draw(self) -> None:
        async def draw(frame: Child) -> None:
            with suppress(CapdError):
                await next_frames(frame.channel)

        # A frame that is still off screen will not answer.
        with trio.move_on_after(_DRAW_SECONDS):
            async with trio.open_nursery() as nursery:
                for child in self._tab.children.values():
                    if child.kind == "iframe":
                        nursery.start_soon(draw, child)

    async def _bring_into_view(self) -> bool:
        if await self._frames[0].call("stage => stage.bringIntoView()") or len(self._frames) > 1:
            await next_frames(self._tab.channel)  # another process's frame scrolls its parents a little later
            await self._await_what_was_asked_for()
            await self._frames[0].call(_SETTLE, patience() * 1000)
        complete = await fonts_and_images(self._tab)
        await self._frames[0].call("stage => stage.bringIntoView()")  # what has loaded may have moved it
        return complete

    async def _measure(self, max_height: int | None) -> Area:
        if not self._operation.selector:
            return self._part_of_page(await layout_of(self._tab), max_height)
        exposed = None
        for frame in self._frames:
            exposed = await frame.call("(stage, inner) => stage.expose(inner)", exposed)
        assert exposed is not None
        layout = await layout_of(self._tab)
        box = layout.on_page(exposed)
        if not min((pixels := box.inward(layout.ratio)).width, pixels.height):
            raise CapdError("CAPTURE_FAILED", f"the element {self._operation.selector!r} has no visible area")
        cut = exposed["cut"] or max(exposed["width"] - box.width, exposed["height"] - box.height) > 1
        return Area.of(pixels, layout, max_height, truncated=cut)

    def _part_of_page(self, layout: Layout, max_height: int | None) -> Area:
        if not (clip := self._operation.clip):
            return Area.of(
                layout.page if self._operation.full_page else layout.view.snapped(), layout, max_height
            )
        asked = Box(clip.x, clip.y, clip.width, clip.height).snapped()
        box = asked.within(layout.page)
        if not (box.width and box.height):
            raise CapdError(
                "BAD_REQUEST", f"`clip` lies outside the page of {layout.page.width}x{layout.page.height}"
            )
        return Area.of(box, layout, max_height, truncated=box != asked)

    async def _tour(self, area: Area) -> int | None:
        """Put each part of the area on the screen, since much content waits for that.

        Returns the height that was seen, if the page went on from there.
        """
        operation, screenful, y = self._operation, area.layout.view.height, area.box.y
        bottom = y + area.box.height
        if operation.full_page:
            bottom = operation.max_height or bottom + _GROWTH_PX
        give_up = trio.current_time() + time_left() / 2
        await self._top.call("stage => stage.renderSkippedContent()")
        tour = await self._top.derive(script("tour"))
        try:
            while True:
                height = await self._visit(tour, y)
                if y + screenful >= min(height, bottom):
                    await self._await_what_was_asked_for()
                    height = await self._visit(tour, y)
                seen = min(y + screenful, height)
                if seen >= min(height, bottom) or trio.current_time() > give_up:
                    break
                y = min(y + screenful / 2, height - screenful)  # some observers watch only the middle
            home = (None, area.layout.scroll_y) if operation.selector else (0, 0)
            await tour.call("(tour, x, y) => tour.end(x, y)", *home)
            await self._top.call(_SETTLE, patience() * 1000)
        finally:
            tour.release()
        return int(min(seen, bottom)) if operation.full_page and seen < height else None

    async def _visit(self, tour: Handle, y: float) -> float:
        self._tab.loading.document.traffic.forget_repeats()  # what a scroll asks for is no poll
        height: float = await tour.call("(tour, y) => tour.visit(y)", y)
        return height

    async def _await_what_was_asked_for(self) -> None:
        loading = self._tab.loading
        with trio.move_on_after(min(_MORE_CONTENT_SECONDS, patience())):
            await loading.until_time(loading.document.traffic.busy_until)


@asynccontextmanager
async def staged(tab: Tab, operation: Screenshot) -> AsyncIterator[Stage]:
    async with AsyncExitStack() as stack:
        if operation.selector:
            subjects = await stack.enter_async_context(visible_element(tab, operation.selector))
        elif root := await handle_of(tab.channel, "document.documentElement"):
            stack.callback(root.release)
            subjects = [root]
        else:
            raise CapdError("CAPTURE_FAILED", "the document is empty")
        frames = []
        for subject in subjects:
            frames.append(await subject.derive(script("stage")))
            stack.push_async_callback(_undo, frames[-1])
        yield Stage(tab, operation, frames)


async def _undo(frame: Handle) -> None:
    with trio.move_on_after(_UNDO_SECONDS, shield=True), suppress(CapdError):
        await frame.call("stage => stage.undo()")
    frame.release()
