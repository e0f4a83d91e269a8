"""`navigate`: go to a URL, and follow the page until it stands still."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import trio

from ...browser.refusals import DocumentGone
from ...common.waiting import on_timeout, time_left
from ...wire import Json, arrival_notes
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from ...wire.notes import Note
from ...wire.operations.page import Milestone, Navigate
from ...wire.remedies import MORE_TIME, Remedy
from ...wire.urls import with_scheme
from ..inpage import main_world, read
from ..tabs.loading import EMPTY_ERROR_PAGE, Document, Loading
from ..tabs.tab import Tab
from . import settling

_IDLE_SECONDS = 0.5
_ERROR_PAGE_SECONDS = 2
_RESERVE_SECONDS = 1  # of the timeout, for describing a partial page
_REFRESH_SECONDS = 2
_NO_DELAY = re.compile(r"\s*0+(\.\d*)?\s*($|[;,\s])")
_NOT_LOADED = Note("UNSETTLED", "the page had not finished loading", (MORE_TIME,))
_NO_FONTS = Note("UNSETTLED", "the page had not finished loading: a font never came, so a fallback is shown")


async def navigate(tab: Tab, operation: Navigate) -> Json:
    url = with_scheme(operation.url)
    if operation.wait_until == "settled":
        settling.prepare(tab)
    with on_timeout(lambda: _give_up(tab, url, operation)):
        await _commit(tab, url)
        tab.loading.asked_for = url
        return await arrive(tab, operation.wait_until, allow_partial=operation.allow_partial, asked_for=url)


async def arrive(
    tab: Tab, wait_until: Milestone, *, allow_partial: bool = False, asked_for: str | None = None
) -> Json:
    """Follow a document that has committed until it reaches a milestone, and describe it."""
    if wait_until == "settled":
        give_up_at = trio.current_time() + time_left() / 2
        while not (notes := await settling.settle(tab, max(0, give_up_at - trio.current_time()))):
            settled = tab.loading.document
            result = await _follow(tab, wait_until, asked_for)
            if tab.loading.document is settled:
                return result
    elif allow_partial:
        with trio.move_on_after(time_left() - min(_RESERVE_SECONDS, time_left() / 4)):
            return await _follow(tab, wait_until, asked_for)
        notes = [_NOT_LOADED]
    else:
        return await _follow(tab, wait_until, asked_for)
    await tab.loading.changed.until(lambda: any(map(tab.loading.has_reached, ("paint", "domcontentloaded"))))
    result = await _follow(tab, "commit", asked_for)
    tab.loading.document.waited(notes)
    return result | {"partial": True, "notes": notes + result["notes"]}


async def current_notes(tab: Tab, wait_until: Milestone) -> list[Note]:
    """Return the notes of the document that the tab shows, first waiting for it if nobody has yet."""
    loading = tab.loading
    if loading.document.unsettled is not None and not loading.leaving:
        with suppress(DocumentGone):
            return loading.document.unsettled + await _remarks(tab, loading.document, loading.asked_for)
    result = await arrive(tab, wait_until, allow_partial=True, asked_for=loading.asked_for)
    return list(result["notes"])


def require_loaded(document: Document) -> None:
    """Raise if the document is Chrome's error page, which is never passed off as the page."""
    if document.error:
        raise _failure(document.url, document.error, document)


def _failure(url: str, cause: str, answer: Document, *, is_download: bool = False) -> CapdError:
    net_error = re.search(r"net::\w+", cause)
    facts = {
        "netError": net_error and net_error[0],
        "httpStatus": answer.http_status,
        "retryAfter": answer.retry_after,
        "mimeType": answer.mime_type,
        "download": is_download,
    }
    known = {name: value for name, value in facts.items() if value}
    return CapdError("NAVIGATION_FAILED", f"could not load {excerpt(url)}: {cause}", **known)


async def _commit(tab: Tab, url: str) -> None:
    loading, before = tab.loading, tab.loading.document
    try:
        with _kept_from_leaving(tab):
            started = await tab.channel.call("Page.navigate", url=url)
    except CapdError as error:
        if error.code != "CDP_ERROR":
            raise
        started = {"errorText": error.message}
    cause = started.get("errorText")
    if cause and cause != EMPTY_ERROR_PAGE:
        is_ours = loading.next_document.loader_id == started.get("loaderId")
        answer = loading.next_document if is_ours else Document()
        if started.get("isDownload"):
            cause += " (it is a download, not a page)"
        elif answer.http_status:
            cause += f" (HTTP {answer.http_status})"
        if "loaderId" in started and "ERR_ABORTED" not in cause:
            # Chrome loses the events of a navigation that starts while its error page is committing.
            with trio.move_on_after(min(_ERROR_PAGE_SECONDS, time_left() / 2)):
                await loading.changed.until(lambda: started["loaderId"] in loading.recent_loaders)
                await loading.changed.until(lambda: loading.has_reached("load"))
        if not before.loader_id:  # the blank page of a new tab is no page to fall back on
            before.stand_in_for(url, cause)
        raise _failure(url, cause, answer, is_download=bool(started.get("isDownload")))
    if "loaderId" in started:  # a move within the document has none, and no load to wait for
        await loading.changed.until(lambda: started["loaderId"] in loading.recent_loaders)


@contextmanager
def _kept_from_leaving(tab: Tab) -> Iterator[None]:
    """Keep the old page from cancelling a navigation with one of its own. A stuck page delays nothing."""
    if not tab.loading.document.loader_id or tab.loading.document.url == "about:blank":
        yield
        return
    main_world.stay(tab.channel)
    try:
        yield
    finally:
        main_world.release(tab.channel)


async def _follow(tab: Tab, milestone: str, asked_for: str | None) -> Json:
    loading = tab.loading

    async def attempt() -> Json:
        document = loading.document
        require_loaded(document)
        await _reach(loading, milestone)
        # The round trip also brings the news of a redirect that the load handler began.
        title, refresh = await read.title_and_refresh(tab.channel)
        await _let_refresh_begin(document, document.headers.get("refresh", refresh))
        return _describe(document, title, milestone, await _remarks(tab, document, asked_for))

    return await loading.of_one_document(attempt)


async def _let_refresh_begin(document: Document, refresh: str) -> None:
    """Wait to be interrupted by a refresh with no delay, which Chrome begins a moment after `load`."""
    if _NO_DELAY.match(refresh) and "load" in document.reached and document.await_refresh_once():
        await trio.sleep(min(_REFRESH_SECONDS, time_left() / 4))


async def _remarks(tab: Tab, document: Document, asked_for: str | None) -> list[Note]:
    notes = arrival_notes.redirected(asked_for, document.fetched_from, document.url) if asked_for else []
    notes += arrival_notes.http_error(document.http_status)
    if arrival_notes.may_be_wall(document.http_status, document.headers):
        notes += arrival_notes.wall(document.http_status, *await read.words_and_source(tab.channel))
    return notes


async def _reach(loading: Loading, milestone: str) -> None:
    document = loading.document
    if milestone == "settled":  # `arrive` has seen to that
        return
    if milestone in ("commit", "domcontentloaded"):
        await loading.changed.until(lambda: milestone in document.reached)
        return
    await loading.until_time(document.loaded_at)
    if milestone == "networkidle":
        loaded = trio.current_time()
        await loading.until_time(lambda: max(loaded, document.traffic.busy_until()) + _IDLE_SECONDS)


def _describe(document: Document, title: object, milestone: str, notes: list[Note]) -> Json:
    result: Json = {"url": document.url, "httpStatus": document.http_status, "title": str(title or "")}
    if document.retry_after:
        result["retryAfter"] = document.retry_after
    is_partial = milestone in ("load", "networkidle", "settled") and "load" not in document.reached
    unsettled = [_NO_FONTS] if is_partial else []
    document.waited(unsettled)
    return result | {"notes": unsettled + notes} | ({"partial": True} if is_partial else {})


def _give_up(tab: Tab, url: str, operation: Navigate) -> CapdError:
    if tab.loading.leaving:
        tab.channel.post("Page.stopLoading")  # until then, Chrome holds back every command for the page
        problem = "no document came"
    else:
        problem = f"it did not reach `{operation.wait_until}`"
    remedies = MORE_TIME, Remedy("waitUntil", "lower {}")
    return CapdError("TIMEOUT", f"{excerpt(url)}: {problem} within {operation.timeout_ms:g} ms", *remedies)
