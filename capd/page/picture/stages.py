"""A `stage.js` in each of a tab's frames, for as long as a picture takes."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import trio

from ...wire.errors import CapdError
from ..frames import frames_of
from ..inpage import picture
from ..javascript import Frame, Handle, handle_of_node
from ..tab import Tab
from .area import EVERYWHERE, Box

T = TypeVar("T")
F = TypeVar("F", Frame, "Stage")

_FRAME_SECONDS = 2
_UNDO_SECONDS = 2


class Window(NamedTuple):
    """Where a frame's viewport lies in the main frame's, and the part of it that shows."""

    x: float = 0
    y: float = 0
    scale: float = 1
    shown: Box = EVERYWHERE

    def place(self, box: Box) -> Box:
        """Move a box of the frame's viewport into the main frame's."""
        x, y, width, height = (length * self.scale for length in box)
        return Box(self.x + x, self.y + y, width, height).within(self.shown)

    def local(self, box: Box) -> Box:
        """The reverse of `place`."""
        return Box(*(length / self.scale for length in (box.x - self.x, box.y - self.y, *box[2:])))


@dataclass(eq=False)
class Stage:
    frame: Frame
    handle: Handle
    is_lost: bool = False
    children: list["Stage"] = field(default_factory=list, init=False)

    async def introduce_owners(self) -> None:
        """Tell the stage which of its <iframe>s holds which child."""
        for child in self.children:
            channel = self.frame.channel
            with suppress(CapdError):  # the frame has just gone
                owner = await channel.call("DOM.getFrameOwner", frameId=child.frame.id)
                with await handle_of_node(channel, owner["backendNodeId"], self.frame.id) as element:
                    await picture.introduce_owner(element, child.frame.id)


class Stages:
    """With `strict`, every frame must take part. Otherwise one that is stuck or goes away is left out."""

    def __init__(self, tab: Tab, top: Stage, *, strict: bool) -> None:
        self.tab, self.top, self._strict = tab, top, strict
        self.all = [top]
        self._kept: list[Handle] = []

    async def keep(self, deriving: Awaitable[Handle]) -> Handle:
        """Hold an object of the page until the picture is taken."""
        self._kept.append(await deriving)
        return self._kept[-1]

    async def each(self, work: Callable[[Stage], Awaitable[T]]) -> dict[Stage, T]:
        results = {self.top: await work(self.top)}
        results |= await self._in_subframes(work, [stage for stage in self.all[1:] if not stage.is_lost])
        for stage in self.all:
            stage.is_lost = stage not in results
        return results

    async def windows(self) -> dict[Stage, Window]:
        """Each frame that is in the page, parents first."""
        windows = {self.top: Window()}
        for stage in (parents := [self.top]):
            await stage.introduce_owners()
            for child in stage.children:
                where = await picture.frame_window(stage.handle, child.frame.id)
                if where and where["scale"] and not child.is_lost:
                    outer = windows[stage]
                    x, y = outer.x + where["x"] * outer.scale, outer.y + where["y"] * outer.scale
                    shown = outer.place(Box.of(where["shown"]))
                    windows[child] = Window(x, y, outer.scale * where["scale"], shown)
                    parents.append(child)
        return windows

    async def enter_subframes(self) -> None:
        """Put a stage in each frame that has none yet."""
        if len(self.tab.frame_ids) == 1 and not self._strict:
            return
        known = {stage.frame.id for stage in self.all}
        frames = []
        with trio.move_on_after(math.inf if self._strict else _FRAME_SECONDS):
            frames = [frame for frame in (await frames_of(self.tab)).values() if frame.id not in known]
        self.all += (await self._in_subframes(_stage_in, frames)).values()
        for stage in self.all:
            stage.children = [child for child in self.all if child.frame.parent_id == stage.frame.id]

    async def undo(self) -> None:
        async def undo(stage: Stage) -> None:
            with suppress(CapdError):
                await stage.handle.method("undo")

        with trio.move_on_after(_UNDO_SECONDS, shield=True):
            async with trio.open_nursery() as nursery:
                for stage in self.all:
                    nursery.start_soon(undo, stage)
        for handle in (*(stage.handle for stage in self.all), *self._kept):
            handle.release()

    async def _in_subframes(self, work: Callable[[F], Awaitable[T]], frames: list[F]) -> dict[F, T]:
        results: dict[F, T] = {}

        async def attempt(frame: F) -> None:
            with suppress(CapdError):
                results[frame] = await work(frame)

        if self._strict:
            return {frame: await work(frame) for frame in frames}
        if frames:
            with trio.move_on_after(_FRAME_SECONDS):
                async with trio.open_nursery() as nursery:
                    for frame in frames:
                        nursery.start_soon(attempt, frame)
        return results


async def _stage_in(frame: Frame) -> Stage:
    return Stage(frame, await picture.enter_stage(frame))


@asynccontextmanager
async def stages_of(tab: Tab, *, strict: bool = False) -> AsyncIterator[Stages]:
    """Holds the tab's camera, and leaves every frame as it was."""
    async with tab.camera:
        stages = Stages(tab, await _stage_in(Frame(tab.channel, tab.target_id)), strict=strict)
        try:
            yield stages
        finally:
            await stages.undo()
