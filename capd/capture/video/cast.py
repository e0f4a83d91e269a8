"""A managed screencast: a tab's frames, in order and at an even rate, handed to a sink.

Chrome stops sending while too many frames are unacknowledged, and acks wait for the sink. A slow sink slows
Chrome, and memory stays flat. What the page shows meanwhile is never sent, and may be its last state; but a
cast that starts always sends a frame. So the cast is restarted whenever frames stop coming, and at the end.
"""

import math
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import msgspec
import trio
from msgspec import Raw, Struct

from ...browser.connection import Channel, Message
from ...common.waiting import Signal, plain_nursery
from ...page.inpage.dom import next_frames
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.errors import CapdError
from .pacing import Frame, Pacer

Sink = Callable[[Frame], Awaitable[object]]

_FRAMES_IN_FLIGHT = 12  # Chrome before 156 ignores this, and allows 3
_QUIET_SECONDS = 0.15
_PAINT_SECONDS = 1
_FRESH_FRAME_SECONDS = 3
_SLOW_SINK_SECONDS = 0.02


class _Sent(Struct, rename="camel"):
    data: bytes
    metadata: Json
    session_id: int


class _Arrival(NamedTuple):
    frame: Frame
    ack: int
    time: float


_decode_sent = msgspec.json.Decoder(_Sent).decode


class Cast:
    def __init__(
        self,
        tab: Tab,
        channel: Channel,
        sink: Sink,
        fps: float,
        params: Json,
        *,
        spooled: bool,
        sampled: bool,
    ) -> None:
        self.began = trio.current_time()
        self._tab, self._channel, self._sink, self._params = tab, channel, sink, params
        self._spooled = spooled
        self._rest_seconds = 1 / fps if sampled else 0
        self._pacer = Pacer(fps)
        self._arrived: deque[_Arrival] = deque()
        self._changed = Signal()
        self._shown = b""
        self._burst = 0  # frames since the cast was last started, or last quiet
        self._disturbed = False
        self._ending = False
        channel.listeners.add(self._hear)

    @property
    def elapsed(self) -> float:
        return trio.current_time() - self.began

    @property
    def skipped(self) -> int:
        """Frames that are missing because the sink was too slow, or that came too late."""
        return self._pacer.skipped

    def end(self) -> None:
        self._ending = True
        self._changed.fire()

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        with self._tab.until_ended():
            while not self._arrived:
                await self._restart_undisturbed()
            self.began = self._arrived[0].time
            await self._take_arrivals()
            task_status.started()
            while not self._ending:
                await self._step()
            await self._take_arrivals()
            with trio.move_on_after(_PAINT_SECONDS + _FRESH_FRAME_SECONDS):
                await self._restart_undisturbed()
            await self._take_arrivals()
            await self._deliver(self._pacer.flush())

    async def _step(self) -> None:
        if self._arrived:
            shown = self._shown
            await self._take_arrivals()
            if self._rest_seconds and self._shown != shown:
                await self._rest()
            await trio.lowlevel.checkpoint()
        elif self._disturbed:
            await self._deliver(self._pacer.flush(self.elapsed))
            await self._restart_undisturbed()
        else:
            settled = self._pacer.is_empty and not self._burst
            with trio.move_on_after(math.inf if settled else _QUIET_SECONDS):
                await self._changed.wait()
            if not (self._arrived or self._disturbed or self._ending):
                await self._deliver(self._pacer.flush(self.elapsed))
                burst, self._burst = self._burst, 0
                if burst > 1:  # one frame alone cannot have held another up
                    await self._restart()

    async def _rest(self) -> None:
        """Stop until the next frame is due. While a cast runs, Chrome copies even withheld frames."""
        self._channel.post("Page.stopScreencast")
        await self._deliver(self._pacer.flush())
        await trio.sleep(self._rest_seconds)
        self._arrived.clear()
        self._burst = 0
        await self._restart()

    def _hear(self, event: Message) -> None:
        if event.method != "Page.screencastFrame":
            return
        # A screenshot resizes and scrolls the page for a moment, which a viewer must not see.
        self._disturbed |= self._tab.camera.locked() and not self._tab.cast_holds_camera
        if not self._disturbed:
            sent = _decode_sent(event.params)
            stamp = sent.metadata.get("monotonicTimestamp") or sent.metadata["timestamp"]
            frame = Frame(stamp, sent.data, self._spool(sent) if self._spooled else 0)
            self._arrived.append(_Arrival(frame, sent.session_id, trio.current_time()))
        self._changed.fire()

    def _spool(self, sent: _Sent) -> int:
        params = Raw(msgspec.json.encode({"metadata": sent.metadata}))
        event = Message("Page.screencastFrame", params, self._tab.channel.id, session=self._channel.session)
        self._channel.connection.record([event])
        return event.seq

    async def _restart_undisturbed(self) -> None:
        """Restart once any screenshot is over and the page has painted, and wait a while for a frame."""
        self._disturbed = True
        self._channel.post("Page.stopScreencast")
        async with self._tab.camera:
            await _painted(self._tab)
        self._disturbed = False
        await self._restart()
        with trio.move_on_after(_FRESH_FRAME_SECONDS):
            await self._changed.until(lambda: self._arrived or self._disturbed)

    async def _restart(self) -> None:
        self._channel.post("Page.stopScreencast")
        while True:
            try:
                # The browser starts the cast, but the answer waits for the page, which may be stuck.
                with trio.move_on_after(_QUIET_SECONDS):
                    await self._channel.call("Page.startScreencast", **self._params)
                return
            except CapdError as error:
                if "active page" not in error.message:  # it is between two documents
                    raise
            await trio.sleep(0.02)

    async def _take_arrivals(self) -> None:
        for _ in range(len(self._arrived)):
            frame, ack, arrived = self._arrived.popleft()
            self._burst += 1
            if frame.data != self._shown:  # a restart mostly brings nothing new
                self._shown = frame.data
                await self._deliver(self._pacer.add(frame, arrived - self.began))
            self._channel.post("Page.screencastFrameAck", sessionId=ack)

    async def _deliver(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            before = trio.current_time()
            await self._sink(frame)
            if (taken := trio.current_time() - before) > _SLOW_SINK_SECONDS:
                self._pacer.braked(taken)


async def _painted(tab: Tab) -> None:
    """Wait for what the page has done to reach the screen, unless it is stuck or navigates."""
    tab.cast_holds_camera = True
    try:
        with trio.move_on_after(_PAINT_SECONDS), suppress(CapdError):
            await next_frames(tab.channel)
    finally:
        tab.cast_holds_camera = False


@asynccontextmanager
async def casting(
    tab: Tab, sink: Sink, *, fps: float, spooled: bool = False, sampled: bool = False, **params: Any
) -> AsyncIterator[Cast]:
    """Cast for the length of the block, which fails if the tab dies. `params` go to `Page.startScreencast`.

    The sink has had its first frame when the block begins, and the page's last state when it is over. With
    `spooled`, each frame leaves a line in the spool, without its pixels. With `sampled`, Chrome is
    asked for one frame at a time, which is far cheaper at a low rate, but not even.
    """
    async with tab.side_channel() as channel:
        params = {"maxFramesInFlight": 2 if sampled else _FRAMES_IN_FLIGHT, **params}
        cast = Cast(tab, channel, sink, fps, params, spooled=spooled, sampled=sampled)
        async with plain_nursery() as nursery:
            await nursery.start(cast.run)
            yield cast
            cast.end()


async def one_frame(tab: Tab, **params: Any) -> bytes:
    """Return what the tab shows. Unlike a screenshot, it changes nothing, and works on a hung page."""
    pictures = []

    async def keep(frame: Frame) -> None:
        pictures.append(frame.data)

    with trio.CancelScope() as first_frame:
        async with casting(tab, keep, fps=1, **params):
            first_frame.cancel()
    return pictures[0]
