"""The static gallery. Its cards come in chunks, so the page is as quick at a million rows as at ten.

The chunks are scripts, because a page opened from `file://` may not fetch.
"""

from collections import Counter
from importlib import resources
from itertools import chain

import msgspec

from ..store import Store
from .manifest import Line

GALLERY = "index.html"

_CHUNK_CARDS = 2000
_TEXT_CHARS = 300

# Index, URL, device, title or error, HTTP status, files, the row it duplicates, and the filters it passes.
_Card = tuple[int, str, str | None, str, int | None, object, int | None, list[str]]


class Gallery:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._first: list[_Card] = []
        self._cards: list[_Card] = []
        self._counts: list[dict[str, int]] = []

    def add(self, line: Line) -> None:
        tags = [str(line.status)]
        if line.blank:
            tags.append("blank")
        if line.duplicate_of is not None:
            tags.append("duplicate")
        if line.partial:
            tags.append("partial")
        if (line.http_status or 0) >= 400:
            tags.append("http")
        text = (f"{line.code}: {line.error}" if line.code else line.title or "")[:_TEXT_CHARS]
        self._cards.append(
            (line.index, line.url, line.device, text, line.http_status, line.files, line.duplicate_of, tags)
        )
        if len(self._cards) == _CHUNK_CARDS:
            self._end_chunk()

    def finish(self) -> None:
        import jinja2

        if self._cards:
            self._end_chunk()
        source = resources.files(__package__).joinpath("gallery.html").read_text()
        page = jinja2.Template(source, autoescape=True).render(counts=self._counts, first=self._first)
        self._store.write(GALLERY, page.encode())

    def _end_chunk(self) -> None:
        if number := len(self._counts):
            script = b"addChunk(%d, %s)\n" % (number, msgspec.json.encode(self._cards))
            self._store.write(f"gallery/{number // 1000:03}/{number % 1000:03}.js", script)
        else:
            self._first = self._cards
        self._counts.append(
            {"all": len(self._cards), **Counter(chain.from_iterable(c[-1] for c in self._cards))}
        )
        self._cards = []
