"""Making a session's tab, so that neither a failure nor a timeout leaves anything behind."""

from collections.abc import Iterator
from contextlib import contextmanager

import trio

from ...common.waiting import time_left
from ...page import logins
from ...page.tabs.registry import Tabs
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from ...wire.operations.opening import Open
from .contexts import BrowserContext

_CREATION_SECONDS = 20
_CREATION_OVERTIME = 5  # past the operation's timeout, and well within its client's margin


@contextmanager
def creating(what: str) -> Iterator[None]:
    """Shield the making of a context or a tab, since one whose id never reached us could not be closed."""
    seconds = min(_CREATION_SECONDS, time_left() + _CREATION_OVERTIME)
    with trio.move_on_after(seconds, shield=True) as creation:
        yield
    if creation.cancelled_caught:
        raise CapdError("TIMEOUT", f"Chrome made no {what} within {seconds:.0f} s")


async def prepared_tab(
    tabs: Tabs,
    name: str | None,
    context: BrowserContext | None,
    options: Open,
    auth: logins.StorageState | None,
) -> Tab:
    """Make a tab with its options and logins."""

    async def attempt() -> Tab:
        with creating("tab"):
            tab = await tabs.new_tab(name, context.id if context else None)
        tab.group.targets.replay = context.replay if context else None
        try:
            with tab.alive():
                await tab.group.targets.apply(options)
                if auth:
                    await logins.restore(tabs, tab, auth)
        except BaseException:
            tab.close()
            raise
        return tab

    try:
        return await attempt()
    except CapdError as error:
        if error.code != "TARGET_GONE":
            raise
    return await attempt()  # Chrome may give a new tab a spare renderer that has just died


async def rehearse(tabs: Tabs, auth: logins.StorageState) -> None:
    """Try logins in a context that is thrown away, so that a bad one leaves none of the others behind."""
    with creating("context"):
        context = BrowserContext(tabs, await tabs.new_context(), None)
    try:
        (await prepared_tab(tabs, None, context, Open(domains=[]), auth)).close()
    finally:
        context.dispose()
