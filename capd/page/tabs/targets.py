"""Keeps a session's targets (its tab, popups, frames and workers) in the state that its options ask for.

A change is checked first, then tried on the tab, and committed last. Only the difference is sent, and first
the part that Chrome may refuse, so that a refusal resizes no page. If any of it fails, or time runs out, the
difference is sent again in reverse, so nothing has changed.
"""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from ...browser.connection import Call, Channel, Message
from ...wire.errors import CapdError
from ...wire.operations.opening import OPTIONS, OWN_DOMAINS, Open
from ...wire.options import FRAMES, Command, Effect, Script
from ...wire.urls import Proxy
from ..inpage import read
from ..inpage.loader import standalone
from ..javascript import WORLD
from ..network import tab_network as network
from ..network.bodies import KEEP_BODIES, keeps_bodies
from ..network.extra_headers import ExtraHeaders
from ..network.local_files import LocalFiles
from ..network.replay import Replay

_ADD_SCRIPT = "Page.addScriptToEvaluateOnNewDocument"
_EFFECTS = list(dict.fromkeys(each.option.effect for each in OPTIONS if each.option.effect))
_REFUSABLE = [effect for effect in _EFFECTS if effect.refusable]
_CERTAIN = [effect for effect in _EFFECTS if not effect.refusable]
# No site shares its process, and only a page in a new one has a mouse again.
STEPPING_STONE = "data:text/html,<!--capd-->"
_ANSWERED_BY_FETCH = ("block", "routes", "http_auth", "headers")
_UNSET = Open(domains=[])  # the state in which Chrome makes a target


class Target(NamedTuple):
    channel: Channel
    target_id: str
    kind: str


def naming_context(context_id: str | None) -> dict[str, str]:
    """Return the parameter that names a browser context. The profile's own goes unnamed."""
    return {"browserContextId": context_id} if context_id else {}


class Targets:
    def __init__(self, main: Target, chrome_version: str, proxy: Proxy | None) -> None:
        self.options = _UNSET
        self.proxy = proxy
        self.headers = ExtraHeaders(_UNSET)
        self.files = LocalFiles()
        self.replay: Replay | None = None
        self.used_routes: set[str] = set()  # by name
        self.in_headless_shell = chrome_version.startswith("HeadlessChrome/")
        self._main, self._chrome_version = main, chrome_version
        self._others: dict[str | None, Target] = {}
        self._started = False
        self.has_lost_mouse = False  # Chrome does not give it back when touch ends
        self._script_ids: dict[str, str] = {}  # in the tab; other targets are too short-lived to tidy up
        main.channel.muted_domains.update(_muted(_UNSET))

    def add(self, target: Target) -> None:
        """Bring a new target, which waits for leave to run, into the session's state, and let it run."""
        target.channel.muted_domains = self._main.channel.muted_domains
        self._others[target.channel.id] = target
        _post(target, [*_watching(target), *self._network(self.options)])
        _post(target, (step for _, step in self._difference(target, _UNSET, self.options)))
        target.channel.listeners.add(partial(self._repeat_locale, target))
        target.channel.post("Runtime.runIfWaitingForDebugger")

    def _repeat_locale(self, target: Target, event: Message) -> None:
        """Chrome refuses a locale in a process that has one, such as a popup's opener's, and forgets it."""
        if self.options.locale and event.method == "Page.frameStartedNavigating":
            target.channel.post("Emulation.setLocaleOverride", locale=self.options.locale)

    def kind_of(self, channel: Channel) -> str:
        return self._others.get(channel.id, self._main).kind

    def remove(self, session_id: str) -> None:
        self._others.pop(session_id, None)

    def keep_bodies_again(self) -> None:
        """Chrome stops keeping a tab's bodies when any other CDP session detaches from it."""
        if keeps_bodies(self.options):
            for target in (self._main, *self._others.values()):
                _post(target, [KEEP_BODIES])

    async def apply(self, options: Open) -> None:
        """Change to these options, which are the whole of them. Raises BAD_REQUEST, naming the field."""
        async with self.changing_to(options):
            pass

    @asynccontextmanager
    async def changing_to(self, options: Open) -> AsyncIterator[None]:
        """Do the same, and change back if the block fails."""
        old, old_headers, main = self.options, self.headers, self._main
        if self.replay and not options.clock:
            options = replace(options, clock=self.replay.clock)
        await self._check(options)
        self._mute(old, options)
        first = [] if self._started else [*_watching(main), *self._network(options)]
        calls = [_send(main, step) for step in first]
        sent = _REFUSABLE
        try:
            await self._try(old, options, _REFUSABLE)
            sent = _EFFECTS
            await self._try(old, options, _CERTAIN)
            headers = old_headers if options.keeps_headers_of(old) else ExtraHeaders(options)
            for call in calls + self._commit(options, headers):
                await call.raw()
            yield
        except BaseException:
            self._mute(options, old)
            _post(main, (step for _, step in self._difference(main, options, old, sent)))
            self._commit(old, old_headers)
            raise
        self._started = True

    def _commit(self, options: Open, headers: ExtraHeaders) -> list[Call]:
        """Have paused requests answered by these options, and bring the other targets along."""
        old, self.options, self.headers = self.options, options, headers
        if not self._started:
            return []
        self.has_lost_mouse = not options.has_touch() and (old.has_touch() or self.has_lost_mouse)
        steps = _new(self._network(old), self._network(options))
        if any(getattr(old, name) != getattr(options, name) for name in _ANSWERED_BY_FETCH):
            steps = list(self._network(options))  # a client's own `Fetch` commands may have come between
            for target in (self._main, *self._others.values()):
                target.channel.client_intercepts = False
        for target in self._others.values():
            _post(target, [*steps, *(step for _, step in self._difference(target, old, options))])
        return [_send(self._main, step) for step in steps]

    async def _check(self, options: Open) -> None:
        for each in OPTIONS:
            value = getattr(options, each.name)
            is_new = each.option.holds_selectors and value and value != getattr(self.options, each.name)
            if is_new and (invalid := await read.invalid_selector(self._main.channel, value)):
                raise CapdError("BAD_REQUEST", f"`{each.wire_name}`: {invalid!r} is not a valid CSS selector")

    async def _try(self, old: Open, new: Open, effects: list[Effect]) -> None:
        main, script_ids = self._main, {}
        steps = self._difference(main, old, new, effects)
        for effect, step, call in [(effect, step, _send(main, step)) for effect, step in steps]:
            try:
                result = await call.result()
            except CapdError as error:
                if error.code != "CDP_ERROR":
                    raise
                raise CapdError(
                    "BAD_REQUEST", f"{_fields(effect, old, new)}: Chrome refused {error}"
                ) from None
            if isinstance(step, Script):
                script_ids[step.name] = result["identifier"]
        for name in script_ids.keys() & self._script_ids.keys():
            main.channel.post("Page.removeScriptToEvaluateOnNewDocument", identifier=self._script_ids[name])
        self._script_ids |= script_ids

    def _difference(
        self, target: Target, old: Open, new: Open, effects: list[Effect] = _EFFECTS
    ) -> Iterator[tuple[Effect, Command | Script]]:
        for effect in effects:
            if target.kind in effect.scope:
                before, after = (effect.steps(options, self._chrome_version) for options in (old, new))
                yield from ((effect, step) for step in _new(before, after))

    def _network(self, options: Open) -> list[Command]:
        return list(network.commands(options, self.proxy, in_headless_shell=self.in_headless_shell))

    def _mute(self, old: Open, new: Open) -> None:
        """Stop spooling the domains that are no longer asked for. Chrome goes on sending their events."""
        if old.domains != new.domains:
            muted = self._main.channel.muted_domains
            muted -= (new.spooled_domains() | _muted(old)) - _muted(new)
            muted |= (old.spooled_domains() - new.spooled_domains()) | _muted(new)


def _new(before: Iterable[Command | Script], after: Iterable[Command | Script]) -> list[Command | Script]:
    done = list(before)
    return [step for step in after if step not in done]


def _muted(options: Open) -> set[str]:
    return {"Fetch"} | (set() if options.domains is None else OWN_DOMAINS - set(options.domains))


def _fields(effect: Effect, old: Open, new: Open) -> str:
    changed = [each for each in OPTIONS if getattr(old, each.name) != getattr(new, each.name)]
    to_blame = [each for each in changed if each.option.effect is effect] or changed
    return " or ".join(f"`{each.wire_name}`" for each in to_blame)


def _watching(target: Target) -> Iterator[Command | Script]:
    """Yield what every target needs, whatever the options."""
    yield Command("Page.enable", {})
    yield Command("Page.setLifecycleEventsEnabled", {"enabled": True})
    yield Command(
        "Target.setAutoAttach", {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
    )
    if target.kind in FRAMES:
        yield Script("act/gate.js", None)
    if target.kind == "page":
        # Without the focus, a background tab of full Chromium paints a single frame.
        yield Command("Emulation.setFocusEmulationEnabled", {"enabled": True})
        yield Script("main_world/listeners.js", None)


def _send(target: Target, step: Command | Script) -> Call:
    method, params = _as_command(target, step)
    return target.channel.send(method, **params)


def _post(target: Target, steps: Iterable[Command | Script]) -> None:
    """Send steps without waiting. A worker refuses those that are meant for pages, which does no harm."""
    for step in steps:
        method, params = _as_command(target, step)
        target.channel.post(method, **params)


def _as_command(target: Target, step: Command | Script) -> Command:
    if isinstance(step, Command):
        return step
    source = standalone(step.name, "install", step.argument)
    if target.kind.endswith("worker"):
        return Command("Runtime.evaluate", {"expression": source})
    world = {} if step.name.startswith("main_world/") else {"worldName": WORLD}
    return Command(_ADD_SCRIPT, {"source": source, "runImmediately": True, **world})
