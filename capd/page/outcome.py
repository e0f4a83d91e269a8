"""What follows an action: the dialogs that it opens, and the page that it leads to."""

from collections.abc import Awaitable, Callable

import trio

from ..browser.connection import Message
from ..common.waiting import time_left
from ..wire import Json
from ..wire.operations.actions import Action
from .javascript import evaluate, tolerating_navigation
from .tab import Tab

_NAVIGATION_SECONDS = 5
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

    with tab.listeners.listening(note_dialog):
        result = await perform() or {}
        if not dialogs or answer != "leave":
            with tab.dialog_left_open.interrupting():
                await _let_a_navigation_arrive(tab)
                if action.wait_until:
                    await tab.loading.changed.until(lambda: tab.loading.has_reached("load"))
                    result |= {
                        "url": tab.loading.document.url,
                        "title": await evaluate(tab.channel, "document.title"),
                    }
    return result | ({"dialogs": dialogs} if dialogs else {})


async def _let_a_navigation_arrive(tab: Tab) -> None:
    with trio.move_on_after(min(_NAVIGATION_SECONDS, time_left() / 2)):
        before = tab.loading.document
        with tolerating_navigation():
            await evaluate(tab.channel, "0")  # the round trip brings the news of one
        if tab.loading.leaving or tab.loading.document is not before:
            await tab.loading.changed.until(lambda: tab.loading.has_reached("domcontentloaded"))
