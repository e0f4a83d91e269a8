"""Reads WARC files, packed or not. It needs the `warc` extra."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from .entries import CHUNK_BYTES, Entry, Place, header, is_multiplexed, seconds_of
from .matching import Asked

WIRE_BYTES = "capd-Wire-Bytes"  # capd stores a body unpacked, so it notes the size that was sent

_LONGEST_POST = 64 << 20
_END_OF_RECORD = len(b"\r\n\r\n")
_CUT = "it is cut short or corrupt after byte {:,}"


class _Half(NamedTuple):
    """A request or a response. The other half is the record before it or after it."""

    is_request: bool
    ids: set[str]  # its own, and that of the record that it goes with
    names_other: bool
    entry: Entry

    def goes_with(self, other: "_Half") -> bool:
        is_linked = bool(self.ids & other.ids) or not (self.names_other or other.names_other)
        return (
            is_linked
            and self.is_request != other.is_request
            and self.entry.asked.url == other.entry.asked.url
        )


def read_entries(path: str) -> Iterator[Entry]:
    """Raises ValueError for a file that is damaged. A request with no response is one that failed."""
    waiting: _Half | None = None
    with Path(path).open("rb") as file:
        for half in _halves(file, Path(path).stat().st_size):
            if waiting and waiting.goes_with(half):
                request, response = (
                    (half.entry, waiting.entry) if half.is_request else (waiting.entry, half.entry)
                )
                response.asked, response.user_agent = request.asked, request.user_agent
                yield response
                waiting = None
                continue
            if waiting:
                yield waiting.entry
            waiting = half
    if waiting:
        yield waiting.entry


def read_body(path: str, place: Place) -> Iterator[bytes]:
    with Path(path).open("rb") as file:
        file.seek(place.offset)
        yield from _payload(next(WARCIterator(file)))


def _halves(file: IO[bytes], size: int) -> Iterator[_Half]:
    records, reached = WARCIterator(file), 0
    try:
        with redirect_stderr(io.StringIO()) as complaints:  # warcio only prints some faults, and reads on
            for record in records:
                half = _half(record)
                offset, length = records.get_record_offset(), records.get_record_length()
                if record.length is None or record.raw_stream.limit or complaints.getvalue():
                    raise ValueError(_CUT.format(reached))
                reached = offset + length
                if half:
                    half.entry.place = Place("record", offset) if half.entry.size else None
                    yield half
    except ArchiveLoadFailed as error:
        if "non-chunked" in str(error):
            raise ValueError("it was packed as a whole, and not record by record: unpack it") from None
        raise ValueError(_CUT.format(reached) if reached else "it is neither a HAR nor a WARC") from None
    except (AttributeError, EOFError):  # which is how warcio takes a record that lacks its headers
        raise ValueError(_CUT.format(reached)) from None
    if size - reached > _END_OF_RECORD:
        raise ValueError(_CUT.format(reached))


def _half(record: Any) -> _Half | None:
    field, http = record.rec_headers.get_header, record.http_headers
    url = field("WARC-Target-URI", "")
    if not url.startswith(("http:", "https:")) or not (http or record.rec_type == "resource"):
        return None
    entry = Entry(asked=Asked.of("GET", url), time=seconds_of(field("WARC-Date", "")))
    if record.rec_type == "request":
        posted = None if field("WARC-Truncated") else record.content_stream().read(_LONGEST_POST)
        entry.asked = Asked.of(http.protocol, url, posted, header(http.headers, "range"))
        entry.user_agent, entry.failed = header(http.headers, "user-agent"), True
    else:
        _read_response(record, entry)
    other = field("WARC-Concurrent-To")
    return _Half(record.rec_type == "request", {field("WARC-Record-ID"), other} - {None}, bool(other), entry)


def _read_response(record: Any, entry: Entry) -> None:
    field, http = record.rec_headers.get_header, record.http_headers
    status, _, entry.reason = (http.statusline if http else "200 OK").partition(" ")
    entry.status = int(status) if status.isdecimal() else 0
    entry.headers = list(http.headers) if http else [("Content-Type", record.content_type or "")]
    entry.size, entry.is_encoded = sum(map(len, _payload(record))), True
    entry.digest = field("WARC-Payload-Digest", "")
    entry.failed = not entry.status or field("WARC-Truncated") == "disconnect"
    entry.lacks_body = not entry.failed and (record.rec_type == "revisit" or bool(field("WARC-Truncated")))
    entry.is_multiplexed = is_multiplexed(field("WARC-Protocol", ""))
    entry.wire_bytes = int(sent) if (sent := field(WIRE_BYTES, "")).isdecimal() else None


def _payload(record: Any) -> Iterator[bytes]:
    """Yield a body as it was sent, but for its chunks."""
    stream = record.raw_stream
    if record.http_headers and "chunked" in header(record.http_headers.headers, "transfer-encoding").lower():
        stream = ChunkedDataReader(stream)
    return iter(partial(stream.read, CHUNK_BYTES), b"")
