"""The daemon's one browser: started when first needed, and again after it has gone."""

import logging
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import trio

from ..browser.connection import Connection
from ..browser.local import LocalProvider
from ..browser.providers import Link, Providers
from ..browser.remote import linked
from ..common.waiting import Signal, on_timeout
from ..page.tabs.registry import Tabs
from ..settings.failures import recent_failures, record_launch
from ..settings.programs import chrome_candidates, why_too_old
from ..settings.values import Settings
from ..wire import Json
from ..wire.errors import CapdError, fresh
from ..wire.remedies import MORE_TIME
from . import profile_cookies
from .configuration import Configuration
from .events.hub import EventHub

_LAUNCH_SECONDS = 20
_LAST_WORDS_SECONDS = 0.1
_FAREWELL_SECONDS = 3
_RELEASE_SECONDS = 20
_FROZEN_SECONDS = 30

_log = logging.getLogger(__name__)


class _Life:
    """One browser, from its launch until the last of it is cleared away."""

    def __init__(self) -> None:
        self.settled = trio.Event()  # it is running, or has failed to
        self.over = trio.Event()
        self.leave_asked = trio.Event()
        self.stopping = trio.CancelScope()
        self.suspected = Signal()  # an operation has timed out
        self.froze = False
        self.passed_over: dict[str, str] = {}  # why each executable before this one did not start
        self.running: tuple[Tabs, Link] | None = None
        self.failure = CapdError("CHROME_EXITED", "Chrome was closed while it was starting")


class Chrome:
    def __init__(
        self, nursery: trio.Nursery, configuration: Configuration, events: EventHub, downloads: Path
    ) -> None:
        self.providers = Providers()
        self.provider_id: str | None = None
        self._nursery, self._configuration, self._events = nursery, configuration, events
        self._downloads = downloads
        self._failures_file = configuration.places.failed_browsers
        self._life: _Life | None = None
        self._stranded: list[str] = []  # tabs of ours in a borrowed browser that we lost touch with

    async def tabs(self) -> Tabs:
        return (await self.running())[0]

    async def running(self) -> tuple[Tabs, Link]:
        """Start Chrome unless it runs. Whoever asks during a launch shares it, and its failure."""
        while (life := self._life) and life.settled.is_set():
            if life.running and not life.running[0].connection.closed and not life.leave_asked.is_set():
                return life.running
            await life.over.wait()
        if life is None:
            life = self._life = _Life()
            self._nursery.start_soon(self._live, life)
        with on_timeout(lambda: CapdError("TIMEOUT", "Chrome is still starting", MORE_TIME)):
            await life.settled.wait()
        if life.running is None:
            raise fresh(life.failure)
        return life.running

    async def close(self) -> None:
        if life := self._life:
            life.leave_asked.set()
            # A provider has a while to let go of a browser that ran. A launch is simply cut short.
            life.stopping.deadline = trio.current_time() + (_RELEASE_SECONDS if life.running else 0)
            await life.over.wait()

    def check_pulse(self) -> None:
        """Have Chrome ended, and so replaced at the next use, if it turns out to be frozen."""
        if self._life:
            self._life.suspected.fire()

    def describe(self) -> Json:
        tabs, link = self._life.running if self._life and self._life.running else (None, None)
        return {
            "running": link is not None,
            "pid": link and link.pid(),
            "version": tabs and tabs.chrome_version,
            "executablePath": link and link.executable_path,
            "profile": link.profile if link else self._configuration.current.values.profile,
            "profileDir": link and link.profile_dir,
            "protocolUrl": link and link.protocol_url(),
            "downloadDir": str((link and link.downloads) or self._downloads),
        }

    async def _live(self, life: _Life) -> None:
        try:
            self._configuration.current = self._configuration.read()
            settings = self._configuration.current.for_launch()
            self._events.spool.resize(settings.spool_quota_mi_b << 20)
            provider = self.providers.choose(settings.provider)
            self.provider_id = provider.id
            with life.stopping:
                if isinstance(provider, LocalProvider):
                    await self._use_first_that_starts(life, provider, settings)
                else:
                    async with provider.browser() as supplied, linked(supplied) as link:
                        await self._use(life, link)
        except CapdError as error:
            life.failure = error
        except Exception as error:
            _log.exception("the browser's provider failed")
            life.failure = CapdError("LAUNCH_FAILED", f"could not get a browser: {error!r}")
        finally:
            self._life = None
            life.settled.set()
            life.over.set()

    async def _use_first_that_starts(self, life: _Life, provider: LocalProvider, settings: Settings) -> None:
        for executable in chrome_candidates(settings, last=recent_failures(self._failures_file)):
            async with provider.launch(executable) as link:
                await self._use(life, link)
            if life.settled.is_set() or life.failure.code != "LAUNCH_FAILED":
                return
            life.passed_over[executable] = life.failure.message
        raise CapdError("LAUNCH_FAILED", "\n\n".join(life.passed_over.values()) or provider.advice())

    async def _use(self, life: _Life, link: Link) -> None:
        link.pid = cache(link.pid)  # finding it means reading the process table
        with ExitStack() as stack:
            transport = link.transport
            if self._configuration.current.values.debug:
                from ..browser.diagnostics import observed

                log = self._configuration.places.state / "debug.log"
                transport = stack.enter_context(observed(transport, log))
            connection = Connection(transport, self._events.record)
            tabs = Tabs(connection, link.downloads or self._downloads, borrowed=link.borrowed)
            stack.callback(self._ended, life, tabs, link)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._attend, life, tabs, link, nursery.cancel_scope)
                nursery.start_soon(_cancel_if_frozen, life, tabs.connection, nursery.cancel_scope)
                await tabs.connection.read()
                if life.running:  # or `_attend` is about to say why it never ran
                    nursery.cancel_scope.cancel()

    def _ended(self, life: _Life, tabs: Tabs, link: Link) -> None:
        expected = life.leave_asked.is_set()
        how = "exited, or the link to it broke" if link.borrowed else "exited"
        if expected or life.froze:
            how = "was closed" if expected else f"answered nothing for {_FROZEN_SECONDS} s, and was given up"
        if link.borrowed:
            self._stranded += tabs.target_ids()
        tabs.end_all(CapdError("CHROME_EXITED", f"Chrome {how}"))
        if life.running:
            life.running = None
            life.failure = CapdError("CHROME_EXITED", f"Chrome {how}")
            self._events.announce("chromeExited", expected=expected)

    async def _attend(self, life: _Life, tabs: Tabs, link: Link, connection: trio.CancelScope) -> None:
        """Greet the browser, and take leave of it when asked."""
        if problem := await self._greet(tabs, link):
            await trio.sleep(_LAST_WORDS_SECONDS)
            stderr = f"; its output ended:\n{words}" if (words := link.last_words()) else ""
            life.failure = CapdError(problem.code, problem.message + stderr)
        elif not tabs.connection.closed:
            life.running = tabs, link
            self._events.announce("chromeStarted", version=tabs.chrome_version, provider=self.provider_id)
            if link.executable_path:
                record_launch(self._failures_file, link.executable_path, life.passed_over)
            life.settled.set()
            async with trio.open_nursery() as nursery:
                if link.profile and link.profile_dir:
                    nursery.start_soon(
                        profile_cookies.keep_saving, tabs.connection.root, Path(link.profile_dir)
                    )
                await life.leave_asked.wait()
                nursery.cancel_scope.cancel()
            with trio.move_on_after(_FAREWELL_SECONDS), suppress(CapdError):
                await _take_leave(tabs, link)
        connection.cancel()

    async def _greet(self, tabs: Tabs, link: Link) -> CapdError | None:
        """Set the browser up. Returns what went wrong, if anything."""
        name, problem = link.executable_path or "the browser", f"did not answer within {_LAUNCH_SECONDS} s"
        with trio.move_on_after(_LAUNCH_SECONDS):
            try:
                while self._stranded:
                    tabs.connection.root.post("Target.closeTarget", targetId=self._stranded.pop())
                await tabs.start()
                if too_old := why_too_old(tabs.chrome_version):
                    return CapdError("LAUNCH_FAILED", f"{name} {too_old}")
                if link.profile and link.profile_dir:
                    await profile_cookies.restore(tabs.connection.root, Path(link.profile_dir))
                return None
            except CapdError as error:
                if error.code == "BAD_SETTING":
                    return error
                problem = "exited at once" if error.code == "CHROME_EXITED" else f"refused to work: {error}"
        return CapdError("LAUNCH_FAILED", f"{name} {why_too_old(tabs.chrome_version) or problem}")


async def _cancel_if_frozen(life: _Life, connection: Connection, scope: trio.CancelScope) -> None:
    while not life.froze:
        await life.suspected.wait()
        with trio.move_on_after(_FROZEN_SECONDS) as asking, suppress(CapdError):
            await connection.root.call("Browser.getVersion")
        life.froze = asking.cancelled_caught
    scope.cancel()


async def _take_leave(tabs: Tabs, link: Link) -> None:
    root = tabs.connection.root
    if link.profile and link.profile_dir:
        await profile_cookies.save(root, Path(link.profile_dir))
    if link.borrowed:
        for target_id in tabs.target_ids():
            root.post("Target.closeTarget", targetId=target_id)
        await root.call("Browser.getVersion")  # answered after those
