"""`video.*`: from Chrome's own recorder where that serves, else from a cast that ffmpeg encodes."""

from contextlib import AsyncExitStack
from fractions import Fraction
from pathlib import Path

import trio

from ...common.scratch import scratch_folder
from ...common.waiting import plain_nursery
from ...page.tabs.tab import Tab
from ...settings.ffmpeg import FOR_REPACKING, Ffmpeg, find_ffmpeg
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.lines import Splitter
from ...wire.operations.recordings import StartVideo
from ..artifacts import Artifacts
from ..control import Control
from . import ffmpeg_commands
from .encoder import running
from .filming import VideoJob, film_cast
from .pointer import showing_pointer
from .recorder import NoRecorder, film_natively
from .subtitles import subtitling


async def record_video(tab: Tab, operation: StartVideo, artifacts: Artifacts, control: Control) -> Json:
    ffmpeg = await trio.to_thread.run_sync(find_ffmpeg)
    if operation.ending == ".mp4" or operation.codec == "av1" or operation.audio:
        ffmpeg.require(FOR_REPACKING, "MP4, AV1 and sound need")
    plays_if_cut_off = operation.ending != ".gif"
    with artifacts.creating(
        operation.path, "video", operation.ending, keep_partial=plays_if_cut_off
    ) as artifact:
        job = VideoJob(tab, operation, ffmpeg, artifact, control)
        async with AsyncExitStack() as extras:
            if operation.subtitles:
                subtitles = await extras.enter_async_context(subtitling(job, artifacts))
            if operation.cursor:
                await extras.enter_async_context(showing_pointer(tab, control))
            facts = await _film(job, artifacts)
            facts |= await _measure(ffmpeg, artifact.draft, operation.fps)
    beside = {"subtitles": str(subtitles)} if operation.subtitles else {}
    return {"id": artifact.id, "path": str(artifact.path), **facts, **beside}


async def _film(job: VideoJob, artifacts: Artifacts) -> Json:
    operation, ffmpeg, draft = job.operation, job.ffmpeg, job.artifact.draft
    is_mp4 = operation.ending == ".mp4"
    if operation.audio or operation.codec == "av1" or (operation.codec is None and is_mp4):
        try:
            return await _film_with_recorder(job, artifacts)
        except NoRecorder:
            if operation.audio:
                raise
    codec: str = operation.codec or ("h264" if is_mp4 else "vp9")
    skipped = await film_cast(job, codec)
    if is_mp4:
        await _rewrite(draft, ffmpeg_commands.index_mp4(ffmpeg, draft, operation.fps), artifacts)
    elif operation.ending == ".gif":
        codec = "gif"
        with scratch_folder("palette-") as folder:
            async with running(ffmpeg_commands.palette(ffmpeg, draft, folder / "palette.png")) as process:
                await process.succeed()
            await _rewrite(draft, ffmpeg_commands.to_gif(ffmpeg, draft, folder / "palette.png"), artifacts)
    return {"codec": codec, "skipped": skipped}


async def _film_with_recorder(job: VideoJob, artifacts: Artifacts) -> Json:
    operation, ffmpeg, draft = job.operation, job.ffmpeg, job.artifact.draft
    codec = operation.codec or "av1"
    if codec != "av1":
        ffmpeg.encoder(codec)  # a missing one must fail the start, not the stop
    await film_natively(job)
    await _rewrite(draft, ffmpeg_commands.fit_length(ffmpeg, draft, codec, operation, job.seconds), artifacts)
    sound = {"silent": await _is_silent(ffmpeg, draft)} if operation.audio else {}
    return {"codec": codec, "skipped": None, **sound}


async def _rewrite(file: Path, command: list[str], artifacts: Artifacts) -> None:
    """Replace a file with the output of an ffmpeg command that reads it."""
    with artifacts.creating(str(file), "", "") as rewritten:
        rewritten.draft.chmod(file.stat().st_mode)
        async with running([*command, str(rewritten.draft)]) as process:
            await process.succeed()


async def _is_silent(ffmpeg: Ffmpeg, file: Path) -> bool:
    async with running(ffmpeg_commands.first_sound(ffmpeg, file)) as process:
        await process.succeed()
        return not await process.stdout.receive_some()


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
