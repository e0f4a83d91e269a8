"""The popups and downloads that an action causes, for its result."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from ...browser.connection import Message
from ...capture.artifacts import Artifacts
from ...common.waiting import time_left
from ...page.inpage import main_world
from ...page.tabs.downloads import Download
from ...page.tabs.frames import frame_channels
from ...page.tabs.loading import Document
from ...page.tabs.popups import describe_tabs, wait_for_first_page
from ...page.tabs.tab import Tab
from ...wire import Json, limits

_ARRIVAL_SECONDS = 5
_RESERVE_SECONDS = 2  # of the timeout, for copying files and reading titles
_TOO_MANY_POPUPS = f"a new popup was closed, since a session has {limits.POPUPS} at most; close some first"


class SideEffects:
    """A page announces a popup or a download at once, but Chrome starts it a little later."""

    def __init__(self, tab: Tab, *, may_follow_links: bool) -> None:
        self._tab, self._group = tab, tab.group
        self._asked_before = tab.loading.next_document
        self._popups: list[Tab] = []
        self._announced_urls: list[str] = []
        self._downloads_begun = 0
        self._blocked_before = tab.group.blocked_popups
        self._download_links = [
            main_world.follows_download_link(channel, time_left() * 1000)
            for channel in (tab.channel, *frame_channels(tab))
            if may_follow_links
        ]

    @contextmanager
    def watched(self) -> Iterator["SideEffects"]:
        group = self._group
        with (
            group.listeners.listening(self._take),
            group.opened.listening(self._popups.append),
            group.downloads.listening(self._count_download),
        ):
            yield self

    async def report(self, artifacts: Artifacts, most_seconds: float) -> Json:
        """Return `opened` and `downloads`, if there are any. A late download goes to the next report."""
        group = self._group
        with trio.move_on_after(min(most_seconds, time_left() - min(_RESERVE_SECONDS, time_left() / 2))):
            with trio.move_on_after(_ARRIVAL_SECONDS):
                await group.changed.until(
                    lambda: len(self._popups) + self._blocked() >= len(self._announced_urls)
                )
                has_url = bool(self._announced_urls) and "about:blank" not in self._announced_urls
                for popup in self._popups:
                    await wait_for_first_page(popup, has_url=has_url)
                if await self._expects_download():
                    await group.changed.until(lambda: self._downloads_begun)
            for download in list(group.unreported_downloads):
                await download.ended.wait()
        for popup in filter(_turned_into_download, self._popups):
            popup.close()  # as a browser with windows does
        report = {"opened": await describe_tabs(self._popups) if self._popups else [], "downloads": []}
        for download in list(group.unreported_downloads):
            if download.ended.is_set() and download in group.unreported_downloads:
                group.unreported_downloads.remove(download)
            report["downloads"].append(await _kept(download, artifacts))
        blocked = {"blocked": _TOO_MANY_POPUPS} if self._blocked() else {}
        return {name: found for name, found in report.items() if found} | blocked

    def _blocked(self) -> int:
        return self._group.blocked_popups - self._blocked_before

    async def _expects_download(self) -> bool:
        """Tell whether a link with `download` was followed, or a navigation was answered with a file."""
        answers = [await call.result() for call in self._download_links if call.succeeded]
        asked = self._tab.loading.next_document
        return (
            any(answer["result"].get("value") is True for answer in answers)
            or (asked is not self._asked_before and _is_download(asked))
            or any(map(_turned_into_download, self._popups))
        )

    def _take(self, event: Message) -> None:
        if event.method in ("Page.windowOpen", "Page.frameRequestedNavigation"):
            params = event.decoded()
            if params.get("disposition", "newTab") in ("newTab", "newWindow"):
                self._announced_urls.append(params["url"] or "about:blank")

    def _count_download(self, _: Download) -> None:
        self._downloads_begun += 1


def _is_download(asked: Document) -> bool:
    is_file = asked.mime_type != "text/html" or "content-disposition" in asked.headers
    return is_file and asked.http_status == 200 and "ERR_ABORTED" in (asked.error or "")


def _turned_into_download(popup: Tab) -> bool:
    return not popup.loading.document.loader_id and _is_download(popup.loading.next_document)


async def _kept(download: Download, artifacts: Artifacts) -> Json:
    """Copy a download to a folder of its own among the captures, where it outlives the session."""
    described = {"path": None, "name": download.name, "bytes": download.size}
    if not download.ended.is_set():
        return described | {"error": "it is still arriving; the next action's result will have it"}
    if download.error:
        return described | {"error": download.error}
    if not download.file.exists():
        return described | {"error": "the browser is remote, or newer downloads have replaced the file"}
    path = artifacts.folder(None, "download") / download.name
    try:
        await trio.to_thread.run_sync(shutil.copyfile, download.file, path)
    except OSError as error:
        path.unlink(missing_ok=True)
        return described | {"error": f"cannot write {path}: {error.strerror}"}
    return described | {"path": str(path), "bytes": path.stat().st_size}
