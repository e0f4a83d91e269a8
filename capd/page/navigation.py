"""`navigate`: go to a URL, and follow the page until it stands still."""

import math

import trio

from ..common.waiting import on_timeout, time_left
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.operations.page import Navigate
from ..wire.urls import with_scheme
from .javascript import evaluate, tolerating_navigation
from .loading import EMPTY_ERROR_PAGE, Document, Loading
from .tab import Tab

_IDLE_SECONDS = 0.5
_ERROR_PAGE_SECONDS = 2
_RESERVE_SECONDS = 1  # of the timeout, for describing a partial page


async def navigate(tab: Tab, operation: Navigate) -> Json:
    url, loading = with_scheme(operation.url), tab.loading
    with on_timeout(lambda: _give_up(tab, url, operation)):
        await _commit(tab, url)
        if operation.allow_partial:
            with trio.move_on_after(time_left() - min(_RESERVE_SECONDS, time_left() / 4)):
                return await _follow(tab, operation.wait_until)
            await loading.changed.until(lambda: any(map(loading.has_reached, ("paint", "domcontentloaded"))))
            return await _follow(tab, "commit") | {"partial": True}
        return await _follow(tab, operation.wait_until)


def require_loaded(document: Document) -> None:
    """Chrome's error page is never passed off as the page."""
    if document.error:
        raise CapdError("NAVIGATION_FAILED", f"could not load {document.url[:500]}: {document.error}")


async def _commit(tab: Tab, url: str) -> None:
    loading, before = tab.loading, tab.loading.document
    try:
        started = await tab.channel.call("Page.navigate", url=url)
    except CapdError as error:
        if error.code != "CDP_ERROR":
            raise
        started = {"errorText": error.message}
    cause = started.get("errorText")
    if cause and cause != EMPTY_ERROR_PAGE:
        if started.get("isDownload"):
            cause += " (it is a download, not a page)"
        elif loading.next_document.loader_id == started.get("loaderId") and loading.next_document.http_status:
            cause += f" (HTTP {loading.next_document.http_status})"
        if "loaderId" in started and "ERR_ABORTED" not in cause:
            # Chrome loses the events of a navigation that starts while its error page is committing.
            with trio.move_on_after(min(_ERROR_PAGE_SECONDS, time_left() / 2)):
                await loading.changed.until(lambda: started["loaderId"] in loading.recent_loaders)
                await loading.changed.until(lambda: loading.has_reached("load"))
        if not before.loader_id:  # the blank page of a new tab is no page to fall back on
            before.url, before.error = url, cause
        raise CapdError("NAVIGATION_FAILED", f"could not load {url[:500]}: {cause}")
    if "loaderId" in started:  # a move within the document has none, and no load to wait for
        await loading.changed.until(lambda: started["loaderId"] in loading.recent_loaders)


async def _follow(tab: Tab, milestone: str) -> Json:
    loading = tab.loading
    while True:
        await loading.changed.until(lambda: not loading.leaving)
        with loading.departed.interrupting(), tolerating_navigation():
            document = loading.document
            require_loaded(document)
            await _reach(loading, milestone)
            # The round trip also brings the news of a redirect that the load handler began.
            title = await evaluate(tab.channel, "document.title")
            if loading.document is document and not loading.leaving:
                return _describe(document, title, milestone)


async def _reach(loading: Loading, milestone: str) -> None:
    document = loading.document
    if milestone in ("commit", "domcontentloaded"):
        await loading.changed.until(lambda: milestone in document.reached)
        return
    await loading.until_time(lambda: loaded_at(document))
    if milestone == "networkidle":
        loaded = trio.current_time()
        await loading.until_time(lambda: max(loaded, document.traffic.busy_until()) + _IDLE_SECONDS)


def loaded_at(document: Document) -> float:
    """A font that never comes holds `load` back for ever, although the page has long shown another."""
    if "load" in document.reached:
        return -math.inf
    if "domcontentloaded" in document.reached:
        return document.traffic.stuck_on_fonts_from() or math.inf
    return math.inf


def _describe(document: Document, title: object, milestone: str) -> Json:
    result = {"url": document.url, "httpStatus": document.http_status, "title": str(title or "")}
    extras = {
        "retryAfter": document.retry_after,
        "partial": milestone in ("load", "networkidle") and "load" not in document.reached,
    }
    return result | {name: value for name, value in extras.items() if value}


def _give_up(tab: Tab, url: str, operation: Navigate) -> CapdError:
    if tab.loading.leaving:
        tab.channel.post("Page.stopLoading")  # until then, Chrome holds back every command for the page
        problem = "no document came"
    else:
        problem = f"it did not reach `{operation.wait_until}`"
    advice = "raise `timeoutMs` or lower `waitUntil`"
    return CapdError("TIMEOUT", f"{url[:500]}: {problem} within {operation.timeout_ms:g} ms; {advice}")
