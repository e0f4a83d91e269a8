"""Reading a document and its origin's storage."""

from collections.abc import Mapping, Sequence

from ....browser.connection import Channel
from ....wire import Json
from ...javascript import Frame, Handle
from ..loader import entry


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
async def compiles(page: Channel, source: str, /) -> bool: ...


@entry("read/content.js")
async def content(page: Channel, wanted: Mapping[str, bool], most_characters: int, /) -> Json: ...


@entry("read/snapshot.js")
async def snapshot(root: Handle, next_mark: int, most_characters: int, behind_heading: str, /) -> Handle: ...


@entry("read/read_storage.js")
async def read_storage(page: Channel, array_types: Mapping[str, str], /) -> Json: ...


@entry("read/write_storage.js")
async def write_storage(page: Channel, saved: object, array_types: Mapping[str, str], /) -> None: ...


@entry("read/links.js")
async def links(page: Channel, most: int, /) -> list[str]: ...
