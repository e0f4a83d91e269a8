"""Video from Chrome's own recorder, which gives AV1 and is the only source of sound."""

from binascii import a2b_base64
from contextlib import AsyncExitStack, nullcontext, suppress
from functools import partial

import trio

from ...browser.audio_service import audio_service_paused
from ...browser.connection import Channel, Message
from ...browser.refusals import DocumentGone
from ...page.inpage import main_world, picture
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from . import ffmpeg_commands
from .disk_queue import DiskQueue
from .encoder import encoding
from .filming import VideoJob, picture_size

_SETTLE_SECONDS = 0.25
_CATCH_UP_SECONDS = 3
_ABORT_SECONDS = 2
_READ_BYTES = 1 << 20


class NoRecorder(CapdError):
    def __init__(self) -> None:
        message = "`audio` needs Chrome's own recorder, which this one lacks; Chromium 156 has it"
        super().__init__("CAPTURE_FAILED", message)


async def film_natively(job: VideoJob) -> None:
    """Record into the job's draft, somewhat past its end. Raises NoRecorder before anything has begun."""
    tab, operation = job.tab, job.operation
    if operation.audio:
        await _check_sound_flags(tab)
        with suppress(DocumentGone):
            await picture.start_audio_service(tab.channel)
    width, height = await picture_size(tab)
    async with AsyncExitStack() as stack:
        channel = await stack.enter_async_context(tab.side_channel())
        # ffmpeg starts first, or the time that it takes would be in the video.
        async with encoding(ffmpeg_commands.repack(job.ffmpeg, operation, job.artifact.draft)) as backlog:
            with tab.until_ended():
                stream = await _start(
                    channel, maxWidth=width, maxHeight=height, frameRate=operation.fps, audio=operation.audio
                )
                try:
                    lag = await _let_the_recorder_start(channel, stream, backlog)
                    if operation.audio:
                        stack.enter_context(tab.listeners.listening(partial(_on_new_document, tab)))
                        main_world.play_held_back(tab.channel)
                    job.begin()
                    while await job.keep_recording():
                        await _read_so_far(channel, stream, backlog)
                    if not job.ran_out:
                        await _let_the_recorder_catch_up(job, lag)
                except BaseException:
                    # Detaching would stop it too, but not safely.
                    with trio.move_on_after(_ABORT_SECONDS, shield=True), suppress(CapdError):
                        await _stop(channel, operation.audio)
                    raise
                await _stop(channel, operation.audio)
                await _read_so_far(channel, stream, backlog)


async def _start(channel: Channel, **params: object) -> str:
    try:
        return str((await channel.call("Page.startScreenRecording", **params))["stream"])
    except CapdError as error:
        raise NoRecorder() if error.code == "CDP_ERROR" else error from None


async def _stop(channel: Channel, audio: bool) -> None:
    async with audio_service_paused(channel.connection) if audio else nullcontext():
        stopping = channel.send("Page.stopScreenRecording")
    await stopping.raw()


async def _check_sound_flags(tab: Tab) -> None:
    flags = (await tab.channel.connection.root.call("SystemInfo.getInfo"))["commandLine"].split()
    if "--mute-audio" in flags:
        problem = "would be silent, since Chrome runs with --mute-audio; use --disable-audio-output instead"
    elif "--disable-audio-output" not in flags:
        problem = "would reach the speakers; add --disable-audio-output to Chrome's `flags`"
    else:
        return
    raise CapdError("CAPTURE_FAILED", f"`audio` {problem}")


def _on_new_document(tab: Tab, event: Message) -> None:
    if event.method == "Page.domContentEventFired" and event.session_id == tab.channel.id:
        main_world.play_held_back(tab.channel)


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
        with suppress(DocumentGone):
            await picture.repaint(job.tab.channel)
        await picture_size(job.tab)
        await trio.sleep(max(lag, trio.current_time() - before) + _SETTLE_SECONDS + 1 / job.operation.fps)


async def _read_so_far(channel: Channel, stream: str, backlog: DiskQueue) -> None:
    while data := (await channel.call("IO.read", handle=stream, size=_READ_BYTES))["data"]:
        backlog.put(a2b_base64(data))
        await backlog.room()
