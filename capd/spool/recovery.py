"""Making the ledger agree with the segments again: after a restart, or after damage."""

from .folder import Folder
from .gaps import Ledger
from .salvage import salvage
from .segment import Segment
from .state import MAX_SEQ, State


def recover(folder: Folder, state: State | None) -> tuple[Ledger, int]:
    """Take over what an earlier daemon left. Returns the gaps, and the last number it can have used.

    Only the last segment is read now, so a start costs the same with any quota.
    """
    ledger = Ledger(state.gaps, state.lost_bytes) if state else Ledger()
    last_seq = state.last_seq if state else 0
    stopped_cleanly = state is not None and state.boot is None
    folder.take_stock()
    found = list(folder.segments)
    ledger.reasons_from = state.gaps_from if state else found[0].first if found else 0
    for segment, following in zip(found, [*found[1:], None], strict=False):
        known_last = following.first - 1 if following else last_seq
        if following and known_last <= last_seq and not ledger.rest_of_gap(segment.first):
            segment.presume(known_last)
            continue
        # A kill can fall between a write and its record, so the last segment may reach further.
        is_open_ended = not following and not stopped_cleanly
        torn = _salvage(folder, ledger, segment, known_last, MAX_SEQ if is_open_ended else known_last)
        if is_open_ended and torn:
            last_seq = max(last_seq, segment.last + torn)
        elif segment.chunks:
            last_seq = max(last_seq, segment.last)
    _explain_holes(ledger, folder.segments, 1, last_seq)
    return ledger, last_seq


def mend(folder: Folder, ledger: Ledger, segment: Segment) -> None:
    """Read a segment that is unchecked, or was changed or removed behind the daemon's back."""
    last = segment.last
    if segment is folder.open_segment:
        folder.seal()
    _salvage(folder, ledger, segment, last, last)
    _explain_holes(ledger, [segment], segment.first, last)


def _salvage(folder: Folder, ledger: Ledger, segment: Segment, known_last: int, ceiling: int) -> int:
    size = segment.size
    bad_lines = salvage(segment, ledger, known_last=known_last, ceiling=ceiling)
    folder.bytes += segment.size - size
    if not segment.chunks and not segment.pins:
        folder.remove(segment)
    return bad_lines


def _explain_holes(ledger: Ledger, segments: list[Segment], first: int, last: int) -> None:
    """Make a gap of the numbers from `first` to `last` that are neither in `segments` nor in a gap."""

    def explain(start: int, end: int) -> None:
        # Where the record of reasons does not reach, a missing number was most likely evicted.
        ledger.add(start, min(end, ledger.reasons_from - 1), "evicted")
        ledger.add(start, end, "damaged")

    for segment in segments:
        for chunk in segment.chunks:
            if first < chunk.first:
                explain(first, min(chunk.first - 1, last))
            first = chunk.last + 1
    explain(first, last)
