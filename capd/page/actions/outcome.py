"""What follows an action: the dialogs that it opens, and the page that it leads to."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import NamedTuple

import trio

from ...common.waiting import time_left
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.notes import Note
from ...wire.operations.actions import Action, Back, Reload
from ...wire.remedies import MORE_TIME, Remedy
from ..tabs.loading import Document
from ..tabs.tab import Tab
from ..waiting import settling
from ..waiting.navigation import arrive, require_loaded
from .input import unless_it_navigates

_TITLE_SECONDS = 2


class ReadBack(NamedTuple):
    """An action's proof, which must wait for the page's answer."""

    confirm: Callable[[], Awaitable[Json | None]]  # raises ACTION_FAILED, or adds to the result
    held: ExitStack  # what that needs in the page


Done = Json | ReadBack | None


async def with_outcome(tab: Tab, action: Action, perform: Callable[[], Awaitable[Done]]) -> Json:
    """Perform an action, wait as it asks, and add to its result what came of it."""
    inputs_before = tab.inputs_given
    documents = {each: each.loading.document for each in tab.group.tabs}
    result: Json = {}
    events: set[str] = set()
    with (
        tab.listeners.listening(lambda event: events.add(event.method)),
        tab.group.dialogs.logged(action.dialog, action.prompt_text) as dialogs,
    ):
        try:
            with tab.alive(), ExitStack() as held:
                done = await _in_time(tab, action, perform)
                if isinstance(done, ReadBack):
                    held.enter_context(done.held)
                else:
                    result = done or {}
                if not dialogs.left_one_open:
                    with tab.dialog_left_open.interrupting():
                        result |= await _page_after(tab, action, documents[tab])
                        if isinstance(done, ReadBack) and tab.loading.document is documents[tab]:
                            with unless_it_navigates(tab):
                                result |= await done.confirm() or {}
        except CapdError:
            has_closed = tab.opener and tab.end_error and "Inspector.targetCrashed" not in events
            if not (has_closed and tab.inputs_given > inputs_before):
                raise
            # A popup that closes when its form is sent has done its work, and the rest happens in its opener.
            with (opener := tab.group.current).alive(), opener.dialog_left_open.interrupting():
                result["closed"] = tab.number
                result |= await _page_after(opener, action, documents.get(opener, Document()))
    return dialogs.added_to(result)


async def _in_time(tab: Tab, action: Action, perform: Callable[[], Awaitable[Done]]) -> Done:
    """Perform the action within `timeoutMs`, which leaves `waitMs` for what follows."""
    with trio.move_on_after(action.timeout_ms / 1000):
        if action.wait_until == "settled":
            if isinstance(action, Back | Reload):
                settling.prepare(tab)  # they ask nothing of the page, which may be busy
            else:
                await settling.watch(tab)
        return await perform()
    problem = f"`{action.kind()}` did not finish within {action.timeout_ms:g} ms"
    raise CapdError("TIMEOUT", problem, MORE_TIME)


async def _page_after(tab: Tab, action: Action, before: Document) -> Json:
    """Wait as the action asks, and then describe the page. `before` is the document that it began on."""
    loading = tab.loading
    if action.wait_ms is None and action.wait_until != "settled":
        return await arrive(tab, action.wait_until)
    seconds = time_left() / 2 if action.wait_ms is None else action.wait_ms / 1000
    if action.wait_until == "settled":
        notes = await settling.settle(tab, seconds)
    else:
        with trio.move_on_after(seconds):
            return await arrive(tab, action.wait_until)
        notes = [
            Note(
                "UNSETTLED",
                f"the page had not reached `{action.wait_until}`",
                (Remedy("waitMs", "raise {}"),),
            )
        ]
    page: Json = {"url": loading.document.url, "title": "", "notes": []}
    if loading.document is not before:
        require_loaded(loading.document)
    if not loading.leaving and not loading.document.error:
        with trio.move_on_after(min(_TITLE_SECONDS, time_left() / 2)):  # a busy page goes without
            page = await arrive(tab, "commit")
    if loading.document is before and not isinstance(action, Back | Reload):
        page.pop("httpStatus", None)  # it is no answer to this action
    return page | ({"partial": True, "notes": notes + page["notes"]} if notes else {})
