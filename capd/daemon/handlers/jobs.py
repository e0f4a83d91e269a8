"""Handlers for what only capd's own jobs ask."""

from pathlib import Path

from ...capture.console import record_console
from ...capture.content import content
from ...capture.network.fetch import fetch, fetch_pdf
from ...capture.network.warc import record_warc
from ...capture.network.waterfall import record_waterfall
from ...page import logins
from ...page.inpage import read
from ...page.reading.evaluation import value_or_null
from ...page.reading.uncaught import with_script_error
from ...page.tabs.leaving import leave, leave_and_forget
from ...page.waiting.quiet import wait_until_quiet
from ...wire.errors import CapdError
from ...wire.operations.jobs import (
    Content,
    Fetch,
    FetchPdf,
    Leave,
    Links,
    Login,
    Painted,
    Quiet,
    Script,
    StartConsole,
    StartWarc,
    StartWaterfall,
    StopConsole,
    StopWarc,
    StopWaterfall,
)
from ..discretion import discreet_result
from .context import Context, handles
from .recordings import handle_recording

_MOST_LINKS = 50_000


@handles(Content)
async def capture_content(context: Context, operation: Content) -> object:
    async with context.tab() as tab:
        with context.explaining_failures(tab):
            captured = await content(tab, operation, context.core.artifacts)
        captured["notes"] = await with_script_error(tab, captured["notes"])
    return await discreet_result(tab.group, captured)


@handles(Script)
async def run_script(context: Context, operation: Script) -> object:
    async with context.tab() as tab:
        value = await value_or_null(tab, operation.expression)
    return await discreet_result(tab.group, {"value": value})


@handles(Links)
async def list_links(context: Context, _: Links) -> object:
    async with context.tab() as tab:
        return {"links": await tab.loading.of_one_document(lambda: read.links(tab.channel, _MOST_LINKS))}


@handles(Painted)
async def wait_for_paint(context: Context, _: Painted) -> None:
    async with context.tab() as tab:
        await tab.loading.of_one_document(lambda: read.painted(tab.channel))


@handles(Fetch)
async def fetch_file(context: Context, operation: Fetch) -> object:
    async with context.tab(replace_if_gone=True) as tab:
        with context.explaining_failures(tab):
            return await fetch(tab, operation, context.core.artifacts)


@handles(FetchPdf)
async def fetch_pdf_file(context: Context, operation: FetchPdf) -> object:
    async with context.tab(replace_if_gone=True) as tab:
        with context.explaining_failures(tab):
            result = await fetch_pdf(tab, operation, context.core.artifacts)
    context.core.captures.add("pdf", context.session, result)
    return result


@handles(Leave)
async def leave_page(context: Context, operation: Leave) -> object:
    async with context.tab() as tab:
        tab.group.credentials.clear()
        if not operation.forget:
            return {"alone": await leave(tab)}
        own = context.core.sessions.context(context.session)
        if own is None:
            raise CapdError("BAD_REQUEST", "`forget` needs an isolated session")
        alone = await leave_and_forget(tab)
        if alone and operation.auth:
            # A visit in place could count as the first page, whose origin gets the headers.
            in_place = not tab.options.headers
            await logins.restore(
                own.tabs, tab, await logins.read_state(Path(operation.auth)), in_place=in_place
            )
            if tab.loading.document.url != "about:blank":
                alone = await leave(tab)
        return {"alone": alone}


@handles(Quiet)
async def quiet(context: Context, operation: Quiet) -> object:
    async with context.tab() as tab:
        document = await wait_until_quiet(tab, operation)
    return await discreet_result(tab.group, document)


@handles(Login)
async def describe_login(context: Context, _: Login) -> object:
    async with context.tab() as tab:
        return await logins.describe_login(await context.core.chrome.tabs(), tab)


handle_recording(StartWaterfall, StopWaterfall, record_waterfall)
handle_recording(StartConsole, StopConsole, record_console)
handle_recording(StartWarc, StopWarc, record_warc)
