"""Reading a document and its origin's storage."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from ....browser.connection import Channel
from ....wire import Json
from ...javascript import Frame, Handle
from ..loader import entry


class Embedded(Struct, rename="camel"):
    link: str  # what Markdown has for it, if it cannot be read
    is_pdf: bool
    is_lazy: bool


class Reading(Struct, rename="camel"):
    """One document. Its `forms` have a slot for each of its `frames`."""

    title: str
    content_type: str
    url: str
    forms: dict[str, str]
    frames: list[Embedded]
    awaits_images: bool
    may_be_virtual: bool
    too_large: str | None = None


@entry("read/facts.js")
async def ping(page: Channel, /) -> None: ...


@entry("read/facts.js")
async def root_element(frame: Frame, /) -> Handle | None: ...


@entry("read/facts.js")
async def document_node(frame: Frame, /) -> Handle: ...


@entry("read/facts.js")
async def viewport_size(page: Channel, /) -> tuple[int, int]: ...


@entry("read/facts.js")
async def pixel_ratio(page: Channel, /) -> float: ...


@entry("read/facts.js")
async def url_and_title(page: Channel, /) -> tuple[str, str]: ...


@entry("read/facts.js")
async def title_and_refresh(page: Channel, /) -> tuple[str, str]: ...


@entry("read/facts.js")
async def title_and_type(page: Channel, /) -> Json: ...


@entry("read/facts.js")
async def has_text(page: Channel, /) -> bool: ...


@entry("read/facts.js")
async def words_and_source(page: Channel, /) -> tuple[str, str]: ...


@entry("read/facts.js")
async def invalid_selector(page: Channel, selectors: Sequence[str], /) -> str | None: ...


@entry("read/facts.js")
async def compiles(page: Channel, source: str, may_await: bool, /) -> bool: ...


@entry("read/facts.js")
async def painted(page: Channel, /) -> None: ...


@entry("read/content.js")
async def content(frame: Frame, forms: Sequence[str], most_characters: int, /) -> Reading: ...


@entry("read/content.js")
async def frame_owner(frame: Frame, number: int, /) -> Handle: ...


@entry("read/virtual.js")
async def gather_rows(frame: Frame, ms: float, depth: int | None, /) -> Literal["none", "some", "all"]: ...


@entry("read/snapshot.js")
async def snapshot(root: Handle, next_mark: int, most_characters: int, behind_heading: str, /) -> Handle: ...


@entry("read/read_storage.js")
async def read_storage(page: Channel, array_types: Mapping[str, str], /) -> Json: ...


@entry("read/write_storage.js")
async def write_storage(page: Channel, saved: object, array_types: Mapping[str, str], /) -> None: ...


@entry("read/links.js")
async def links(page: Channel, most: int, /) -> list[str]: ...
