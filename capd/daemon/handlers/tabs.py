"""Handlers for a session's tab and its popups."""

import trio

from ...common.waiting import time_left
from ...page.tabs.popups import describe_tabs, find_tab, wait_for_first_page
from ...wire.errors import CapdError, fresh
from ...wire.operations.tabs import CloseTab, ListTabs, SelectTab
from .context import Context, handles


@handles(ListTabs)
async def list_tabs(context: Context, _: ListTabs) -> object:
    group = (await context.current_tab()).group
    return {"tabs": await describe_tabs(list(group.tabs))}


@handles(SelectTab)
async def select_tab(context: Context, operation: SelectTab) -> object:
    group = (await context.current_tab()).group
    tab = find_tab(group, operation.tab)
    with tab.alive():
        with trio.move_on_after(time_left() / 2):
            await wait_for_first_page(tab)
        group.select(tab)
        tab.channel.post("Page.bringToFront")  # full Chromium paints only the front tab of a window
        described = await describe_tabs([tab])
        if tab.end_error:
            raise fresh(tab.end_error)
        return described[0]


@handles(CloseTab)
async def close_tab(context: Context, operation: CloseTab) -> object:
    group = (await context.current_tab()).group
    tab = find_tab(group, operation.tab or group.current.number)
    if tab.opener is None:
        raise CapdError("BAD_REQUEST", f"tab {tab.number} is the session's own; `session.close` closes that")
    tab.close()
    return {"tabs": await describe_tabs(list(group.tabs))}
