"""A running browser's tabs: making them, and giving each the popups that it opens."""

from pathlib import Path

from ..browser.connection import Channel, Connection, Message
from ..wire import Json
from ..wire.errors import CapdError
from .tab import Tab


class Tabs:
    def __init__(self, connection: Connection, downloads: Path) -> None:
        self.connection = connection
        self.chrome_version = ""
        self._downloads = downloads
        self._open: dict[str, Tab] = {}
        self._crashed: set[str] = set()  # targets' ids
        self._watcher: Channel

    async def start(self) -> None:
        root = self.connection.root
        root.listeners.add(self._notice_closing)
        self._divert_downloads()
        version, attached = root.send("Browser.getVersion"), root.send("Target.attachToBrowserTarget")
        self.chrome_version = (await version.result())["product"]
        # On a channel of its own, so that a client's raw Target commands neither see nor undo it.
        self._watcher = self.connection.channel((await attached.result())["sessionId"], private=True)
        self._watcher.listeners.add(self._notice_new_target, self._notice_closing, self._notice_crash)
        self._watcher.post("Target.setDiscoverTargets", discover=True, filter=[{"type": "page"}])
        await self._watcher.call(
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=True,
            filter=[{"type": "page"}, {"type": "shared_worker"}],
        )

    async def new_context(self) -> str:
        created = await self.connection.root.call("Target.createBrowserContext", disposeOnDetach=True)
        context_id: str = created["browserContextId"]
        self._divert_downloads(browserContextId=context_id)
        return context_id

    async def new_tab(self, session: str | None, context_id: str | None) -> Tab:
        """With no `session`, the tab is capd's own, and nothing of it is spooled."""
        root = self.connection.root
        context = {"browserContextId": context_id} if context_id else {}
        # A window each, since full Chromium shares one's size among its tabs and paints only the front one.
        created = await root.call("Target.createTarget", url="about:blank", newWindow=True, **context)
        attached = await root.call("Target.attachToTarget", targetId=created["targetId"], flatten=True)
        channel = self.connection.channel(attached["sessionId"], session=session, private=session is None)
        tab = Tab(channel, created["targetId"], context_id, self.chrome_version)
        self._open[attached["sessionId"]] = tab
        if tab.target_id in self._crashed:
            tab.close("crashed")
        return tab

    def target_ids(self) -> list[str]:
        """Of the tabs and their popups."""
        tabs = self._open.values()
        popups = [child.target_id for tab in tabs for child in tab.children.values() if child.kind == "page"]
        return [*popups, *(tab.target_id for tab in tabs)]

    def end_all(self, fate: CapdError) -> None:
        for tab in self._open.values():
            tab.end(fate)

    def _divert_downloads(self, **context: str) -> None:
        """Or a page could fill the user's Downloads folder."""
        self.connection.root.post(
            "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self._downloads), **context
        )

    def _notice_new_target(self, event: Message) -> None:
        if event.method != "Target.attachedToTarget":
            return
        attached = event.decoded()
        if tab := self._owner(attached["targetInfo"]):
            tab.adopt(attached, in_popup=True)
        else:
            self.connection.post("Runtime.runIfWaitingForDebugger", {}, attached["sessionId"])
            self._watcher.post("Target.detachFromTarget", sessionId=attached["sessionId"])

    def _owner(self, target: Json) -> Tab | None:
        if target["type"] == "shared_worker":
            return next((t for t in self._open.values() if t.context_id == target["browserContextId"]), None)
        if opener := target.get("openerId"):
            for tab in self._open.values():
                if opener == tab.target_id or any(opener == c.target_id for c in tab.children.values()):
                    return tab
        return None

    def _notice_crash(self, event: Message) -> None:
        """A tab can crash before we have attached. Its own session is never told, and never answers."""
        if event.method == "Target.targetDestroyed":
            self._crashed.discard(event.decoded()["targetId"])
        elif event.method == "Target.targetCrashed":
            self._crashed.add(target_id := event.decoded()["targetId"])
            for tab in self._open.values():
                if tab.target_id == target_id and tab.end_error is None:
                    tab.close("crashed")

    def _notice_closing(self, event: Message) -> None:
        if event.method != "Target.detachedFromTarget":
            return
        session_id = event.decoded()["sessionId"]
        if closed := self._open.pop(session_id, None):
            closed.close()
        for tab in self._open.values():
            tab.children.pop(session_id, None)
