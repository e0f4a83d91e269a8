"""Reading a segment that can't be trusted: after a restart, or when its checksum fails."""

from contextlib import suppress

import msgspec

from .gaps import Ledger
from .segment import Segment


class _Event(msgspec.Struct, gc=False):
    seq: int
    method: str


_decode_event = msgspec.json.Decoder(_Event).decode


def salvage(segment: Segment, ledger: Ledger, *, known_last: int, ceiling: int) -> int:
    """Index the sound lines of `segment` anew, erase the others, and return how many bad lines end it.

    No number above `ceiling` belongs here, nor one that `ledger` has already given up. A line that does not
    follow the one before needs a witness, or one wrong digit would pass an event off as another: the next
    line follows it, the bad lines or a gap before it make up the difference, or it ends the file at
    `known_last`.
    """
    try:
        data = segment.path.read_bytes()
    except FileNotFoundError:
        data = b""
    *lines, torn = data.split(b"\n")
    numbers = [_number(line) for line in lines]
    segment.chunks = []
    previous, bad_lines, end = segment.first - 1, 0, 0
    for line, seq, following in zip(lines, numbers, [*numbers[1:], known_last + 1], strict=False):
        end += len(line) + 1
        in_sequence = seq in (previous + 1, previous + 1 + bad_lines, following - 1) or (
            ledger.rest_of_gap(previous + 1) and ledger.rest_of_gap(seq - 1)
        )
        if in_sequence and previous < seq <= ceiling and not ledger.rest_of_gap(seq):
            event = line.lstrip(b" ") + b"\n"
            segment.index(seq, seq, end - len(event), event)
            previous, bad_lines = seq, 0
        else:
            bad_lines += 1
    if not segment.pins:
        segment.size = len(data)
        with suppress(OSError):  # The index steps over the bad lines in any case.
            _erase_between_chunks(segment, data)
    return bad_lines + bool(torn)


def _number(line: bytes) -> int:
    """The line's sequence number, or 0 if it is no event."""
    try:
        seq = _decode_event(line.decode()).seq
    except (ValueError, msgspec.DecodeError, RecursionError):
        return 0
    return seq if line.lstrip(b" ").startswith(b'{"seq":%d,' % seq) else 0


def _erase_between_chunks(segment: Segment, data: bytes) -> None:
    """Leave a file that jq can read. Spaces take the place of bad lines, so no sound byte has to move."""
    if sum(chunk.size for chunk in segment.chunks) == len(data):
        return
    with segment.path.open("r+b") as file:
        end = 0
        for chunk in segment.chunks:
            if data[end : chunk.offset].strip(b" "):
                file.seek(end)
                file.write(b" " * (chunk.offset - end))
            end = chunk.offset + chunk.size
        file.truncate(end)
    segment.size = end
