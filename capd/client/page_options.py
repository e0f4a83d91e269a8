"""How to prepare a page: the options that every capture command and job shares."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from ..common.archive_files import archive_digest, file_sha256
from ..secrets.fingerprints import fingerprint, header_fingerprints, script_fingerprint
from ..wire import Json
from ..wire.devices import DEFAULT_SIZE, read_size
from ..wire.errors import CapdError
from ..wire.operations import KINDS
from ..wire.operations.actions import Action
from ..wire.operations.opening import SHARED_OPTIONS, HttpAuth
from ..wire.operations.page import Milestone
from ..wire.requests import Request, request_line
from ..wire.routes import Route, read_routes
from ..wire.steps import admit
from ..wire.urls import has_scheme, origin_of, with_scheme
from .core import PathLike, with_absolute_paths
from .methods import operation, with_lists

_NAVIGATION_MS = 5_000

_SHARED = [(each.name, each.annotation, None) for each in SHARED_OPTIONS]
_SharedOptions: Any = msgspec.defstruct("SharedOptions", _SHARED, frozen=True, kw_only=True)


class PageOptions(_SharedOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):  # type: ignore[misc,call-arg]
    """These, and each option of `open` that has a flag."""

    viewport: tuple[int, int] | None = None
    scale: float | None = None
    device: str | None = None
    http_auth: HttpAuth | str | None = None  # USER:PASSWORD, until `for_urls` has given it its origin
    wait_until: Milestone | None = None  # None leaves it to the command
    wait_for: str | None = None
    js: str | None = None
    steps: tuple[dict[str, Any], ...] = ()
    timeout: float = 30

    @classmethod
    def from_keywords(cls, *, auth: PathLike | None = None, **options: Any) -> "PageOptions":
        """Check a Python caller's keywords. Raises ValueError, naming the wrong one."""
        if isinstance(size := options.get("viewport"), str):
            options["viewport"] = read_size(size)
        if isinstance(routes := options.get("routes"), str | os.PathLike):
            options["routes"] = read_routes(Path(routes))
        return msgspec.convert(with_absolute_paths({**with_lists(options), "auth": auth}), cls)

    def check(self) -> None:
        """Refuse once, before a job begins, what the daemon would refuse for every page."""
        check_operations([self.for_urls(["localhost"]).opening(), *self.after_load()])

    def for_urls(self, urls: Iterable[str]) -> "PageOptions":
        """Give a login of USER:PASSWORD the origin of these URLs. Raises CapdError if they have several."""
        if not isinstance(self.http_auth, str):
            return self
        username, colon, password = self.http_auth.partition(":")
        origins: set[str] = set()
        for url in urls:
            with suppress(ValueError):  # such a URL fails on its own
                origins.add(origin_of(url))
        if not colon or len(origins) != 1:
            problem = (
                f"is for one origin, and the URLs have {len(origins)}" if colon else "must be USER:PASSWORD"
            )
            raise CapdError("BAD_REQUEST", f"`httpAuth` {problem}")
        login = HttpAuth(username=username, password=password, origin=origins.pop())
        return msgspec.structs.replace(self, http_auth=login)

    def opening(self, *, live: bool = False, **fields: Any) -> Json:
        """Return the `open` operation. A `live` session keeps what is not asked for, its size too."""
        size = self.viewport or (None if self.device or live else DEFAULT_SIZE)
        shared = {each.name: getattr(self, each.name) or None for each in SHARED_OPTIONS}
        viewport = size and {"width": size[0], "height": size[1]}
        own = {"viewport": viewport, "scale": self.scale, "device": self.device, "references": False}
        return self.timed("open", **(shared | own | fields))

    def recorded(self) -> dict[str, Any]:
        """Return what decides how a page looks, for `job.json`. That gets shared, so secrets stay out.

        An option that is not set is left out, so a record from before the option existed says the same.
        """
        shared = {
            each.wire_name: each.option.flag.record(getattr(self, each.name) or None)
            for each in SHARED_OPTIONS
            if each.option.flag
        }
        shared |= {
            "archive": self.archive and archive_digest(self.archive),
            "routes": _fingerprint_of(self.routes),
        }
        return {
            "viewport": self.viewport,
            "scale": self.scale,
            "device": self.device,
            **{name: value for name, value in shared.items() if value is not None},
            "waitUntil": self.wait_until or "settled",
            "waitFor": self.wait_for,
            "headers": header_fingerprints(self.headers or {}),
            "js": self.js and script_fingerprint(self.js),
            "steps": fingerprint(self.steps) if self.steps else None,
        }

    def navigation(self, url: str, **fields: Any) -> Json:
        return self.timed("navigate", url=url, wait_until=self.wait_until, references=False, **fields)

    def by_default(self, wait_until: Milestone) -> "PageOptions":
        """Return these options with a command's default for `wait_until`."""
        return msgspec.structs.replace(self, wait_until=self.wait_until or wait_until)

    @property
    def settles(self) -> bool:
        return self.wait_until in (None, "settled")

    @property
    def animations(self) -> str | None:
        """That field of `screenshot` and `pdf`. Who asks for an early picture gets the page as it is."""
        return None if self.settles else "leave"

    def after_load(self) -> list[Json]:
        """Return all that comes between the load and the capture."""
        operations = self.readying() + self.acting()
        return [*operations, self.timed("wait", settled=True)] if operations and self.settles else operations

    def readying(self) -> list[Json]:
        """What makes the loaded page ready. A video begins after this."""
        return [self.timed("wait", selector=self.wait_for, references=False)] if self.wait_for else []

    def acting(self) -> list[Json]:
        script = [self.timed("eval", expression=self.js, discard=True, references=False)] if self.js else []
        return script + [self._step_defaults(step) | with_absolute_paths(step) for step in self.steps]

    def _step_defaults(self, step: Json) -> Json:
        """A step waits no longer than the command does, unless it says so itself."""
        kind = step.get("kind", "")
        if self.settles or "waitUntil" in step:
            return self.timed(kind)
        if kind in ("navigate", "back", "reload"):
            return self.timed(kind, wait_until=self.wait_until)
        if issubclass(KINDS.get(kind, object), Action):
            return self.timed(kind, wait_until="domcontentloaded", wait_ms=_NAVIGATION_MS)
        return self.timed(kind)

    def timed(self, kind: str, **fields: Any) -> Json:
        return operation(kind, timeout_ms=self.timeout * 1000, **fields)


def _fingerprint_of(routes: list[Route] | None) -> str | None:
    """A route's file counts by its content, wherever it lies."""
    by_content = [
        msgspec.structs.replace(each, file=each.file and file_sha256(each.file)) for each in routes or ()
    ]
    return fingerprint(by_content) if by_content else None


def check_operations(operations: object) -> None:
    """Refuse now what the daemon would refuse only after the page has loaded."""
    admit(msgspec.json.decode(request_line({"operations": operations}), type=Request).operations or [])


def read_steps(text: str) -> tuple[Json, ...]:
    """Read a list of operations, a request that holds one, or a single operation. Raises ValueError."""
    steps = msgspec.json.decode(text)
    if isinstance(steps, dict):
        steps = steps.get("operations", [steps])
    check_operations(steps)
    return tuple(steps)


def page_url(typed: str) -> str:
    """The URL of what a user typed: a URL, one with no scheme, or a local file. Raises ValueError."""
    if has_scheme(typed) and "://" in typed:
        return typed.strip()
    for cut in (len(typed), typed.find("?"), typed.find("#")):
        if cut > 0 and os.path.isfile(typed[:cut]):  # noqa: PTH113 - pathlib raises for a very long name
            return Path(typed[:cut]).resolve().as_uri() + typed[cut:]
    if not typed.strip() or typed.startswith(("/", "./", "../")) or _looks_like_a_page(typed):
        raise ValueError(f"no such file: {typed!r}")
    return with_scheme(typed)


def _looks_like_a_page(typed: str) -> bool:
    """`card.html` and `docs/card.html` are files that are missing, since no host has such a name."""
    first = typed.partition("/")[0]
    is_host = "." in first or ":" in first or first == "localhost"
    return first.endswith((".html", ".htm")) or (not is_host and typed.endswith((".html", ".htm")))
