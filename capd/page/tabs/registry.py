"""A running browser's tabs: making them, and giving each its popups, shared workers and downloads."""

import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import trio

from ...browser.connection import Channel, Connection, Message
from ...wire import Json, limits
from ...wire.devices import DEFAULT_SIZE
from ...wire.errors import CapdError
from ...wire.urls import Proxy
from .downloads import Downloads
from .permissions import Permissions, permissions_of
from .tab import Tab, TabGroup
from .targets import Target, Targets, naming_context

_NEW_TAB_SECONDS = 5


class Tabs:
    def __init__(self, connection: Connection, downloads: Path, *, borrowed: bool = False) -> None:
        self.connection = connection
        self.chrome_version = ""
        self.downloads: Downloads
        self._downloads_folder = downloads
        self._permissions = Permissions(connection.root)
        self._has_lasting_window = borrowed
        self._open: dict[str, Tab] = {}  # with the popups, by CDP session
        self._proxies: dict[str | None, Proxy | None] = {}  # of each context that capd made
        self._creating = Counter[str | None]()  # capd's own new tabs, by context
        self._crashed: set[str] = set()  # targets' ids
        self._watcher: Channel
        self._handlers: dict[str, Callable[[Json], object]] = {
            "Target.attachedToTarget": self._target_started,
            "Target.detachedFromTarget": self._target_left,
            "Target.targetCrashed": self._target_crashed,
            "Target.targetDestroyed": lambda params: self._crashed.discard(params["targetId"]),
            "Browser.downloadWillBegin": self._download_began,
            "Browser.downloadProgress": lambda params: self.downloads.progress(params),
        }

    async def start(self) -> None:
        root = self.connection.root
        root.listeners.add(self._take_detachment)
        version, attached = root.send("Browser.getVersion"), root.send("Target.attachToBrowserTarget")
        self.chrome_version = (await version.result())["product"]
        # On a channel of its own, so that a client's raw Target commands neither see nor undo it.
        self._watcher = self.connection.channel((await attached.result())["sessionId"], private=True)
        self._watcher.listeners.add(self._take)
        self.downloads = Downloads(self._watcher, self._downloads_folder)
        self.downloads.divert(None)
        self._watcher.post("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
        await self._watcher.call(
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=True,
            filter=[{"type": "page"}, {"type": "shared_worker"}],
        )

    async def new_context(self, proxy: Proxy | None = None) -> str:
        # Chrome skips a proxy for loopback unless it is told not to.
        through = {"proxyServer": proxy.server, "proxyBypassList": "<-loopback>"} if proxy else {}
        created = await self.connection.root.call(
            "Target.createBrowserContext", disposeOnDetach=True, **through
        )
        context_id: str = created["browserContextId"]
        self._proxies[context_id] = proxy
        self.downloads.divert(context_id)
        return context_id

    def drop_context(self, context_id: str) -> None:
        self._proxies.pop(context_id, None)
        self._permissions.forget(context_id)
        self.connection.root.post("Target.disposeBrowserContext", browserContextId=context_id)

    async def new_tab(self, session: str | None, context_id: str | None) -> Tab:
        """Make a blank tab, with no options applied yet. With no `session`, nothing of it is spooled."""
        root = self.connection.root
        context = naming_context(context_id)
        # A window each, since full Chromium shares one's size among its tabs and paints only the front one.
        self._creating[context_id] += 1
        try:
            if context_id is None:
                await self._keep_profile_open()
            window = {"newWindow": True, "width": DEFAULT_SIZE[0], "height": DEFAULT_SIZE[1]}
            created = await root.call("Target.createTarget", url="about:blank", **window, **context)
        finally:
            self._creating -= Counter([context_id])
        attached = await root.call("Target.attachToTarget", targetId=created["targetId"], flatten=True)
        channel = self.connection.channel(attached["sessionId"], session=session, private=session is None)
        target = Target(channel, created["targetId"], "page")
        targets = Targets(target, self.chrome_version, self._proxies.get(context_id))
        tab = self._open[attached["sessionId"]] = Tab(target, TabGroup(targets, context_id))
        if tab.target_id in self._crashed:
            tab.close("crashed")
        return tab

    def grant_permissions(self, context_id: str | None) -> None:
        """Bring a context into line with the options of its live sessions."""
        tabs = self._live_tabs(context_id)
        self._permissions.grant_only(context_id, {name for tab in tabs for name in permissions_of(tab)})

    def target_ids(self) -> list[str]:
        """List the tabs and their popups."""
        return [tab.target_id for tab in self._open.values()]

    def end_all(self, error: CapdError) -> None:
        for tab in self._open.values():
            tab.end(error)

    async def _keep_profile_open(self) -> None:
        """Full Chromium drops the profile's session cookies with its last window, so leave it a blank one."""
        if not self._has_lasting_window and not self.chrome_version.startswith("HeadlessChrome/"):
            self._has_lasting_window = True
            await self.connection.root.call(
                "Target.createTarget", url="about:blank", newWindow=True, windowState="minimized"
            )

    def _take(self, event: Message) -> None:
        if handler := self._handlers.get(event.method):
            handler(event.decoded())

    def _take_detachment(self, event: Message) -> None:
        if event.method == "Target.detachedFromTarget":
            self._take(event)

    def _target_started(self, attached: Json) -> None:
        info, session_id = attached["targetInfo"], attached["sessionId"]
        if info["type"] == "shared_worker":
            if owner := self._owner_of_shared_worker(info):
                owner.adopt(attached)
            else:  # it stays attached, since a worker that is detached this early never starts
                self.connection.channel(session_id, private=True).post("Runtime.runIfWaitingForDebugger")
        elif opener := self._opener_of(info):
            self._popup_started(opener, attached)
        else:
            self.connection.post("Runtime.runIfWaitingForDebugger", {}, session_id)
            self._watcher.post("Target.detachFromTarget", sessionId=session_id)

    def _opener_of(self, info: Json) -> Tab | None:
        if "openerId" in info:
            return next((tab for tab in self._open.values() if tab.target_id == info["openerId"]), None)
        if not self._creating[self._context_of(info)]:
            for tab in self._live_tabs(self._context_of(info)):
                if trio.current_time() < tab.asked_for_tab_at + _NEW_TAB_SECONDS:
                    tab.asked_for_tab_at = -math.inf
                    return tab
        return None

    def _context_of(self, info: Json) -> str | None:
        return info["browserContextId"] if info["browserContextId"] in self._proxies else None

    def _live_tabs(self, context_id: str | None) -> list[Tab]:
        return [
            tab for tab in self._open.values() if tab.group.context_id == context_id and not tab.end_error
        ]

    def _popup_started(self, opener: Tab, attached: Json) -> None:
        group, target = opener.group, opener.attached_target(attached)
        if group.tabs[0].end_error or len(group.popups) >= limits.POPUPS:
            target.channel.post("Runtime.runIfWaitingForDebugger")  # or its opener would wait for ever
            self.connection.root.post("Target.closeTarget", targetId=target.target_id)
            group.blocked_popups += 1
            group.changed.fire()
            return
        popup = self._open[attached["sessionId"]] = Tab(
            target, group, group.tabs[0] if opener.end_error else opener
        )
        group.opened.notify(popup)
        group.targets.add(target)
        group.changed.fire()

    def _owner_of_shared_worker(self, info: Json) -> Tab | None:
        """Chrome does not say who started it, so among the tabs of its context, prefer one of its origin."""
        url = info["url"].removeprefix("blob:")
        return max(
            self._live_tabs(self._context_of(info)),
            key=lambda tab: any(url.startswith(f"{origin}/") for origin in tab.loading.origins),
            default=None,
        )

    def _target_crashed(self, params: Json) -> None:
        """A tab can crash before we have attached. Its own session is never told, and never answers."""
        self._crashed.add(params["targetId"])
        for tab in self._open.values():
            if tab.target_id == params["targetId"] and tab.end_error is None:
                tab.close("crashed")

    def _target_left(self, params: Json) -> None:
        if closed := self._open.pop(params["sessionId"], None):
            closed.close()
            if closed.opener:
                closed.group.targets.keep_bodies_again()
            elif closed.group.context_id is None:
                self.grant_permissions(None)
        for tab in self._open.values():
            tab.forget(params["sessionId"])

    def _download_began(self, params: Json) -> None:
        tab = next((tab for tab in self._open.values() if params["frameId"] in tab.frame_ids), None)
        download = self.downloads.begin(params, tab.group.context_id if tab else None)
        if tab and tab.options.downloads == "deny":
            self.downloads.cancel(download, "`downloads` is `deny` in this session")
        if tab:
            tab.group.downloads.notify(download)
            tab.group.changed.fire()
