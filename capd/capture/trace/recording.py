"""`trace.*`: Chrome keeps the trace in its own buffer, and hands it over as a stream at the end."""

import tempfile

import trio

from ...browser.connection import Channel, Message
from ...browser.streams import read_stream
from ...page.tabs.tab import Tab
from ...secrets.redaction import Redactor
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.recordings import StartTrace
from ..artifacts import Artifacts
from ..control import Control
from ..network.credentials import hearing_credentials
from .redaction import write_redacted

# What fills the tracks of DevTools' Performance panel.
DEVTOOLS_CATEGORIES = (
    "blink.console",
    "blink.user_timing",
    "cppgc",
    "devtools.timeline",
    "disabled-by-default-devtools.target-rundown",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-devtools.v8-source-rundown",
    "disabled-by-default-layout_shift.debug",
    "disabled-by-default-v8.cpu_profiler",
    "latencyInfo",
    "loading",
    "navigation",
    "rail",
    "v8",
    "v8.execute",
)
_FILMSTRIP = "disabled-by-default-devtools.screenshot"
_STREAMS = {
    ".json": {"streamFormat": "json"},
    ".json.gz": {"streamFormat": "json", "streamCompression": "gzip"},
    ".pftrace": {"streamFormat": "proto"},
}
_RELEASE_SECONDS = 1  # Chrome takes a moment to let go of the trace of a tab that has closed
_FLUSH_SECONDS = 1800


async def record_trace(tab: Tab, operation: StartTrace, artifacts: Artifacts, control: Control) -> Json:
    with (
        artifacts.creating(operation.path, "trace", operation.ending, secret=operation.secrets) as artifact,
        tempfile.TemporaryFile() as raw,
    ):
        with tab.alive(), hearing_credentials(tab) as heard:
            # Started on the tab, a trace names the frames that DevTools looks for, and leaves other tabs out.
            async with tab.side_channel() as channel:
                await _start(channel, operation)
                control.begin(path=str(artifact.path))
                await control.stopping.wait()
                complete = await _end(channel)
                await read_stream(channel, complete["stream"], raw.write)
        redactor = Redactor(tab.group.secrets, heard, keep_secrets=operation.secrets)
        await trio.to_thread.run_sync(write_redacted, raw, artifact.draft, operation.ending, redactor)
        size = artifact.draft.stat().st_size
    return {
        "id": artifact.id,
        "path": str(artifact.path),
        "bytes": size,
        "dataLoss": complete["dataLossOccurred"],
    }


async def _start(channel: Channel, operation: StartTrace) -> None:
    categories = [*(operation.categories or DEVTOOLS_CATEGORIES), *[_FILMSTRIP] * operation.screenshots]
    included = [name for name in categories if not name.startswith("-")]
    excluded = [name[1:] for name in categories if name.startswith("-")]
    config = {
        "includedCategories": included,
        "excludedCategories": excluded or ["*"],
        "traceBufferSizeInKb": operation.buffer_mi_b * 1024,
    }
    patience = trio.current_time() + _RELEASE_SECONDS
    while True:
        try:
            stream = _STREAMS[operation.ending]
            await channel.call("Tracing.start", transferMode="ReturnAsStream", traceConfig=config, **stream)
            return
        except CapdError as error:
            if "already been started" not in error.message:
                raise
            if trio.current_time() > patience:
                raise CapdError("BUSY", "a raw `Tracing.start` is tracing; send `Tracing.end`") from None
        await trio.sleep(0.05)


async def _end(channel: Channel) -> Json:
    complete: Json = {}
    arrived = trio.Event()

    def notice(event: Message) -> None:
        if event.method == "Tracing.tracingComplete":
            complete.update(event.decoded())
            arrived.set()

    with channel.listeners.listening(notice), trio.move_on_after(_FLUSH_SECONDS):
        await channel.call("Tracing.end")
        await arrived.wait()
    if "stream" not in complete:
        raise CapdError("CAPTURE_FAILED", "Chrome did not hand over the trace")
    return complete
