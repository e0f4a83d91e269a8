"""Loads and captures one page at a time, into a staging folder.

A page may replace its document at any moment. So the document is marked before the captures and read after
them, and they are made again if the mark is gone: URL, title, pixels, HTML and text are of one document.
"""

import hashlib
import uuid
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from ...client.asynchronous import AsyncClient
from ...client.methods import operation
from ...wire import Json
from ...wire.errors import CapdError
from . import console, faults
from .manifest import encode_lines
from .plan import Kind, Plan

_PAGES_A_TAB = 100  # then it gets a new renderer and cache, which keeps Chrome's memory flat
_CAPTURE_TRIES = 5

_LOADED = {"commit": "true", "domcontentloaded": "document.readyState !== 'loading'"}
_MARK = "(document.__capdMark = true, {loaded: %s, url: location.href})"
# Through the prototype, because an element named `title` or `body` hides the document's own.
_READ = """((html, text) => {
  const get = name => Reflect.get(Document.prototype, name, document), root = get("documentElement");
  return {
    marked: document.__capdMark === true, url: location.href, title: get("title"),
    status: performance.getEntriesByType?.("navigation")[0]?.responseStatus || null,
    html: html && root ? (get("doctype") ? new XMLSerializer().serializeToString(get("doctype")) + "\\n" : "")
      + root.outerHTML : "",
    text: text ? get("body")?.innerText ?? root?.textContent ?? "" : "",
  };
})(%d, %d)"""


class _Mark(Struct):
    loaded: bool
    url: str


class _Document(Struct):
    marked: bool
    url: str
    title: str
    status: int | None
    html: str
    text: str


class Capture(Struct):
    url: str = ""
    http_status: int | None = None
    title: str = ""
    partial: bool = False
    pixels: int = 0
    files: dict[Kind, Path] = {}
    sha256: dict[Kind, str] = {}


class Tab:
    """It has a session for each device, so that no device is served what was cached for another."""

    def __init__(self, client: AsyncClient, plan: Plan, staging: Path) -> None:
        self._client, self._plan, self._page, self._staging = client, plan, plan.page, staging
        self._sessions: dict[str | None, str] = {}
        self._session = self._cursor = self._load_cursor = ""
        self._pages = 0
        self._loaded = _LOADED.get(plan.page.wait_until, "document.readyState === 'complete'")

    async def open(self, device: str | None) -> None:
        if self._pages >= (1 if self._plan.isolate else _PAGES_A_TAB * len(self._plan.devices)):
            await self.close()
        is_new = device not in self._sessions
        self._session = self._sessions.setdefault(device, f"bulk-{uuid.uuid4().hex}")
        if is_new:
            domains = console.DOMAINS if "console" in self._plan.capture else []
            page = msgspec.structs.replace(self._page, device=device)
            # Chrome's start is not the page's fault, so it does not count against a short timeout.
            await self._run({**page.opening(ephemeral=True, domains=domains), "timeoutMs": 120_000})

    async def close(self) -> None:
        """The next page gets a new tab, in a new context."""
        sessions, self._sessions, self._pages = self._sessions, {}, 0
        for session in sessions.values():
            with suppress(CapdError):
                await self._client.run([operation("session.close")], session=session)
            for leftover in self._staging.glob(f"{session}*"):
                leftover.unlink(missing_ok=True)

    async def load(self, url: str) -> Json:
        """Returns the result of `navigate`."""
        kinds = self._plan.capture
        # The last page must not log or fetch into this one's record, or stay because only the # differs.
        if self._pages and ("#" in url or "console" in kinds or "har" in kinds):
            await self._run(self._page.timed("navigate", url="about:blank"))
        self._pages += 1
        self._load_cursor = self._cursor
        recording = [self._page.timed("har.start", path=self._path("har"))] if "har" in kinds else []
        results = await self._run(*recording, self._page.navigation(url, allow_partial=True))
        return results[-1]

    async def capture(self, navigation: Json, image_suffix: str) -> Capture:
        if steps := self._page.after_load():
            await self._run(*steps)
        capture = Capture(partial=bool(navigation.get("partial")))
        document = await self._capture_one_document(capture, image_suffix)
        if document.url.startswith("chrome-error:"):
            raise CapdError("NAVIGATION_FAILED", "the page went on to another, which could not be loaded")
        capture.url, capture.title = document.url, document.title
        capture.http_status = navigation.get("httpStatus")
        if document.url.startswith("http"):
            capture.http_status = document.status or capture.http_status
        kinds = self._plan.capture
        if "html" in kinds:
            self._save(capture, "html", document.html.encode())
        if "text" in kinds:
            self._save(capture, "text", document.text.encode())
        if "har" in kinds:
            await self._run(self._page.timed("har.stop"))
            capture.files["har"] = self._path("har")
            with self._path("har").open("rb") as file:
                capture.sha256["har"] = hashlib.file_digest(file, "sha256").hexdigest()
        if "console" in kinds:
            messages = await console.messages(self._client, self._session, self._load_cursor)
            self._save(capture, "console", encode_lines(messages))
        return capture

    async def _capture_one_document(self, capture: Capture, image_suffix: str) -> _Document:
        stills = self._stills(image_suffix)
        wanted = ("html" in self._plan.capture, "text" in self._plan.capture)
        mark, read = (
            self._page.timed("eval", expression=js) for js in (_MARK % self._loaded, _READ % wanted)
        )
        problem = CapdError("CAPTURE_FAILED", "the page kept going on to another while it was captured")
        for tries in range(_CAPTURE_TRIES):
            try:
                if tries and not capture.partial:
                    capture.partial = not await self._wait_until_loaded()
                first, *results, last = await self._run(mark, *stills.values(), read)
                before = msgspec.convert(first.get("value"), _Mark)
                document = msgspec.convert(last.get("value"), _Document)
            except msgspec.ValidationError as error:
                raise CapdError("JS_ERROR", f"the page's scripts keep it from being read: {error}") from None
            except CapdError as error:
                if not faults.may_be_a_new_document(error):
                    raise
                problem = error
                continue
            # A page that rewrites its URL all the time is still one document.
            same_route = document.url == before.url or tries == _CAPTURE_TRIES - 1
            if document.marked and same_route and (before.loaded or capture.partial):
                for kind, result in zip(stills, results, strict=True):
                    capture.files[kind], capture.sha256[kind] = Path(result["path"]), result["sha256"]
                    if kind == "screenshot":
                        capture.pixels = result["width"] * result["height"]
                        cut_short = result.get("truncated") and not self._plan.max_height
                        capture.partial |= bool(cut_short or result.get("partial"))
                return document
        raise problem

    def _stills(self, image_suffix: str) -> dict[Kind, Json]:
        plan, path = self._plan, self._path("screenshot").with_suffix(image_suffix)
        stills: dict[Kind, Json] = {
            "screenshot": self._page.timed(
                "screenshot",
                path=path,
                quality=None if image_suffix.lower() == ".png" else plan.quality,
                full_page=plan.full_page,
                max_height=plan.max_height,
            ),
            "pdf": self._page.timed("pdf", path=self._path("pdf")),
        }
        return {kind: still for kind, still in stills.items() if kind in plan.capture}

    async def _wait_until_loaded(self) -> bool:
        try:
            await self._run(self._page.timed("wait", expression=self._loaded))
        except CapdError as error:
            if error.code != "TIMEOUT":
                raise
            return False
        return True

    async def _run(self, *operations: Json) -> list[Json]:
        reply = await self._client.run(operations, session=self._session)
        self._cursor = reply["cursor"]
        return [outcome["result"] for outcome in reply["results"]]

    def _path(self, kind: Kind) -> Path:
        return self._staging / f"{self._session}.{kind}"

    def _save(self, capture: Capture, kind: Kind, content: bytes) -> None:
        capture.files[kind], capture.sha256[kind] = self._path(kind), hashlib.sha256(content).hexdigest()
        capture.files[kind].write_bytes(content)
