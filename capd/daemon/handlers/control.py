"""Handlers for raw CDP and for the daemon itself."""

import os

import trio

from ... import __version__
from ...browser import protocol
from ...common.waiting import time_left
from ...page.reading.elements import wait_for_selector
from ...page.reading.evaluation import wait_for_expression
from ...page.reading.uncaught import naming_script_error
from ...page.tabs.tab import Tab
from ...page.waiting.settling import settle
from ...wire import manual
from ...wire.errors import CapdError
from ...wire.operations.control import Close, CloseSession, Command, Dashboard, Help, Shutdown, Status, Wait
from .context import Context, handles

_ASKS_FOR_EVENTS = ("enable", "startScreencast", "setAutoAttach")
_BROWSER_DOMAINS = ("Browser", "Target", "Tracing")


@handles(Command)
async def command(context: Context, operation: Command) -> object:
    connection = (await context.core.chrome.tabs()).connection
    domain, _, name = operation.method.partition(".")
    if name in _ASKS_FOR_EVENTS and (channel := connection.channels.get(operation.session_id)):
        channel.muted_domains.discard(domain)
        channel.client_intercepts |= domain == "Fetch"
    return await connection.send(operation.method, operation.params, operation.session_id).raw()


@handles(Wait)
async def wait(context: Context, operation: Wait) -> object:
    if operation.ms is not None:
        await trio.sleep(operation.ms / 1000)
        return None
    if operation.event is not None:
        return await _wait_for_event(context, operation)
    async with context.tab() as tab, naming_script_error(tab):
        if operation.settled:
            notes = await settle(tab, time_left() / 2)
            return {"notes": notes} | ({"partial": True} if notes else {})
        if operation.expression is not None:
            return await wait_for_expression(tab, operation.expression)
        assert operation.selector is not None
        await wait_for_selector(tab, operation.selector, operation.state)
        return None


async def _wait_for_event(context: Context, operation: Wait) -> object:
    tab = _source_of_event(context, operation)
    was_alive = tab and not tab.end_error
    if line := await context.waits.for_event(operation, tab):
        return line
    assert tab is not None and tab.end_error is not None
    code = tab.end_error.code if was_alive else "TARGET_GONE"
    raise CapdError(code, f"{tab.end_error} before {operation.event} came")


def _source_of_event(context: Context, operation: Wait) -> Tab | None:
    """The tab whose death means that the event cannot come."""
    tab, domain = context.core.sessions.last_tab(context.session), str(operation.event).partition(".")[0]
    if tab is None or operation.session_id not in (None, tab.channel.id) or domain == "capd":
        return None
    return None if tab.end_error and domain in _BROWSER_DOMAINS else tab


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
        "rewinds": core.rewinds.describe(),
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
    return {"closed": await context.core.sessions.close(context.session, context.caller)}


@handles(Close)
async def close(context: Context, _: Close) -> None:
    await context.core.rewinds.close_all()
    await context.core.close_browser()


@handles(Shutdown)
async def shutdown(context: Context, _: Shutdown) -> None:
    try:
        await context.core.close_browser()
    finally:  # also if the client did not wait for the reply
        context.core.shutdown_asked.set()
