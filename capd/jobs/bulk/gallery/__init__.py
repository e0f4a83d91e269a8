"""The static gallery. Its cards come in chunks, so the page is as quick at a million rows as at ten.

The chunks are scripts, because a page opened from `file://` may not fetch. The first is in the page itself.
"""

from collections import Counter
from importlib import resources

import msgspec

from ....common.stylesheet import base_stylesheet
from ...store import Store
from ..manifest import Line
from ..plan import Plan
from .cards import Card, card_of
from .copies import Copies

GALLERY = "index.html"

_CHUNK_CARDS = 2000


class Gallery:
    """Takes a dataset's lines in order, and writes its gallery."""

    def __init__(self, store: Store, plan: Plan | None = None) -> None:
        self._store, self._plan = store, plan or Plan()
        self._cards: list[Card] = []
        self._counts: list[dict[str, int]] = []  # for each chunk, how many cards pass each filter
        self._inline: dict[str, object] = {}
        self._copies = Copies(store, lambda number, copies: self._write_chunk("copies", number, copies))

    def add(self, line: Line) -> None:
        self._cards.append(
            card_of(line, self._copies.add(line), self._plan.scale_of(line.index, line.device))
        )
        if len(self._cards) == _CHUNK_CARDS:
            self._end_chunk()

    def finish(self, pages: int = 0) -> None:
        """Write the page. It says that the job is unfinished if the list has more `pages` than were added."""
        import jinja2

        if self._cards:
            self._end_chunk()
        self._copies.flush()
        files = resources.files(__package__)
        page = jinja2.Template(files.joinpath("page.html").read_text("utf-8"), autoescape=True).render(
            name=self._store.location.rpartition("/")[2].encode(errors="replace").decode(),
            style=base_stylesheet() + files.joinpath("page.css").read_text("utf-8"),
            script=files.joinpath("page.js").read_text("utf-8"),
            counts=self._counts,
            inline=msgspec.to_builtins(self._inline),
            done=sum(chunk["all"] for chunk in self._counts),
            pages=pages,
        )
        self._store.write(GALLERY, page.encode())

    def _end_chunk(self) -> None:
        self._write_chunk("cards", len(self._counts), self._cards)
        self._counts.append(Counter(tag for card in self._cards for tag in ("all", *card.tags)))
        self._cards = []

    def _write_chunk(self, series: str, number: int, content: object) -> None:
        if number == 0:
            self._inline[series] = content
        else:
            script = b"addChunk(%s)\n" % msgspec.json.encode(content)
            self._store.write(f"gallery/{series}/{number // 1000:03}/{number % 1000:03}.js", script)
