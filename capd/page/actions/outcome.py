"""What follows an action: the dialogs that it opens, and the page that it leads to."""

from collections.abc import Awaitable, Callable

import trio

from ...browser.connection import Message
from ...common.waiting import time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.notes import Note
from ...wire.operations.actions import Action, Back, Reload
from .. import settling
from ..inpage import read
from ..javascript import tolerating_navigation
from ..loading import Document
from ..navigation import arrive, require_loaded
from ..tab import Tab

_NAVIGATION_SECONDS = 5
_TITLE_SECONDS = 2
_MOST_DIALOGS = 20
_MESSAGE_CHARACTERS = 1_000


async def with_outcome(tab: Tab, action: Action, perform: Callable[[], Awaitable[Json | None]]) -> Json:
    """Perform an action, wait as it asks, and add to its result what came of it."""
    watcher, inputs_before = _Watcher(tab), tab.inputs_given
    documents = {each: each.loading.document for each in tab.group.tabs}
    result: Json = {}
    with tab.group.listeners.listening(watcher.take):
        try:
            with tab.alive():
                result = await _in_time(tab, action, perform) or {}
                if not watcher.left_a_dialog_open:
                    with tab.dialog_left_open.interrupting():
                        result |= await _page_after(tab, action, documents[tab])
        except CapdError:
            if not (tab.opener and tab.end_error and tab.inputs_given > inputs_before) or watcher.saw_a_crash:
                raise
            # A popup that closes when its form is sent has done its work, and the rest happens in its opener.
            with (opener := tab.group.current).alive(), opener.dialog_left_open.interrupting():
                result["closed"] = tab.number
                result |= await _page_after(opener, action, documents.get(opener, Document()))
    return result | ({"dialogs": watcher.dialogs} if watcher.dialogs else {})


class _Watcher:
    def __init__(self, tab: Tab) -> None:
        self.dialogs: list[Json] = []
        self.saw_a_crash = False
        self._answer = tab.options.dialogs or "accept"

    @property
    def left_a_dialog_open(self) -> bool:
        return bool(self.dialogs) and self._answer == "leave"

    def take(self, event: Message) -> None:
        self.saw_a_crash |= event.method == "Inspector.targetCrashed"
        if event.method == "Page.javascriptDialogOpening" and len(self.dialogs) < _MOST_DIALOGS:
            dialog = event.decoded()
            message = dialog["message"][:_MESSAGE_CHARACTERS]
            self.dialogs.append({"type": dialog["type"], "message": message, "answer": self._answer})


async def _in_time(tab: Tab, action: Action, perform: Callable[[], Awaitable[Json | None]]) -> Json | None:
    """Perform the action within `timeoutMs`, which leaves `waitMs` for what follows."""
    with trio.move_on_after(action.timeout_ms / 1000):
        if action.wait_until == "settled":
            if isinstance(action, Back | Reload):
                settling.prepare(tab)  # they ask nothing of the page, which may be busy
            else:
                await settling.watch(tab)
        return await perform()
    problem = f"`{action.kind()}` did not finish within {action.timeout_ms:g} ms"
    raise CapdError("TIMEOUT", f"{problem}; raise `timeoutMs`")


async def _page_after(tab: Tab, action: Action, before: Document) -> Json:
    """Wait as the action asks, and then describe the page. `before` is the document that it began on."""
    loading = tab.loading
    if action.wait_until is None:
        await _let_a_navigation_arrive(tab)
        return {}
    if action.wait_ms is None and action.wait_until != "settled":
        return await arrive(tab, action.wait_until)
    seconds = time_left() / 2 if action.wait_ms is None else action.wait_ms / 1000
    if action.wait_until == "settled":
        notes = await settling.settle(tab, seconds)
    else:
        with trio.move_on_after(seconds):
            return await arrive(tab, action.wait_until)
        notes = [Note("UNSETTLED", f"the page had not reached `{action.wait_until}`; raise `waitMs`")]
    page: Json = {"url": loading.document.url, "title": "", "notes": []}
    if loading.document is not before:
        require_loaded(loading.document)
    if not loading.leaving and not loading.document.error:
        with trio.move_on_after(min(_TITLE_SECONDS, time_left() / 2)):  # a busy page goes without
            page = await arrive(tab, "commit")
    if loading.document is before and not isinstance(action, Back | Reload):
        page.pop("httpStatus", None)  # it is no answer to this action
    return page | ({"partial": True, "notes": notes + page["notes"]} if notes else {})


async def _let_a_navigation_arrive(tab: Tab) -> None:
    with trio.move_on_after(min(_NAVIGATION_SECONDS, time_left() / 2)):
        before = tab.loading.document
        with tolerating_navigation():
            await read.ping(tab.channel)  # the round trip brings the news of one
        if tab.loading.leaving or tab.loading.document is not before:
            await tab.loading.changed.until(lambda: tab.loading.has_reached("domcontentloaded"))
