"""Streams the events of a JSON trace of any size, however the file is laid out.

Speed comes from decoding a megabyte of events in one call. Where such a batch ends is a guess, from the
text that stood between two earlier events. A wrong guess never decodes, and that stretch is then read an
event at a time.
"""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import msgspec
from msgspec import Raw, Struct

from ..wire.errors import CapdError

_BLOCK = 2**20  # characters
_LONGEST_EVENT = 16 * _BLOCK
_START = re.compile(r'"traceEvents"\s*:\s*\[')
_COMMA = re.compile(r"\s*,?\s*")
_FIRST_KEY = re.compile(r'\{\s*"\w+"')
_GZIP = b"\x1f\x8b"
_PERFETTO = re.compile(r"\n[^{\[]*[\x00-\x08]")


class Event(Struct, gc=False):
    """Times are in microseconds. `args` points into its batch, so keep only what is decoded from it."""

    name: str = ""
    cat: str = ""
    ph: str = ""
    ts: float = 0
    dur: float = 0
    pid: int = 0
    tid: int = 0
    id: str | int = ""
    args: Raw = Raw(b"{}")


_decode_event = msgspec.json.Decoder(Event).decode
_decode_batch = msgspec.json.Decoder(list[Event]).decode
_decode_next = json.JSONDecoder().raw_decode


class _NotATrace(Exception):
    pass


def read_events(path: Path) -> Iterator[list[Event]]:
    """Yield a trace's events in batches. Raises BAD_REQUEST for a file that is not a whole trace."""
    try:
        with path.open("rb") as file:
            content = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            is_utf16 = content.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            with io.TextIOWrapper(content, "utf-16" if is_utf16 else "utf-8-sig", "replace", "") as text:
                yield from _Reader(text).batches()
        return
    except EOFError:
        problem = "it is cut off before its end. Record or copy it again"
    except (gzip.BadGzipFile, zlib.error) as error:
        problem = f"its compression is damaged ({error})"
    except OSError as error:
        problem = error.strerror or str(error)
    except RecursionError:
        problem = "it is not a Chrome trace: its JSON is nested too deeply"
    except _NotATrace as error:
        problem = str(error)
    raise CapdError("BAD_REQUEST", f"cannot read the trace {path}: {problem}")


class _Reader:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text, self._at = "", 0
        self._separator = ""  # from an event's last brace to the next one's first key
        self._ended = False

    def batches(self) -> Iterator[list[Event]]:
        is_in_object = self._find_events()
        while not self._ended:
            if len(self._text) - self._at < _BLOCK:
                self._read_more()
            yield self._many_at_once() or self._one_by_one()
        if is_in_object:
            self._check_rest()

    def _read_more(self, size: int = _BLOCK) -> bool:
        more = self._file.read(size)
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _find_events(self) -> bool:
        """Move to the first event. Returns whether the list is in an object, or is the whole file."""
        self._read_more()
        start = self._text.lstrip()[:1]
        if _PERFETTO.match(self._text[:200]):
            raise _NotATrace("it is in Perfetto's binary format. Record it as .json or .json.gz")
        if start == "[":
            self._at = self._text.index("[") + 1
            return False
        if start != "{":
            raise _NotATrace("it is not a Chrome trace: " + ("it is not JSON" if start else "it is empty"))
        while not (found := _START.search(self._text)):
            self._at = max(0, len(self._text) - 100)
            if not self._read_more():
                raise _NotATrace("it is not a Chrome trace, or is cut off: it has no `traceEvents` list")
        self._at = found.end()
        return True

    def _many_at_once(self) -> list[Event]:
        if self._separator and (end := self._text.rfind(self._separator, self._at) + 1):
            with suppress(ValueError):
                batch = _decode_batch(f"[{self._text[self._at : end]}]")
                self._at = self._past_comma(end)
                return batch
        return []

    def _one_by_one(self) -> list[Event]:
        """Read a block's events, or only enough of the first ones to learn the separator."""
        batch, left = [], _BLOCK if self._separator else 1_000
        while left > 0 and (found := self._next_value()):
            value, length = found
            left -= length
            with suppress(ValueError):  # not an event. The encoding replaces lone surrogates
                batch.append(_decode_event(json.dumps(value, ensure_ascii=False).encode(errors="replace")))
        return batch

    def _next_value(self) -> tuple[object, int] | None:
        """The list's next item and its length, or None at the list's end."""
        while True:
            start = self._past_comma(self._at)
            if self._text.startswith("]", start):
                self._at, self._ended = start + 1, True
                return None
            try:
                value, end = _decode_next(self._text, start)
            except json.JSONDecodeError as error:
                self._complete(error)
                continue
            self._at = self._past_comma(end)
            if key := _FIRST_KEY.match(self._text, self._at):
                self._separator = self._text[end - 1 : key.end()]
            return value, end - start

    def _complete(self, error: json.JSONDecodeError) -> None:
        """Read on, if the error only shows that the text at hand ends within an event."""
        if error.pos < len(self._text) - 10 and not error.msg.startswith("Unterminated"):
            raise _NotATrace(f"its JSON is damaged at {self._text[error.pos : error.pos + 40]!r}")
        if (held := len(self._text) - self._at) > _LONGEST_EVENT:
            raise _NotATrace(f"one of its events is longer than the limit of {_LONGEST_EVENT // _BLOCK} MiB")
        if not self._read_more(max(_BLOCK, held // 2)):
            raise EOFError

    def _past_comma(self, at: int) -> int:
        found = _COMMA.match(self._text, at)
        return found.end() if found else at

    def _check_rest(self) -> None:
        """Raise EOFError unless the object around the events closes. Metadata too long to hold is skipped."""
        self._read_more(_LONGEST_EVENT)
        if len(self._text) < _LONGEST_EVENT:
            try:
                _decode_next('{"":0' + self._text)
            except ValueError:
                raise EOFError from None
            return
        while self._read_more():
            self._at = len(self._text) - 100
        if not self._text.rstrip().endswith("}"):
            raise EOFError
