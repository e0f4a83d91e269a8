"""Making the ledger agree with the segments again: after a restart, or after damage."""

from .folder import Folder
from .gaps import Ledger, Reason
from .salvage import salvage
from .segment import Segment
from .state import MAX_SEQ, State


def recover(folder: Folder, state: State | None) -> tuple[Ledger, int]:
    """Index what an earlier daemon left. Returns the gaps, and the last number that it can have given out."""
    ledger = Ledger(state.gaps, state.lost_bytes) if state else Ledger()
    last_seq = state.last_seq if state else 0
    stopped_cleanly = state is not None and state.boot is None
    folder.take_stock()
    found = list(folder.segments)
    for segment, following in zip(found, [*found[1:], None], strict=False):
        known_last = following.first - 1 if following else last_seq
        # A kill can fall between a write and its record, so the last segment may reach further.
        is_open_ended = not following and not stopped_cleanly
        torn = _salvage(folder, ledger, segment, known_last, MAX_SEQ if is_open_ended else known_last)
        if is_open_ended and torn:
            last_seq = max(last_seq, segment.last + torn)
        elif segment.chunks:
            last_seq = max(last_seq, segment.last)
    # Where the record of reasons does not reach, a missing number was most likely evicted.
    gaps_from = state.gaps_from if state else found[0].first if found else 0
    _explain_holes(ledger, folder.segments, 1, min(gaps_from - 1, last_seq), "evicted")
    _explain_holes(ledger, folder.segments, 1, last_seq, "damaged")
    return ledger, last_seq


def mend(folder: Folder, ledger: Ledger, segment: Segment) -> None:
    """Account for a segment that was changed or removed behind the daemon's back."""
    last = segment.last
    if segment is folder.open_segment:
        folder.seal()
    _salvage(folder, ledger, segment, last, last)
    _explain_holes(ledger, [segment], segment.first, last, "damaged")


def _salvage(folder: Folder, ledger: Ledger, segment: Segment, known_last: int, ceiling: int) -> int:
    size = segment.size
    bad_lines = salvage(segment, ledger, known_last=known_last, ceiling=ceiling)
    folder.bytes += segment.size - size
    if not segment.chunks and not segment.pins:
        folder.remove(segment)
    return bad_lines


def _explain_holes(ledger: Ledger, segments: list[Segment], first: int, last: int, reason: Reason) -> None:
    """Give `reason` to the numbers from `first` to `last` that are neither in `segments` nor in a gap."""
    for segment in segments:
        for chunk in segment.chunks:
            if first < chunk.first:
                ledger.add(first, min(chunk.first - 1, last), reason)
            first = chunk.last + 1
    ledger.add(first, last, reason)
