"""Chrome's audio service, which must stand still while a recording with sound stops.

The stop closes the sound's stream, and then tells the thread that reads it to end. If the service hangs up
between the two, that thread stops the recording a second time, and Chrome aborts. On a busy machine,
Chromium 156 does so at one stop in ten.
"""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress

import psutil

from .connection import Connection


@asynccontextmanager
async def audio_service_paused(connection: Connection) -> AsyncIterator[None]:
    """Pause it until Chrome has taken in what the block sent. A remote browser's is out of reach."""
    async with connection.audio_service_turn:
        processes = (await connection.root.call("SystemInfo.getProcessInfo"))["processInfo"]
        with suppress(psutil.NoSuchProcess), ExitStack() as paused:
            for pid in (each["id"] for each in processes if each["type"] == "audio.mojom.AudioService"):
                with suppress(psutil.Error):
                    if psutil.Process() in (service := psutil.Process(pid)).parents():
                        service.suspend()
                        paused.callback(service.resume)
            yield
            await connection.root.call("Browser.getVersion")  # commands are taken in order
