"""How to prepare a page: the options that every capture command and job shares."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..wire import Json
from ..wire.devices import find_device
from ..wire.operations.page import Milestone
from ..wire.requests import Request, request_line
from ..wire.steps import admit
from ..wire.urls import has_scheme, with_scheme
from .core import PathLike, with_absolute_paths
from .methods import operation

DEFAULT_VIEWPORT = (1280, 720)


class PageOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    viewport: tuple[int, int] | None = None
    scale: float | None = None
    device: str | None = None
    auth: str | None = None
    headers: dict[str, str] = {}
    block: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    wait_until: Milestone = "load"
    wait_for: str | None = None
    js: str | None = None
    steps: tuple[dict[str, Any], ...] = ()
    timeout: float = 30

    @classmethod
    def from_keywords(cls, *, auth: PathLike | None = None, **options: Any) -> "PageOptions":
        """Check a Python caller's keywords. Raises ValueError, naming the wrong one."""
        return msgspec.convert({**options, "auth": auth and str(Path(auth).absolute())}, cls)

    def check(self) -> None:
        """Refuse once, before a job begins, what the daemon would refuse for every page."""
        check_operations([self.opening(), *self.after_load()])

    def opening(self, *, live: bool = False, **fields: Any) -> Json:
        """The `open` operation. A `live` session keeps its size unless one is asked for."""
        viewport = None
        if self.viewport or self.scale or not (self.device or live):
            device = find_device(self.device) if self.device else None
            width, height = self.viewport or ((device.width, device.height) if device else DEFAULT_VIEWPORT)
            viewport = {"width": width, "height": height, "scale": self.scale}
        return self.timed(
            "open",
            viewport=viewport,
            device=self.device,
            auth=self.auth,
            headers=self.headers or None,
            block=self.block or None,
            hide=self.hide or None,
            references=False,
            **fields,
        )

    def navigation(self, url: str, **fields: Any) -> Json:
        return self.timed("navigate", url=url, wait_until=self.wait_until, references=False, **fields)

    def after_load(self) -> list[Json]:
        return self.readying() + self.acting()

    def readying(self) -> list[Json]:
        """What makes the loaded page ready. A video begins after this."""
        return [self.timed("wait", selector=self.wait_for, references=False)] if self.wait_for else []

    def acting(self) -> list[Json]:
        script = [self.timed("eval", expression=self.js, discard=True, references=False)] if self.js else []
        return script + [
            {"timeoutMs": self.timeout * 1000, **with_absolute_paths(step)} for step in self.steps
        ]

    def timed(self, kind: str, **fields: Any) -> Json:
        return operation(kind, timeout_ms=self.timeout * 1000, **fields)


def check_operations(operations: object) -> None:
    """Refuse now what the daemon would refuse only after the page has loaded."""
    admit(msgspec.json.decode(request_line({"operations": operations}), type=Request).operations or [])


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
