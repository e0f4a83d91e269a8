"""A route: what to do with the requests that a glob matches."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Struct

from . import limits
from .url_globs import matches_url

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
MOST_ROUTES = 1_000


class Route(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    url: Annotated[str, Meta(min_length=1, max_length=8_192)]
    method: Annotated[str, Meta(pattern=r"^[A-Za-z-]+$")] | None = None
    status: Annotated[int, Meta(ge=200, le=599)] | None = None
    headers: dict[str, str] | None = None
    json: Any = UNSET  # since null is JSON too
    body: str | None = None
    file: Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")] | None = None
    delay_ms: Annotated[float, Meta(ge=0, le=600_000)] | None = None
    abort: bool | None = None

    def __post_init__(self) -> None:
        if (self.json is not UNSET) + (self.body is not None) + (self.file is not None) > 1:
            raise ValueError("a route has only one of `json`, `body` and `file`")
        if self.abort and self.answers:
            raise ValueError("a route with `abort` has no answer, so no `status`, `headers` or body")
        for name, value in (self.headers or {}).items():
            if not HEADER_NAME.fullmatch(name) or re.search(r"[\0\r\n]", value):
                raise ValueError(f"the header {name!r} has a character that HTTP does not allow")

    @property
    def answers(self) -> bool:
        parts = self.status, self.headers, self.body, self.file
        return self.json is not UNSET or any(part is not None for part in parts)

    @property
    def name(self) -> str:
        return f"{self.method} {self.url}" if self.method else self.url

    def matches(self, method: str, url: str) -> bool:
        return (self.method or method).upper() == method.upper() and matches_url([self.url], url)


Routes = Annotated[list[Route], Meta(max_length=MOST_ROUTES)]


def read_routes(path: str | Path) -> list[Route]:
    """Read a JSON list of routes, or a single one. A `file` is relative to the list. Raises ValueError."""
    path = Path(path).absolute()
    try:
        require_servable(path)
        written = msgspec.json.decode(path.read_text("utf-8-sig"))
        routes = msgspec.convert([written] if isinstance(written, dict) else written, Routes)
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError) as error:
        raise ValueError(f"{path} is not a JSON list of routes: {error}") from None
    return with_files_in(path.parent, routes)


def with_files_in(folder: Path, routes: list[Route]) -> list[Route]:
    return [msgspec.structs.replace(route, file=route.file and str(folder / route.file)) for route in routes]


def require_servable(file: Path) -> None:
    """Raise ValueError for what is no regular file, or is too large to be one answer."""
    if not file.is_file():
        raise ValueError(f"no such file: {file}")
    if file.stat().st_size > limits.BODY_BYTES:
        raise ValueError(f"{file} is past the limit of {limits.BODY_BYTES // limits.MIB} MiB")
