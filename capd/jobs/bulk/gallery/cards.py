"""What the gallery shows of a manifest's line."""

import re
from itertools import islice

import msgspec
from msgspec import Struct

from ....wire.arrival_notes import redirected
from ....wire.errors import is_error_status
from ..manifest import Line
from ..plan import Kind

_TEXT_CHARS, _MESSAGE_CHARS, _META_COLUMNS = 300, 1000, 30
_LONG_WORD = re.compile(r"(?<!\S)(\S{60})\S{20,}(\S{40})")


class Card(Struct, rename="camel", omit_defaults=True, gc=False):
    index: int
    url: str
    tags: list[str]  # the filters that it passes
    files: dict[Kind, str]
    device: str | None = None
    title: str | None = None
    error: str | None = None
    http_status: int | None = None
    final_url: str | None = None  # only if it is another
    duplicate_of: int | None = None
    notes: list[tuple[str, str]] = []
    meta: list[tuple[str, str]] = []
    copies: int | None = None  # the chunk with copies of its files
    scale: float = 1  # the picture's pixels for each of the page's


def card_of(line: Line, copies: int | None, scale: float) -> Card:
    notes = [(str(note.code), _message(note.text)) for note in line.notes or ()]
    passes = {
        line.status: True,
        "http": is_error_status(line.http_status),
        "blank": line.blank,
        "duplicate": line.duplicate_of is not None,
        "partial": line.partial,
        **{code: True for code, _ in notes},
    }
    columns = list(islice(msgspec.json.decode(line.meta).items(), _META_COLUMNS))
    if bytes(line.value) != b"null":
        columns.append(("value", line.value))
    return Card(
        index=line.index,
        url=line.url,
        tags=[tag for tag, passed in passes.items() if passed],
        files=line.files,
        device=line.device,
        title=line.title and _shortened(line.title),
        error=line.code and _message(f"{line.code}: {line.error}"),
        http_status=line.http_status,
        final_url=line.final_url if _is_elsewhere(line.url, line.final_url or line.url) else None,
        duplicate_of=line.duplicate_of,
        notes=notes,
        meta=[(_shortened(name), _shortened(_as_text(value))) for name, value in columns],
        copies=copies,
        scale=scale,
    )


def _is_elsewhere(url: str, final_url: str) -> bool:
    """Chrome spells a URL in its own way, which is no redirect."""
    has_new_scheme = url.partition(":")[0] != final_url.partition(":")[0]
    return url != final_url and (has_new_scheme or bool(redirected(url, final_url, final_url)))


def _message(text: str) -> str:
    """Word an error or a note for the command line, with long URLs shortened so that the cause shows."""
    return _shortened(_LONG_WORD.sub(r"\1…\2", text), _MESSAGE_CHARS)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _shortened(text: str, most: int = _TEXT_CHARS) -> str:
    return text if len(text) <= most else f"{text[: most * 2 // 3]}…{text[-(most // 3) :]}"
