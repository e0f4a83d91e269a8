"""The daemon's parts, put together and taken down in the right order."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any, Protocol

import trio

from ..browser.local import LocalProvider
from ..browser.remote import RemoteProvider
from ..capture.artifacts import Artifacts
from ..capture.rewind.saving import save_rewind
from ..common.allocator import trim_memory
from ..common.files import private_folder
from ..common.scratch import scratch_folder, sweep
from ..settings.places import Places
from ..spool import Spool
from ..wire import Json
from ..wire.operations.recordings import SaveRewind
from .callers import Caller
from .chrome import Chrome
from .configuration import Configuration
from .events.hub import EventHub
from .events.pins import Pins
from .recordings.capture_index import CaptureIndex
from .recordings.registry import Recordings
from .recordings.rewinds import Rewinds
from .sessions.guarded_names import GuardedNames
from .sessions.registry import Sessions

FINISH_SECONDS = 20
_EXPIRY_CHECK_SECONDS = 10


class Dashboard(Protocol):
    url: str | None
    viewers: int

    async def start(self) -> str:
        """Serve the page unless that is being done already, and return its URL."""


class Core:
    def __init__(
        self, nursery: trio.Nursery, configuration: Configuration, spool: Spool, downloads: Path
    ) -> None:
        self.nursery = nursery
        self.configuration = configuration
        self.spool = spool
        self.events = EventHub(spool)
        self.pins = Pins(spool)
        self.artifacts = Artifacts(configuration.captures_folder)
        self.recordings = Recordings(nursery, self.events)
        self.chrome = Chrome(nursery, configuration, self.events, downloads)
        self.rewinds = Rewinds(nursery, lambda: configuration.current.values.rewind)
        guarded = GuardedNames(configuration.places.state / "guarded")
        self.sessions = Sessions(nursery, self.chrome, self.events, self.recordings, self.rewinds, guarded)
        self.captures = CaptureIndex(configuration.places.state)
        self.dashboard: Dashboard  # whoever opens the core supplies it
        self.shutdown_asked = trio.Event()
        self.local = LocalProvider(lambda: configuration.current.values, configuration.places.profiles)
        self.chrome.providers.register(self.local)
        self.chrome.providers.register(RemoteProvider(lambda: configuration.current.values))

    async def close_browser(self) -> None:
        with trio.move_on_after(FINISH_SECONDS):
            await self.recordings.finish()
        self.sessions.forget_all()
        await self.chrome.close()
        self.spool.release_all()
        trim_memory()

    async def save_rewind(self, session: str, operation: SaveRewind) -> Json:
        saved = await save_rewind(self.rewinds.find(session), operation, self.artifacts)
        self.captures.add("rewind", session, saved)
        return saved

    async def caller_left(self, caller: Caller) -> None:
        self.pins.caller_left(caller)
        self.recordings.caller_left(caller)
        await self.sessions.caller_left(caller)


@asynccontextmanager
async def open_core(
    places: Places, flags: Mapping[str, Any], dashboard: Callable[[Core], Dashboard]
) -> AsyncIterator[Core]:
    """Raises BUSY if another daemon has the spool."""
    configuration = Configuration(places, flags)
    private_folder(places.state)
    with (
        closing(Spool(places.spool, configuration.spool_quota())) as spool,
        scratch_folder("downloads-") as downloads,
    ):
        sweep()
        async with trio.open_nursery() as outer:
            nursery: trio.Nursery = await outer.start(_shelter)
            core = Core(nursery, configuration, spool, downloads)
            core.dashboard = dashboard(core)
            nursery.start_soon(_expire, core)
            with (
                core.events.listening("capd.recordingEnded", core.captures.add_recording),
                core.rewinds.listen(core.events),
            ):
                try:
                    yield core
                finally:
                    with trio.CancelScope(shield=True):
                        await core.close_browser()
                    nursery.cancel_scope.cancel()


async def _shelter(task_status: trio.TaskStatus[trio.Nursery]) -> None:
    """A nursery whose tasks outlive a cancellation from outside, so that recordings can be finished."""
    async with trio.open_nursery() as nursery:
        nursery.cancel_scope.shield = True
        task_status.started(nursery)
        await trio.sleep_forever()


async def _expire(core: Core) -> None:
    while True:
        await trio.sleep(_EXPIRY_CHECK_SECONDS)
        core.pins.expire()
        core.rewinds.expire()
