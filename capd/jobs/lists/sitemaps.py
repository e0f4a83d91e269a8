"""Sitemaps in XML: a list of pages, an index of other sitemaps, or the RSS or Atom feed that may stand in."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.parsers import expat

from .rows import LINE_CHARS

START = re.compile(
    r"\s*<(?:\?xml|!--|!doctype\s|(?:\w+:)?(?:urlset|sitemapindex|rss|feed)(?![\w.-]))", re.IGNORECASE
)

# For each kind of document: the path of an entry, and the child that holds its URL.
_LAYOUTS = {
    "urlset": (["urlset", "url"], "loc"),
    "sitemapindex": (["sitemapindex", "sitemap"], "loc"),
    "rss": (["rss", "channel", "item"], "link"),
    "feed": (["feed", "entry"], "link"),
}
_DETAILS = ("lastmod", "changefreq", "priority")
_DEEPEST = 100


class Location(NamedTuple):
    url: str
    is_sitemap: bool
    details: dict[str, str]


def locations(chunks: Iterable[bytes]) -> Iterator[Location]:
    """Yield a sitemap's entries as its bytes arrive. Raises ValueError, after the entries above the fault."""
    reader = _Reader()
    try:
        begun = False
        for chunk in chunks:
            # Many servers put blank lines before the declaration, which XML forbids.
            if chunk := chunk if begun else chunk.removeprefix(b"\xef\xbb\xbf").lstrip():
                begun = True
                reader.parser.Parse(chunk)
                yield from reader.take()
        reader.parser.Parse(b"", True)
    except (expat.ExpatError, LookupError) as error:
        yield from reader.take()
        raise ValueError(f"its XML is broken: {error}") from None
    yield from reader.take()


class _Reader:
    def __init__(self) -> None:
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = _refuse_entity
        self._path: list[str] = []
        self._prefix, self._url_field = "", ""
        self._entry_path: list[str] = []
        self._fields: dict[str, str] = {}
        self._field: str | None = None  # the one whose text is being read
        self._found: list[Location] = []

    def take(self) -> list[Location]:
        found, self._found = self._found, []
        return found

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._path:
            root = tag.rpartition(":")[2]
            if root not in _LAYOUTS:
                raise ValueError(f"it is a document of <{tag[:40]}>, not <urlset> or <sitemapindex>")
            self._prefix = tag.removesuffix(root)
            self._entry_path, self._url_field = _LAYOUTS[root]
        elif len(self._path) > _DEEPEST:
            raise ValueError(f"its elements are nested deeper than the limit of {_DEEPEST}")
        name = tag.removeprefix(self._prefix)  # an extension's, such as `image:loc`, keeps its own
        is_wanted = name in (self._url_field, *_DETAILS) and attributes.get("rel", "alternate") == "alternate"
        if is_wanted and self._path == self._entry_path and name not in self._fields:
            self._field, self._fields[name] = name, attributes.get("href", "")
        self._path.append(name)

    def _text(self, text: str) -> None:
        if self._field and len(self._fields[self._field]) <= LINE_CHARS:
            self._fields[self._field] += text

    def _end(self, tag: str) -> None:
        self._field = None
        if self._path == self._entry_path:
            fields = {name: text.strip() for name, text in self._fields.items()}
            self._found.append(Location(fields.pop(self._url_field, ""), self._path[-1] == "sitemap", fields))
            self._fields = {}
        self._path.pop()


def _refuse_entity(*declaration: object) -> None:
    raise ValueError("it declares XML entities, which could expand without limit")
