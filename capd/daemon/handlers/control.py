"""Handlers for raw CDP and for the daemon itself."""

import os

import trio

from ... import __version__
from ...browser import protocol
from ...page.elements import wait_for_selector
from ...page.evaluation import wait_for_expression
from ...wire import manual
from ...wire.errors import CapdError
from ...wire.operations.control import Close, CloseSession, Command, Dashboard, Help, Shutdown, Status, Wait
from .context import Context, handles

_ASKS_FOR_EVENTS = ("enable", "startScreencast", "setAutoAttach")


@handles(Command)
async def command(context: Context, operation: Command) -> object:
    connection = (await context.core.chrome.tabs()).connection
    domain, _, name = operation.method.partition(".")
    if name in _ASKS_FOR_EVENTS and (channel := connection.channels.get(operation.session_id)):
        channel.muted_domains.discard(domain)
    return await connection.send(operation.method, operation.params, operation.session_id).raw()


@handles(Wait)
async def wait(context: Context, operation: Wait) -> object:
    if operation.ms is not None:
        await trio.sleep(operation.ms / 1000)
        return None
    if operation.event is not None:
        return await _wait_for_event(context, operation)
    async with context.tab() as tab:
        if operation.expression is not None:
            return await wait_for_expression(tab, operation.expression)
        assert operation.selector is not None
        await wait_for_selector(tab, operation.selector, operation.state)
        return None


async def _wait_for_event(context: Context, operation: Wait) -> object:
    """An event cannot come from a tab that has died, unless it is the daemon's own news."""
    tab = context.core.sessions.live_tab(context.session)
    if tab and (
        operation.session_id not in (None, tab.channel.id) or str(operation.event).startswith("capd.")
    ):
        tab = None
    if line := await context.waits.for_event(operation, tab.ended if tab else None):
        return line
    assert tab is not None and tab.fate is not None
    raise CapdError(tab.fate.code, f"{tab.fate} before {operation.event} came")


@handles(Status)
async def status(context: Context, _: Status) -> object:
    core = context.core
    settings = core.configuration.read()
    sessions = await core.sessions.describe()
    return {
        "version": __version__,
        "pid": os.getpid(),
        "provider": core.chrome.provider_id or settings.values.provider,
        "enabled": settings.values.enable,
        "dashboardUrl": core.dashboard.url,
        "warnings": settings.warnings,
        "recordings": core.recordings.describe(),
        "chrome": core.chrome.describe(),
        "sessions": sessions,
        "spool": core.spool.usage(),
        "gaps": core.spool.discarded(),
    }


@handles(Help)
async def help_(context: Context, operation: Help) -> object:
    if operation.method is None:
        return manual.reference()
    tabs, link = await context.core.chrome.running()
    configuration = context.core.configuration
    cache = configuration.places.state / "protocol"
    schema = await protocol.load_schema(link, tabs.chrome_version, configuration.current.values, cache)
    return protocol.look_up(schema, operation.method)


@handles(Dashboard)
async def dashboard(context: Context, _: Dashboard) -> object:
    return {"url": await context.core.dashboard.start()}


@handles(CloseSession)
async def close_session(context: Context, _: CloseSession) -> object:
    return {"closed": await context.core.sessions.close(context.session)}


@handles(Close)
async def close(context: Context, _: Close) -> None:
    await context.core.close_browser()


@handles(Shutdown)
async def shutdown(context: Context, _: Shutdown) -> None:
    try:
        await context.core.close_browser()
    finally:  # also if the client did not wait for the reply
        context.core.shutdown_asked.set()
