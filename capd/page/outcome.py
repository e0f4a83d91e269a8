"""What follows an action: the dialogs that it opens, and the page that it leads to."""

from collections.abc import Awaitable, Callable

import trio

from ..browser.connection import Message
from ..common.waiting import time_left
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.notes import Note
from ..wire.operations.actions import Action, Back, Reload
from . import settling
from .javascript import evaluate, tolerating_navigation
from .loading import Document
from .navigation import arrive, require_loaded
from .tab import Tab

_NAVIGATION_SECONDS = 5
_TITLE_SECONDS = 2
_MOST_DIALOGS = 20
_MESSAGE_CHARACTERS = 1_000


async def with_outcome(tab: Tab, action: Action, perform: Callable[[], Awaitable[Json | None]]) -> Json:
    """Perform an action, wait as it asks, and add to its result what came of it."""
    dialogs: list[Json] = []
    answer = tab.options.dialogs or "accept"

    def note_dialog(event: Message) -> None:
        if event.method == "Page.javascriptDialogOpening" and len(dialogs) < _MOST_DIALOGS:
            dialog = event.decoded()
            dialogs.append(
                {"type": dialog["type"], "message": dialog["message"][:_MESSAGE_CHARACTERS], "answer": answer}
            )

    before = tab.loading.document
    with tab.listeners.listening(note_dialog):
        with trio.move_on_after(action.timeout_ms / 1000) as performing:
            if action.wait_until == "settled":
                await _watch(tab, action)
            result = await perform() or {}
        if performing.cancelled_caught:
            problem = f"`{action.kind()}` did not finish within {action.timeout_ms:g} ms"
            raise CapdError("TIMEOUT", f"{problem}; raise `timeoutMs`")
        if not dialogs or answer != "leave":
            with tab.dialog_left_open.interrupting():
                result |= await page_after(tab, action, before)
    return result | ({"dialogs": dialogs} if dialogs else {})


async def page_after(tab: Tab, action: Action, before: Document) -> Json:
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


async def _watch(tab: Tab, action: Action) -> None:
    if isinstance(action, Back | Reload):
        settling.prepare(tab)  # they ask nothing of the page, which may be busy
    else:
        await settling.watch(tab)


async def _let_a_navigation_arrive(tab: Tab) -> None:
    with trio.move_on_after(min(_NAVIGATION_SECONDS, time_left() / 2)):
        before = tab.loading.document
        with tolerating_navigation():
            await evaluate(tab.channel, "0")  # the round trip brings the news of one
        if tab.loading.leaving or tab.loading.document is not before:
            await tab.loading.changed.until(lambda: tab.loading.has_reached("domcontentloaded"))
