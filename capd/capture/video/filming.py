"""A video's clock, and the usual way from a tab to ffmpeg: a cast's frames."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import trio

from ...page.tabs.tab import Tab
from ...settings.ffmpeg import Ffmpeg
from ...wire.operations.recordings import StartVideo
from ..artifacts import Artifact
from ..control import Control
from . import ffmpeg_commands
from .cast import casting, one_frame
from .disk_queue import DiskQueue
from .encoder import encoding
from .pacing import Frame
from .reel import Reel, Size, jpeg_size

_TICK_SECONDS = 0.5
_LINGER_SECONDS = 1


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
        """Wait a moment, and return whether the video goes on."""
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
    """Record into the job's draft. Returns the number of skipped frames."""
    tab, operation, fps = job.tab, job.operation, job.operation.fps
    job.ffmpeg.encoder(codec)
    size = await picture_size(tab)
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


async def picture_size(tab: Tab) -> Size:
    """Find the size of the tab's frames. Only a frame tells: scrollbars, zoom and density all have a say."""
    return jpeg_size(await one_frame(tab, format="jpeg", quality=0))


def _slots(job: VideoJob) -> int:
    return max(1, round(job.seconds * job.operation.fps))


def _put(backlog: DiskQueue, pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        backlog.put(piece)
