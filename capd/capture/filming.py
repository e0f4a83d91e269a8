"""The two ways from a tab to ffmpeg: a cast's frames, or the output of Chrome's own recorder."""

import math
from binascii import a2b_base64
from collections.abc import Iterable
from dataclasses import dataclass

import trio

from ..browser.connection import Channel
from ..page.javascript import evaluate, tolerating_navigation
from ..page.tab import Tab
from ..settings.ffmpeg import Ffmpeg
from ..wire.errors import CapdError
from ..wire.operations.recordings import StartVideo
from . import ffmpeg_commands
from .artifacts import Artifact
from .cast import casting
from .control import Control
from .disk_queue import DiskQueue
from .encoder import encoding
from .pacing import Frame
from .reel import Reel, Size, jpeg_size

_TICK_SECONDS = 0.5
_LINGER_SECONDS = 1
_SETTLE_SECONDS = 0.25
_CATCH_UP_SECONDS = 3
# The recorder may pass over an animation's last frame, so it is offered more that look the same.
_REPAINT = "void document.documentElement?.animate({opacity: [0.999, 0.9999]}, 250)"
_READ_BYTES = 1 << 20


@dataclass
class VideoJob:
    tab: Tab
    operation: StartVideo
    ffmpeg: Ffmpeg
    artifact: Artifact
    control: Control
    began: float = math.inf
    ended: float = math.inf
    ran_out: bool = False  # it has reached `maxSeconds`

    @property
    def seconds(self) -> float:
        return min(self.ended, trio.current_time()) - self.began

    def begin(self) -> None:
        self.began = trio.current_time()
        self.ended = self.began + (self.operation.max_seconds or math.inf)
        self.control.begin(path=str(self.artifact.path))

    async def keep_recording(self) -> bool:
        """Wait a moment, or until the end."""
        with trio.move_on_at(min(self.ended, trio.current_time() + _TICK_SECONDS)):
            await self.control.stopping.wait()
        self.ran_out = trio.current_time() >= self.ended
        if self.ran_out or self.control.stopping.is_set():
            self.end()
        return not self.control.stopping.is_set()

    def end(self) -> None:
        self.ended = min(self.ended, trio.current_time())
        self.control.stopping.set()


async def film_cast(job: VideoJob, codec: str) -> int:
    """Returns the number of skipped frames."""
    tab, operation, fps = job.tab, job.operation, job.operation.fps
    job.ffmpeg.encoder(codec)
    size = await _picture_size(tab)
    reel = Reel(fps)
    command = ffmpeg_commands.encode(job.ffmpeg, codec, operation, size, job.artifact.draft)
    async with encoding(command) as backlog:

        async def take(frame: Frame) -> None:
            # After a stop, a later frame replaces the last: it may show what the client did just before.
            if not (job.ran_out and frame.slot >= reel.length and reel.is_full):
                _put(backlog, reel.add(frame.slot, frame.data))
            await backlog.room()

        try:
            quality = 45 + operation.quality // 2
            async with casting(tab, take, fps=fps, spooled=True, format="jpeg", quality=quality) as cast:
                job.begin()
                while await job.keep_recording():
                    if not backlog:  # keep the encoder up to date while the page is still
                        _put(backlog, reel.linger(int((job.seconds - _LINGER_SECONDS) * fps)))
                reel.length = _slots(job)
        finally:
            if job.control.facts:
                job.end()
                reel.length = _slots(job)
                _put(backlog, reel.close())
    return cast.skipped


async def film_natively(job: VideoJob) -> bool:
    """False, with nothing done, if this Chrome has no recorder."""
    tab = job.tab
    width, height = await _picture_size(tab)
    channel = await tab.side_channel()
    try:
        try:
            started = await channel.call(
                "Page.startScreenRecording", maxWidth=width, maxHeight=height, frameRate=job.operation.fps
            )
        except CapdError as error:
            if error.code != "CDP_ERROR":
                raise
            return False
        command = ffmpeg_commands.repack(job.ffmpeg, job.operation, job.artifact.draft)
        async with encoding(command) as backlog:
            with tab.alive():
                lag = await _let_the_recorder_start(channel, started["stream"], backlog)
                job.begin()
                while await job.keep_recording():
                    await _read_so_far(channel, started["stream"], backlog)
                if not job.ran_out:
                    await _let_the_recorder_catch_up(job, lag)
                await channel.call("Page.stopScreenRecording")
                await _read_so_far(channel, started["stream"], backlog)
    finally:
        tab.detach(channel)
    return True


async def _let_the_recorder_start(channel: Channel, stream: str, backlog: DiskQueue) -> float:
    """Reading fails until it has begun. Returns how long that took."""
    before = trio.current_time()
    while True:
        try:
            await _read_so_far(channel, stream, backlog)
            return trio.current_time() - before
        except CapdError as error:
            if "Read failed" not in error.message:
                raise
        await trio.sleep(0.01)


async def _let_the_recorder_catch_up(job: VideoJob, lag: float) -> None:
    """It drops what it has not yet encoded. The time that a cast takes hints at how far behind it is."""
    before = trio.current_time()
    with trio.move_on_after(_CATCH_UP_SECONDS):
        with tolerating_navigation():
            await evaluate(job.tab.channel, _REPAINT)
        await _picture_size(job.tab)
        await trio.sleep(max(lag, trio.current_time() - before) + _SETTLE_SECONDS + 1 / job.operation.fps)


async def _picture_size(tab: Tab) -> Size:
    """Only a frame tells: scrollbars, zoom and the screen's density all have a say."""
    sizes = []

    async def note(frame: Frame) -> None:
        sizes.append(jpeg_size(frame.data))

    with trio.CancelScope() as glance:
        async with casting(tab, note, fps=1, format="jpeg", quality=0):
            glance.cancel()
    return sizes[0]


async def _read_so_far(channel: Channel, stream: str, backlog: DiskQueue) -> None:
    while data := (await channel.call("IO.read", handle=stream, size=_READ_BYTES))["data"]:
        backlog.put(a2b_base64(data))
        await backlog.room()


def _slots(job: VideoJob) -> int:
    return max(1, round(job.seconds * job.operation.fps))


def _put(backlog: DiskQueue, pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        backlog.put(piece)
