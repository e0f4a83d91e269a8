"""Handlers that prepare and drive a session's tab."""

import math
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus
from typing import Any

import msgspec
import trio

from ...page import logins
from ...page.actions import choices, history, pointer, text_entry
from ...page.actions.drag import drag
from ...page.actions.outcome import Done, with_outcome
from ...page.actions.scrolling import scroll
from ...page.actions.upload import upload
from ...page.network.local_files import path_of
from ...page.reading.evaluation import evaluate_expression
from ...page.reading.snapshot import snapshot
from ...page.tabs.tab import Tab
from ...page.tabs.targets import STEPPING_STONE
from ...page.waiting import navigation
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from ...wire.operations import actions
from ...wire.operations.opening import Open, take_login
from ...wire.operations.page import Eval, Navigate, SaveAuth, Snapshot
from ...wire.remedies import Remedy
from ...wire.urls import with_scheme
from .context import HANDLERS, Context, handles
from .served_files import take_files
from .side_effects import SideEffects

_SCHEMES_OF_THE_WEB = ("http:", "https:", "data:", "about:blank")


@handles(Open)
async def open_(context: Context, operation: Open) -> object:
    if operation.auth:
        operation.auth = str(context.core.configuration.captures_folder() / operation.auth)
    before = context.core.sessions.last_tab(context.session)
    if operation.archive or operation.routes:
        folder = context.core.configuration.captures_folder()
        await trio.to_thread.run_sync(take_files, operation, folder, before.group.targets if before else None)
    tab = await context.core.sessions.open(context.session, operation, context.caller)
    ids = {"session": context.session, "sessionId": tab.channel.id, "targetId": tab.target_id}
    return ids | _replacement(before)


@handles(Navigate)
async def navigate(context: Context, operation: Navigate) -> object:
    sessions = context.core.sessions
    before = sessions.last_tab(context.session)
    operation.url, login = take_login(with_scheme(operation.url))
    if login:
        await sessions.open(context.session, Open(http_auth=login, revive=False), context.caller)
    async with context.tab(replace_if_gone=True) as tab:
        if tab.options.public_only and not operation.url.lower().startswith(_SCHEMES_OF_THE_WEB):
            raise CapdError(
                "NAVIGATION_FAILED",
                f"could not load {excerpt(operation.url)}: the session may load only web pages",
                Remedy("publicOnly", "see {}"),
            )
        if (file := path_of(operation.url)) is not None:
            tab.group.targets.files.require(file, tab.options.allow_folders)
        if (replay := tab.group.targets.replay) and await replay.begin_page(operation.url):
            await sessions.open(context.session, Open(revive=False), context.caller)  # which sets the clock
        if tab.group.targets.has_lost_mouse and tab.opener is None:
            await navigation.navigate(tab, Navigate(url=STEPPING_STONE, wait_until="commit"))
            tab.group.targets.has_lost_mouse = False
        with context.explaining_failures(tab), tab.group.dialogs.logged() as dialogs:
            result = await navigation.navigate(tab, operation)
            if tab.options.proxy and result["httpStatus"] == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
                problem, remedy = "the proxy wants a password", Remedy("proxy", "check the login in {}")
                raise CapdError(
                    "NAVIGATION_FAILED", f"could not load {excerpt(result['url'])}: {problem}", remedy
                )
        return dialogs.added_to(result) | _replacement(before)


def _replacement(before: Tab | None) -> Json:
    return {"replaced": before.end_error.message} if before and before.end_error else {}


@handles(Eval)
async def eval_(context: Context, operation: Eval) -> object:
    async with context.tab() as tab:
        with tab.group.dialogs.logged() as dialogs:
            return dialogs.added_to(await evaluate_expression(tab, operation))


@handles(Snapshot)
async def take_snapshot(context: Context, operation: Snapshot) -> object:
    async with context.tab() as tab:
        return await snapshot(tab, operation)


_ACTIONS: dict[type[actions.Action], Callable[[Tab, Any], Awaitable[Done]]] = {
    actions.Click: pointer.click,
    actions.Hover: pointer.hover,
    actions.Drag: drag,
    actions.Fill: text_entry.fill,
    actions.Type: text_entry.type_text,
    actions.Press: text_entry.press,
    actions.Select: choices.select,
    actions.Check: choices.check,
    actions.Upload: upload,
    actions.Scroll: scroll,
    actions.Back: history.go_back,
    actions.Reload: history.reload,
}


async def act(context: Context, action: actions.Action) -> object:
    """The handler of every action."""
    async with context.turn():
        with context.explaining_failures(tab := await context.current_tab()):
            return await _act(context, tab, action)


async def _act(context: Context, tab: Tab, action: actions.Action) -> Json:
    if isinstance(action, actions.Upload):
        action.files = [str(context.core.configuration.captures_folder() / file) for file in action.paths]
        for file in action.files:
            tab.group.targets.files.require(file, tab.options.allow_folders)
    may_follow_links = not isinstance(action, actions.Hover | actions.Scroll)
    with SideEffects(tab, may_follow_links=may_follow_links).watched() as side_effects:
        result = await with_outcome(tab, action, partial(_ACTIONS[type(action)], tab, action))
        patience = math.inf if action.wait_ms is None else action.wait_ms / 1000
        with tab.group.tabs[0].alive():  # the action may have closed its own tab, if that was a popup
            return result | await side_effects.report(context.core.artifacts, patience)


HANDLERS.update(dict.fromkeys(_ACTIONS, act))


@handles(SaveAuth)
async def save_auth(context: Context, operation: SaveAuth) -> object:
    async with context.tab() as tab:
        with context.core.artifacts.creating(operation.path, "auth", ".json", secret=True) as artifact:
            state, unsaved = await logins.collect(await context.core.chrome.tabs(), tab)
            artifact.draft.write_bytes(msgspec.json.format(msgspec.json.encode(state)))
    result = {"path": str(artifact.path), "cookies": len(state.cookies), "origins": len(state.origins)}
    return result | ({"unsaved": unsaved} if unsaved else {})
