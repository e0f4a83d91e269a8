"""Loads and captures one page at a time, into a staging folder, and leaves nothing of it for the next."""

import hashlib
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Raw, Struct

from ...client.asynchronous import AsyncClient
from ...client.methods import operation
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.notes import Note, dismissals, merged, notes_of
from ...wire.operations.opening import HttpAuth, take_login
from ..fetch import Fetched, fetch
from ..lists import Row
from ..protection import DefaultGuard
from . import faults
from .plan import Kind, Plan

_PAGES_A_TAB = 100  # then it gets a new renderer and cache, which keeps Chrome's memory flat
_OPEN_SECONDS = 120  # Chrome's start is not the page's fault, so a short timeout does not apply
_LEAVE_SECONDS = 3
_NO_SITE = "http://capd.invalid"  # that name is reserved

_READ: tuple[Kind, ...] = ("html", "text", "markdown")  # the forms that `job.content` returns as text
_RECORDINGS: dict[Kind, str] = {"har": "har", "console": "job.console", "warc": "job.warc"}


class Capture(Struct, kw_only=True):
    url: str
    http_status: int | None
    title: str = ""
    notes: list[Note] = []
    value: Raw = Raw(b"null")
    blank: bool = False
    uncovered: list[dict[str, str]] | None = None
    files: dict[Kind, Path] = {}
    sha256: dict[Kind, str] = {}

    @property
    def partial(self) -> bool:
        return any(note.code in ("UNSETTLED", "CUT") for note in self.notes)

    @property
    def is_unsettled(self) -> bool:
        return any(note.code == "UNSETTLED" for note in self.notes)

    def add(self, kind: Kind, file: Path, sha256: str | None = None) -> None:
        if sha256 is None:
            with file.open("rb") as stream:
                sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
        self.files[kind], self.sha256[kind] = file, sha256

    def keep_notes(self, result: Json) -> None:
        self.notes = merged(self.notes, notes_of(result))


class Capturer:
    """For each page: `open`, `load`, `capture`, `leave`. After a failure, `close`.

    It has a session for each device, so that no device is served what was cached for another.
    """

    def __init__(self, client: AsyncClient, plan: Plan, guard: DefaultGuard, staging: Path) -> None:
        self.lost_the_daemon = False
        self._client, self._plan, self._page, self._staging = client, plan, plan.page, staging
        self._sessions: dict[str | None, str] = {}
        self._session = ""
        self._pages = 0
        self._guard = guard
        self._login: HttpAuth | None = None
        self._is_guarded = False
        self._recordings = {kind: name for kind, name in _RECORDINGS.items() if kind in plan.capture}

    async def open(self, device: str | None, row: Row | None = None) -> None:
        """Have a session ready for a URL. Chrome remembers a login, so a URL with one has its own session."""
        url = row.url if row else ""
        if row and self._plan.shots:  # each has options of its own, and so a session
            await self.close()
            self._plan = self._plan.for_row(row)
            self._page = self._plan.page
        login, page = take_login(url)[1], self._guard.options_for(url, self._page)
        if (login, bool(page.public_only)) != (self._login, self._is_guarded):
            await self.close()
            self._login, self._is_guarded = login, bool(page.public_only)
        is_new = device not in self._sessions
        self._session = self._sessions.setdefault(device, f"bulk-{uuid.uuid4().hex}")
        if is_new:
            domains = ["Runtime", "Log"] if "console" in self._plan.capture else []
            page = msgspec.structs.replace(
                page, device=device or page.device, http_auth=login or page.http_auth
            )
            opening = page.opening(ephemeral=True, downloads="deny", domains=domains)
            opening["secretValues"] = self._plan.secret_values
            if "warc" in self._plan.capture:
                opening["bodies"] = True
            await self._run({**opening, "timeoutMs": _OPEN_SECONDS * 1000})

    async def close(self) -> None:
        """Close the sessions, with all that runs in them. The next page gets a new tab, in a new context."""
        sessions, self._sessions, self._pages = self._sessions, {}, 0
        for session in sessions.values():
            with suppress(CapdError):
                await self._run(operation("session.close"), session=session)
            for leftover in self._staging.glob(f"{session}*"):
                leftover.unlink(missing_ok=True)

    async def fetch(self, url: str, most_bytes: int) -> Fetched:
        seconds = self._page.timeout
        return await fetch(self._client, url, most_bytes=most_bytes, seconds=seconds, session=self._session)

    async def proxy_refuses_login(self, device: str | None, row: Row) -> bool:
        """Tell a proxy's own 407 from a site's that it passed on, by asking it for a host with no site."""
        await self.close()
        await self.open(device, row)
        try:
            return (await self.fetch(_NO_SITE + urlsplit(row.url).path, 1)).status == 407
        except CapdError as error:
            return faults.ends_the_job(error) or faults.lost_the_browser(error)

    async def load(self, url: str) -> Json:
        """Start the recordings and navigate. Returns the result of `navigate`."""
        self._pages += 1
        starts = [
            self._page.timed(f"{name}.start", path=self._path(kind), secrets=self._plan.secrets)
            for kind, name in self._recordings.items()
        ]
        return (await self._run(*starts, self._page.navigation(url, allow_partial=True)))[-1]

    async def capture(self, navigation: Json, image_suffix: str) -> Capture:
        """Run the steps, and capture the page that has been loaded."""
        steps = self._page.after_load()
        script_at = len(self._page.readying()) if self._page.js else None
        if script_at is not None:
            steps[script_at] = self._page.timed("job.script", expression=self._page.js, references=False)
        stops = [self._page.timed(f"{name}.stop") for name in self._recordings.values()]
        results = await self._run(*steps, self._content(image_suffix), *stops)
        content, *stopped = results[len(steps) :]
        capture = Capture(url=content["url"], http_status=content["httpStatus"], title=content["title"])
        capture.notes = dismissals([navigation, *results[: len(steps)]])
        capture.keep_notes(content)
        if script_at is not None:
            capture.value = Raw(msgspec.json.encode(results[script_at]["value"]))
        if picture := content.get("screenshot"):
            capture.add("screenshot", Path(picture["path"]), picture["sha256"])
            capture.blank = content["blank"]
            if "elements" in self._plan.capture:
                capture.add("elements", Path(picture["elements"]), picture["elementsSha256"])
        if pdf := content.get("pdf"):
            capture.add("pdf", Path(pdf["path"]), pdf["sha256"])
        capture.uncovered = (pdf or picture or {}).get("uncovered")  # the later one lists all
        for kind in _READ:
            if kind in self._plan.capture:
                self._path(kind).write_bytes(content.get(kind, "").encode())
                capture.add(kind, self._path(kind))
        for kind, recording in zip(self._recordings, stopped, strict=True):
            capture.add(kind, self._path(kind), recording.get("sha256"))
            capture.keep_notes(recording)
        return capture

    async def download_pdf(self, url: str) -> Capture:
        """Save the PDF that a URL serves."""
        [pdf] = await self._run(
            self._page.timed("job.fetchPdf", url=url, path=self._path("pdf"), references=False)
        )
        capture = Capture(url=pdf["url"], http_status=pdf["httpStatus"])
        capture.add("pdf", Path(pdf["path"]), pdf["sha256"])
        return capture

    async def leave(self) -> None:
        """End the page. The tab is kept for the next only if nothing that the page started runs on."""
        is_worn = self._pages >= _PAGES_A_TAB * len(self._plan.devices)
        if not (is_worn or self._plan.isolates_pages or self._login):
            with suppress(CapdError):
                forgetting = {} if self._plan.share_state else {"forget": True, "auth": self._page.auth}
                [left] = await self._run(
                    operation("job.leave", timeout_ms=_LEAVE_SECONDS * 1000, **forgetting)
                )
                if left["alone"]:
                    return
        await self.close()

    def _content(self, image_suffix: str) -> Json:
        plan = self._plan
        stills: dict[Kind, Json] = {
            "screenshot": self._page.timed(
                "screenshot",
                path=str(self._path("screenshot").with_suffix(image_suffix)),
                **plan.picture.given(),
                elements=str(self._path("elements")) if "elements" in plan.capture else None,
                animations=self._page.animations,
            ),
            "pdf": self._page.timed("pdf", path=str(self._path("pdf")), animations=self._page.animations),
        }
        wanted: Json = {kind: stills[kind] for kind in plan.capture if kind in stills}
        return operation(
            "job.content",
            timeout_ms=self._page.timeout * 1000 * max(1, len(wanted)),
            wait_until=self._page.wait_until or None,
            references=False,
            full_page=plan.picture.full_page,
            max_height=plan.picture.max_height,
            animations=self._page.animations,
            **wanted,
            **{kind: kind in plan.capture for kind in _READ},
        )

    async def _run(self, *operations: Json, session: str | None = None) -> list[Json]:
        try:
            reply = await self._client.run(operations, session=session or self._session)
        except CapdError as error:
            self.lost_the_daemon |= error.code == "DAEMON_UNAVAILABLE"
            raise
        return [outcome["result"] for outcome in reply["results"]]

    def _path(self, kind: Kind) -> Path:
        return self._staging / f"{self._session}.{kind}"
