"""`video.*`: from Chrome's own recorder where that serves, else from a cast that ffmpeg encodes."""

from contextlib import AsyncExitStack
from fractions import Fraction
from pathlib import Path

import trio

from ..common.waiting import plain_nursery
from ..page.tab import Tab
from ..settings.ffmpeg import Ffmpeg, find_ffmpeg
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.lines import Splitter
from ..wire.operations.recordings import StartVideo
from . import ffmpeg_commands
from .artifacts import Artifacts
from .control import Control
from .encoder import running
from .filming import VideoJob, film_cast, film_natively
from .pointer import showing_pointer
from .subtitles import subtitling


async def record_video(tab: Tab, operation: StartVideo, artifacts: Artifacts, control: Control) -> Json:
    ffmpeg = await trio.to_thread.run_sync(find_ffmpeg)
    with artifacts.creating(operation.path, "video", operation.ending, keep_partial=True) as artifact:
        job = VideoJob(tab, operation, ffmpeg, artifact, control)
        async with AsyncExitStack() as extras:
            if operation.subtitles:
                subtitles = await extras.enter_async_context(subtitling(job, artifacts))
            if operation.cursor:
                await extras.enter_async_context(showing_pointer(tab, control))
            facts = await _film(job)
            if operation.ending == ".mp4":
                await _index(ffmpeg, artifact.draft, operation.fps, artifacts)
            facts |= await _measure(ffmpeg, artifact.draft, operation.fps)
    beside = {"subtitles": str(subtitles)} if operation.subtitles else {}
    return {"id": artifact.id, "path": str(artifact.path), **facts, **beside}


async def _film(job: VideoJob) -> Json:
    codec, is_mp4 = job.operation.codec, job.operation.ending == ".mp4"
    if (codec == "av1" or (codec is None and is_mp4)) and await film_natively(job):
        return {"codec": "av1", "skipped": None}
    codec = codec or ("h264" if is_mp4 else "vp9")
    return {"codec": codec, "skipped": await film_cast(job, codec)}


async def _index(ffmpeg: Ffmpeg, file: Path, fps: int, artifacts: Artifacts) -> None:
    with artifacts.creating(str(file), "", "") as indexed:
        indexed.draft.chmod(file.stat().st_mode)
        async with running(ffmpeg_commands.index_mp4(ffmpeg, file, indexed.draft, fps)) as process:
            await process.succeed()


async def _measure(ffmpeg: Ffmpeg, file: Path, fps: int) -> Json:
    """Measured on the file itself, so that the result cannot differ from it."""
    header: dict[str, str] = {}
    frames = last_shown_at = 0
    async with running(ffmpeg_commands.list_packets(ffmpeg, file)) as process, plain_nursery() as nursery:
        nursery.start_soon(process.succeed)
        lines = Splitter(b"\n")
        async for chunk in process.stdout:
            for line in map(bytes.decode, lines.feed(bytes(chunk))):
                if line.startswith("#"):
                    header[line.split()[0]] = line.split()[-1]
                else:
                    frames, last_shown_at = frames + 1, max(last_shown_at, int(line.split(",")[2]))
    if not frames:
        raise CapdError("CAPTURE_FAILED", "ffmpeg wrote no frames")
    width, height = map(int, header["#dimensions"].split("x"))
    seconds = round(last_shown_at * Fraction(header["#tb"]) + 1 / fps, 2)
    return {
        "frames": frames,
        "seconds": seconds,
        "width": width,
        "height": height,
        "bytes": file.stat().st_size,
    }
