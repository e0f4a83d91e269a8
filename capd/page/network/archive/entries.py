"""What the index keeps of a recorded exchange. Its body stays in the archive."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, msgpack
from msgspec.structs import replace

from .matching import Asked

CHUNK_BYTES = 256 << 10

Headers = list[tuple[str, str]]


class Place(Struct, array_like=True):
    """Where a body is: in a JSON string, in a file of its own, or in the WARC record that starts there."""

    form: Literal["text", "base64", "attachment", "record"]
    offset: int = 0
    length: int = 0
    attachment: str = ""


class Entry(Struct, kw_only=True, omit_defaults=True):
    asked: Asked
    time: float = 0  # when it was recorded, in seconds since 1970
    user_agent: str = ""
    failed: bool = False
    status: int = 0
    reason: str = ""
    headers: Headers = []
    lacks_body: bool = False
    place: Place | None = None  # None if the body is empty
    size: int = 0
    is_encoded: bool = False  # the body is stored as its `Content-Encoding` says
    wire_bytes: int | None = None  # with the headers
    is_multiplexed: bool = False  # it came over HTTP/2 or HTTP/3
    digest: str = ""  # by which a WARC's later record refers to this body
    # From the index:
    number: int = 0
    source: int = 0  # the file's number


_decode = msgpack.Decoder(Entry).decode


def stored_entry(number: int, stored: bytes) -> Entry:
    return replace(_decode(stored), number=number)


def header(headers: Headers, name: str) -> str:
    return next((value for each, value in headers if each.lower() == name), "")


def without(headers: Headers, *names: str) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in names]


def seconds_of(iso_time: str) -> float:
    """Return 0 for what is no time, as in a file that was written by hand."""
    try:
        moment = datetime.fromisoformat(iso_time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        return 0


def is_multiplexed(protocol: str) -> bool:
    return protocol.lower().startswith(("h2", "h3", "http/2", "http/3"))
