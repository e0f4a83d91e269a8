"""Finding a session's tabs by number, waiting for a new one's page, and describing them."""

from contextlib import suppress

import trio

from ...common.waiting import time_left
from ...wire import Json
from ...wire.errors import CapdError
from ..inpage import read
from .tab import Tab, TabGroup

_TITLE_SECONDS = 1
_TEXT_CHARACTERS = 2_000


def find_tab(group: TabGroup, number: int) -> Tab:
    for tab in group.tabs:
        if tab.number == number:
            return tab
    numbers = ", ".join(str(tab.number) for tab in group.tabs)
    raise CapdError("NOT_FOUND", f"there is no tab {number}; the session's open tabs are {numbers}")


async def wait_for_first_page(popup: Tab, *, has_url: bool = False) -> None:
    """Wait until a popup shows more than the blank page that it starts with, if more is coming."""
    loading = popup.loading

    def has_arrived() -> bool:
        asked = loading.next_document
        if loading.document.loader_id:
            return loading.has_reached("domcontentloaded")
        return bool(asked.error) or not (has_url or asked.loader_id)

    if popup.end_error is None:
        with popup.ended.interrupting():
            if has_url and not loading.document.loader_id:
                await _catch_up(popup)
            await loading.changed.until(has_arrived)


async def _catch_up(popup: Tab) -> None:
    """Full Chromium does not hold a middle click's tab for us, so its page may have come unheard."""
    with suppress(CapdError):
        frame = (await popup.channel.call("Page.getFrameTree"))["frameTree"]["frame"]
        if frame["url"] not in ("", ":", "about:blank") and not popup.loading.document.loader_id:
            popup.loading.take_commit({"frame": frame})
            await popup.channel.call("Page.setLifecycleEventsEnabled", enabled=True)  # it tells them again


async def describe_tabs(tabs: list[Tab]) -> list[Json]:
    titles: dict[Tab, str] = {}

    async def ask_title(tab: Tab) -> None:
        with suppress(CapdError):
            titles[tab] = (await read.url_and_title(tab.channel))[1][:_TEXT_CHARACTERS]

    with trio.move_on_after(min(_TITLE_SECONDS, time_left() / 2)):  # a busy page goes without
        async with trio.open_nursery() as nursery:
            for tab in tabs:
                nursery.start_soon(ask_title, tab)
    return [
        {
            "tab": tab.number,
            "url": _url(tab),
            "title": titles.get(tab, ""),
            "current": tab is tab.group.current,
        }
        for tab in tabs
        if tab.end_error is None
    ]


def _url(tab: Tab) -> str:
    """Return where a tab is, or where a new one is going."""
    shown, coming = tab.loading.document, tab.loading.next_document
    return (shown if shown.loader_id or coming.error else coming).url[:_TEXT_CHARACTERS]
