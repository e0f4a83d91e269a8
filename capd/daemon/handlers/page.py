"""Handlers that prepare and drive a session's tab."""

import msgspec

from ...page import input as inputs
from ...page import logins, navigation
from ...page.evaluation import evaluate_expression
from ...page.snapshot import snapshot
from ...wire.operations.page import Click, Eval, Navigate, Open, Press, SaveAuth, Scroll, Snapshot, Type
from .context import Context, handles


@handles(Open)
async def open_(context: Context, operation: Open) -> object:
    if operation.auth:
        operation.auth = str(context.core.configuration.captures_folder() / operation.auth)
    tab = await context.core.sessions.open(context.session, operation, context.caller)
    return {"session": context.session, "sessionId": tab.channel.id, "targetId": tab.target_id}


@handles(Navigate)
async def navigate(context: Context, operation: Navigate) -> object:
    async with context.tab(replace_if_gone=True) as tab:
        return await navigation.navigate(tab, operation)


@handles(Eval)
async def eval_(context: Context, operation: Eval) -> object:
    async with context.tab() as tab:
        return await evaluate_expression(tab, operation)


@handles(Snapshot)
async def take_snapshot(context: Context, operation: Snapshot) -> object:
    async with context.tab() as tab:
        return await snapshot(tab, operation.selector)


@handles(Click)
async def click(context: Context, operation: Click) -> None:
    async with context.tab() as tab:
        await inputs.click(tab, operation)


@handles(Type)
async def type_(context: Context, operation: Type) -> None:
    async with context.tab() as tab:
        await inputs.type_text(tab, operation)


@handles(Press)
async def press(context: Context, operation: Press) -> None:
    async with context.tab() as tab:
        await inputs.press(tab, operation)


@handles(Scroll)
async def scroll(context: Context, operation: Scroll) -> object:
    async with context.tab() as tab:
        return await inputs.scroll(tab, operation)


@handles(SaveAuth)
async def save_auth(context: Context, operation: SaveAuth) -> object:
    async with context.tab() as tab:
        with context.core.artifacts.creating(operation.path, "auth", ".json", secret=True) as artifact:
            state = await logins.collect(await context.core.chrome.tabs(), tab)
            artifact.draft.write_bytes(msgspec.json.format(msgspec.json.encode(state)))
    return {"path": str(artifact.path), "cookies": len(state.cookies), "origins": len(state.origins)}
