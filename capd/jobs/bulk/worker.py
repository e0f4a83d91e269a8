"""One try of one page: whether its host allows it, capturing it, and what its line says."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import trio

from ...wire import Json
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from . import faults
from .capturer import Capture, Capturer
from .manifest import Line, line_of
from .names import file_names
from .pending import Page
from .plan import Kind, Pace, Plan
from .pool import Destination
from .schedule import Host

_DEADLINE_TIMEOUTS = 3  # a page's deadline: a timeout to load, one for its steps and one to be captured
_REFUSALS = 3
_ERROR_CHARACTERS = 2000
_URL_CHARACTERS = 8192

# Says among how many tabs to try the page again, if the machine has been overloaded during this try.
Calmer = Callable[[], int | None]


class _Crowded(Exception):
    def __init__(self, among: int) -> None:
        self.among = among


class Worker:
    def __init__(self, capturer: Capturer, plan: Plan, pace: Pace, destination: Destination) -> None:
        self._capturer, self._plan, self._pace, self._destination = capturer, plan, pace, destination
        self._tab_is_open = self._tab_is_spoilt = False

    async def try_page(self, host: Host, page: Page, calmer: Calmer) -> Line | None:
        """Return the page's line, or None if it has gone back to its host to be tried again."""
        began, spoilt = time.monotonic(), True
        names = file_names(page.row, self._plan.device_of(page.number), self._plan)
        tried = page._replace(attempts=page.attempts + 1)
        try:
            fields = await self._objection(host, page)
            if fields is None:
                page = tried
                fields = await self._capture(host, page, names, calmer)
            spoilt = False
        except _Crowded as crowded:
            host.retry(page._replace(among=crowded.among), 0)
            return None
        except faults.Retry as retry:
            host.retry(page, retry.seconds)
            host.pause(retry.seconds if retry.whole_host else 0)
            return None
        except CapdError as error:
            page = tried
            error = await self._as_the_sites(error, page)
            self._raise_if_not_the_pages_fault(error)
            if page.attempts <= self._pace.retries and faults.is_transient(error, page.attempts):
                among = calmer() if error.code == "TIMEOUT" else page.among
                host.retry(page._replace(among=among), faults.backoff(page.attempts))
                return None
            fields = _failure(error.code, error.message, error.details)
        finally:
            self._tab_is_spoilt = spoilt
        if fields["status"] == "error":
            await trio.to_thread.run_sync(self._remove, names)
        return line_of(page, self._plan, ms=round((time.monotonic() - began) * 1000), **fields)

    async def clear_tab(self) -> None:
        """End the page that was tried. After a failure its tab may be stuck, or still recording."""
        await (self._capturer.close() if self._tab_is_spoilt else self._capturer.leave())

    async def _as_the_sites(self, error: CapdError, page: Page) -> CapdError:
        """Give a site the blame for a 407 that the proxy has only passed on."""
        device = self._plan.device_of(page.number)
        if "proxyLoginRefused" not in error.details or await self._capturer.proxy_refuses_login(
            device, page.row
        ):
            return error
        message = f"could not load {excerpt(page.url)}: it answered with HTTP 407, as if it were a proxy"
        return CapdError("NAVIGATION_FAILED", message, httpStatus=407)

    def _raise_if_not_the_pages_fault(self, error: CapdError) -> None:
        """End the job, so that a fault of the machine never becomes a page's line."""
        if faults.ends_the_job(error) or not (self._tab_is_open or faults.lost_the_browser(error)):
            raise error
        faults.require_room(Path(tempfile.gettempdir()), self._destination.staging)

    async def _open_tab(self, page: Page) -> None:
        self._tab_is_open = False
        await self._capturer.open(self._plan.device_of(page.number), page.row)
        self._tab_is_open = True

    async def _objection(self, host: Host, page: Page) -> Json | None:
        """Return the fields of the line of a page that must not be loaded."""
        if host.refusals >= _REFUSALS:
            wait = faults.LONGEST_WAIT
            return _failure("BUSY", f"not loaded: the host keeps asking for a wait of over {wait} s", {})
        if host.robots:
            await self._open_tab(page)
            if reason := await host.robots.objection(page.url, self._capturer.fetch):
                return _failure("ROBOTS", reason, {})
        return None

    async def _capture(self, host: Host, page: Page, names: dict[Kind, str], calmer: Calmer) -> Json:
        await self._open_tab(page)
        deadline = _DEADLINE_TIMEOUTS * self._plan.for_row(page.row).page.timeout
        try:
            with trio.move_on_after(deadline):
                capture = await self._page_or_pdf(
                    host, page, PurePosixPath(names.get("screenshot", "")).suffix
                )
                may_try_again = page.attempts <= self._pace.retries and not page.among
                if capture.is_unsettled and may_try_again and (among := calmer()):
                    raise _Crowded(among)
                return await trio.to_thread.run_sync(self._keep, page, capture, names)
        finally:
            host.pause(host.delay)
        raise CapdError("TIMEOUT", f"the page passed its deadline of {deadline:g} s: raise --timeout")

    async def _page_or_pdf(self, host: Host, page: Page, image_suffix: str) -> Capture:
        try:
            return await self._capturer.capture(await self._load(host, page), image_suffix)
        except CapdError as error:
            if not error.details.get("download"):
                raise
            if self._plan.capture == ("pdf",):
                return await self._capturer.download_pdf(page.url)
            if error.details.get("mimeType") == "application/pdf":
                error.cause += "; `--capture pdf` alone saves such a file"
            raise

    async def _load(self, host: Host, page: Page) -> Json:
        try:
            navigation = await self._capturer.load(page.url)
        except CapdError as error:
            if "httpStatus" in error.details:  # an answer that Chrome would not show
                self._obey_server(host, page, error.details)
            raise
        self._obey_server(host, page, navigation)
        return navigation

    def _obey_server(self, host: Host, page: Page, answer: Json) -> None:
        """Slow down if the server says so. Raises Retry if it may answer better next time."""
        status = answer.get("httpStatus")
        asked = faults.retry_after(answer.get("retryAfter")) if status in faults.SLOW_DOWN else None
        if asked and asked > faults.LONGEST_WAIT:
            host.refusals += 1
            message = f"HTTP {status}, with a Retry-After of {asked:.0f} s: use --retry-failed after that"
            raise CapdError("BUSY", message, httpStatus=status)
        host.refusals = 0
        if status in faults.SLOW_DOWN:
            host.pause(faults.backoff(page.attempts) if asked is None else asked)
        if status in faults.TRANSIENT_STATUSES and page.attempts <= self._pace.retries:
            raise faults.Retry(faults.backoff(page.attempts))

    def _keep(self, page: Page, capture: Capture, names: dict[Kind, str]) -> Json:
        """Move the files into the store, and return the fields of their line."""
        store, _, prefix = self._destination
        for kind, name in names.items():
            try:
                store.take(capture.files[kind], prefix + name)
            except (IsADirectoryError, NotADirectoryError, FileExistsError):
                raise CapdError(
                    "BAD_REQUEST", f"something else in the folder is in the way of {name}"
                ) from None
        return {
            "status": "success",
            "final_url": capture.url[: len(page.url) + _URL_CHARACTERS],
            "http_status": capture.http_status,
            "title": capture.title,
            "files": names,
            "sha256": {kind: capture.sha256[kind] for kind in names},
            "partial": capture.partial,
            "blank": capture.blank,
            "uncovered": capture.uncovered,
            "value": capture.value,
            "notes": capture.notes,
        }

    def _remove(self, names: dict[Kind, str]) -> None:
        """Remove what a run that was killed between a page's files and its line has left."""
        for name in names.values():
            self._destination.store.remove(self._destination.prefix + name)


def _failure(code: str, message: str, details: Json) -> Json:
    return {
        "status": "error",
        "code": code,
        "error": message[:_ERROR_CHARACTERS],
        "net_error": details.get("netError"),
        "http_status": details.get("httpStatus"),
    }
