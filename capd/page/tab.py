"""One tab, with its out-of-process frames, workers and popups."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

import trio

from ..browser.connection import Channel, Message
from ..common.listeners import Listeners
from ..common.waiting import Signal
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.operations.page import Open, Viewport
from . import preparation
from .javascript import evaluate, invocation, script
from .loading import Loading

_ANSWER_SECONDS = 1
_ATTACH_SECONDS = 20
_INVALID_SELECTORS = (
    "selectors => selectors.filter(s => !CSS.supports(`selector(:is(${s}))`) || /[{}]/.test(s))"
)


class Child(NamedTuple):
    channel: Channel
    target_id: str
    kind: str
    in_popup: bool


class Tab:
    def __init__(self, channel: Channel, target_id: str, context_id: str | None, chrome_version: str) -> None:
        self.channel = channel
        self.target_id = target_id
        self.context_id = context_id
        self.options = Open()
        self.loading = Loading(target_id)  # a tab's id is also its main frame's
        self.children: dict[str, Child] = {}
        self.end_error: CapdError | None = None
        self.ended = Signal()
        self.dialog_left_open = Signal()
        self.camera = trio.Lock()  # a capture changes the page for a moment, so captures take turns
        self.mouse = (0.0, 0.0)
        self.pointer_shown = False  # while a video draws it, the mouse glides
        self.timed_out = False
        self._chrome_version = chrome_version
        self._hiding_script: str | None = None
        self.listeners = Listeners[Message]()  # of the tab and of all its children, spooled or not
        channel.frame_id = target_id
        channel.listeners.add(self.loading.take, self._take)

    @property
    def viewport(self) -> Viewport | None:
        return preparation.viewport_of(self.options)

    @contextmanager
    def alive(self) -> Iterator[None]:
        """Fail the block as soon as the tab or Chrome dies."""
        if self.end_error is None:
            with self.ended.interrupting():
                try:
                    yield
                except (trio.Cancelled, CapdError) as error:
                    self.timed_out = not isinstance(error, CapdError) or error.code == "TIMEOUT"
                    raise
                self.timed_out = False
                return
        assert self.end_error is not None
        raise CapdError(self.end_error.code, self.end_error.message)

    async def side_channel(self) -> Channel:
        """A CDP session of one's own on this tab. Nothing of it is spooled. End it with `detach`."""
        connection = self.channel.connection
        # Shielded, since a session whose id never reached us could not be detached.
        with trio.move_on_after(_ATTACH_SECONDS, shield=True) as attaching:
            attached = await connection.root.call(
                "Target.attachToTarget", targetId=self.target_id, flatten=True
            )
        if attaching.cancelled_caught:
            raise CapdError("TIMEOUT", f"Chrome did not attach to the tab within {_ATTACH_SECONDS} s")
        return connection.channel(attached["sessionId"], session=self.channel.session, private=True)

    def detach(self, side_channel: Channel) -> None:
        self.channel.connection.root.post("Target.detachFromTarget", sessionId=side_channel.id)

    async def prepare(self, options: Open, *, first: bool = False) -> None:
        """Apply options, which must be the whole of them and not just the changed ones."""
        if options.hide and (
            invalid := await evaluate(self.channel, invocation(_INVALID_SELECTORS, options.hide))
        ):
            raise CapdError("BAD_REQUEST", f"`hide`: {invalid[0]!r} is not a valid CSS selector")
        previous = self.options
        if first or options.domains != previous.domains:
            self.channel.muted_domains.clear()
            self.channel.muted_domains.update(preparation.muted_domains(options))
        if first:
            self.channel.post(
                "Page.addScriptToEvaluateOnNewDocument",
                source=invocation(script("steady")),
                runImmediately=True,
            )
        else:
            for domain in preparation.spooled_domains(previous) - preparation.spooled_domains(options):
                self.channel.muted_domains.add(domain)
        for call in [
            self.channel.send(method, **params) for method, params in self._commands(options, "page")
        ]:
            await call.raw()
        self.options = options
        for child in self.children.values():
            self._prepare_child(child)
        if options.hide is not None:
            if self._hiding_script:
                self.channel.post("Page.removeScriptToEvaluateOnNewDocument", identifier=self._hiding_script)
            added = await self.channel.call(
                "Page.addScriptToEvaluateOnNewDocument", **preparation.hiding(options)
            )
            self._hiding_script = added["identifier"]

    async def is_stuck(self) -> bool:
        """Whether an operation timed out because the page's main thread never comes back."""
        if self.timed_out:
            if self.loading.leaving:
                self.channel.post("Page.stopLoading")  # a pending navigation would hold the answer back
            with trio.move_on_after(_ANSWER_SECONDS):
                await self.channel.call("Runtime.evaluate", expression="0")
                self.timed_out = False
        return self.timed_out

    def adopt(self, attached: Json, *, in_popup: bool) -> None:
        """Take in a target that has just started, and is waiting for leave to run."""
        target = attached["targetInfo"]
        channel = self.channel.connection.channel(attached["sessionId"], session=self.channel.session)
        channel.frame_id, channel.muted_domains = target["targetId"], self.channel.muted_domains
        channel.listeners.add(*([self._take] if in_popup else [self.loading.take, self._take]))
        child = self.children[attached["sessionId"]] = Child(
            channel, target["targetId"], target["type"], in_popup
        )
        self._prepare_child(child)
        channel.post("Runtime.runIfWaitingForDebugger")

    def end(self, fate: CapdError) -> None:
        if self.end_error is None:
            self.end_error = fate
            self.ended.fire()

    def close(self, why: str = "was closed") -> None:
        self.end(CapdError("TARGET_GONE", f"the tab {why}"))
        popups = [child.target_id for child in self.children.values() if child.kind == "page"]
        for target_id in (*popups, self.target_id):
            self.channel.connection.root.post("Target.closeTarget", targetId=target_id)

    def _commands(self, options: Open, kind: str) -> preparation.Commands:
        yield from chain(preparation.watching(options), preparation.requesting(options, self._chrome_version))
        if kind == "page":
            yield from preparation.emulating(options)

    def _prepare_child(self, child: Child) -> None:
        # A worker refuses what is meant for pages, which does no harm.
        for method, params in self._commands(self.options, child.kind):
            child.channel.post(method, **params)
        if self.options.hide is not None:
            child.channel.post("Page.addScriptToEvaluateOnNewDocument", **preparation.hiding(self.options))

    def _take(self, event: Message) -> None:
        self.listeners.notify(event)
        if event.method in _HANDLERS:
            _HANDLERS[event.method](self, self.channel.connection.channels[event.session_id], event.decoded())

    def _child_attached(self, parent: Channel, params: Json) -> None:
        child = self.children.get(parent.id or "")
        self.adopt(params, in_popup=child is not None and child.in_popup)

    def _child_detached(self, _parent: Channel, params: Json) -> None:
        self.children.pop(params["sessionId"], None)

    def _crashed(self, channel: Channel, _params: Json) -> None:
        if channel is self.channel:
            self.close("crashed")

    def _dialog_opened(self, channel: Channel, params: Json) -> None:
        if self.options.dialogs == "leave":
            self.dialog_left_open.fire()
        else:
            accept = self.options.dialogs != "dismiss"
            channel.post(
                "Page.handleJavaScriptDialog", accept=accept, promptText=params.get("defaultPrompt", "")
            )

    def _request_paused(self, channel: Channel, params: Json) -> None:
        if preparation.is_blocked(self.options, params["request"]["url"]):
            channel.post("Fetch.failRequest", requestId=params["requestId"], errorReason="BlockedByClient")


_HANDLERS = {
    "Target.attachedToTarget": Tab._child_attached,
    "Target.detachedFromTarget": Tab._child_detached,
    "Inspector.targetCrashed": Tab._crashed,
    "Page.javascriptDialogOpening": Tab._dialog_opened,
    "Fetch.requestPaused": Tab._request_paused,
}
