"""The spool itself: numbering, eviction, reading and pins.

One rule holds between any two calls: each number from 1 to `last_seq` is either in exactly one segment or in
exactly one gap of the ledger, and `state.json` says so. Nothing here syncs a file while events flow: what a
process has written outlives the process, and a reboot without a clean stop gives the spool a new id.
"""

import errno
from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import msgspec

from ..wire.errors import CapdError
from .cursors import Cursors
from .files import File
from .folder import Folder
from .gaps import Discarded, Gap, Reason
from .pins import Pins
from .recovery import mend, recover
from .segment import Segment
from .state import (
    FORMAT_VERSION,
    MAX_SEQ,
    MIN_QUOTA_BYTES,
    RECORDED_GAPS,
    STATE_NAME,
    State,
    StateFile,
    current_boot,
)

_DEFAULT_QUOTA_BYTES = 16 << 20
_MAX_SEGMENTS = 4096  # Gaps and pins end a segment early, and even a tiny file takes a block of the disk.
_SMALLEST_SEGMENT = 16 << 10
_MAX_HEAD_BYTES = len(b'{"seq":%d,' % MAX_SEQ)

T = TypeVar("T")


class Block(msgspec.Struct):
    """Event lines, without their newlines, and gaps: in order, they account for every number up to `last`."""

    entries: list[bytes | Gap]
    last: int


class PinnedSegments(msgspec.Struct):
    """Files and gaps that account for every number up to `last`. The first file may start earlier."""

    paths: list[Path]
    gaps: list[Gap]
    last: int


class Usage(msgspec.Struct, rename="camel"):
    bytes: int
    quota_bytes: int
    pinned_bytes: int
    first_seq: int  # The oldest event held; one past `last_seq` when there is none.
    last_seq: int


class Spool:
    def __init__(self, directory: Path, quota_bytes: int | None) -> None:
        """Lock `directory` and recover what is in it. With no `quota_bytes` it keeps its last quota."""
        self._state = StateFile(directory)
        self._boot: str | None = current_boot()
        self._record_is_stale = False
        self._disk_was_full = False
        self.is_abandoned = False
        self._folder = Folder(directory)
        self._folder.lock()
        self._pins = Pins(self._folder)
        try:
            state = self._state.load()
            keeps_id = state is not None and state.boot in (None, self._boot)
            self._cursors = Cursors(state.id if state and keeps_id else None)
            self._ledger, self.last_seq = recover(self._folder, state)
            self._pins.recover()
            self._set_quota(quota_bytes or (state.quota_bytes if state else _DEFAULT_QUOTA_BYTES))
        except BaseException:
            self._folder.close()
            raise
        self._record(sync=True)  # Or a power cut could bring the last clean stop's record back.
        self._make_room(0)

    def close(self) -> None:
        """Stop cleanly, so that cursors outlive even a reboot."""
        if self._boot is not None:
            self.release_all()
            self._boot = None
            self._record(sync=True)
            self._state.close()
            self._folder.close()

    def has_folder(self) -> bool:
        return self._folder.is_in_place()

    def keep_folder(self) -> bool:
        """Start afresh if the folder was removed. False if there is none to write in."""
        if self.has_folder():
            return True
        self._let_go()
        try:
            if not self.is_abandoned and self._boot is not None:
                self._folder.lock()
                if not (self._folder.path / STATE_NAME).exists():
                    self._record()
                    return True
        except CapdError:
            pass
        except OSError:
            return False
        self.abandon()  # the new folder is another daemon's
        return False

    def abandon(self) -> None:
        """Never touch the disk again. What was held, and every later event, is a gap."""
        self.is_abandoned = True
        self._let_go()

    def _let_go(self) -> None:
        for segment in self._folder.segments:
            self._ledger.add(segment.first, segment.last, "damaged")
        self._state.close()
        self._folder.close()
        self._folder = Folder(self._folder.path)
        self._pins = Pins(self._folder)

    # Cursors

    def cursor(self, seq: int | None = None) -> str:
        return self._cursors.after(self.last_seq if seq is None else seq)

    def position(self, cursor: str | int) -> int:
        """The sequence number that `cursor` stands after."""
        return self._cursors.position(cursor, self.last_seq)

    # Writing

    def append(self, tails: Sequence[bytes]) -> int:
        """Number and store events, and return the first one's number. A failure becomes a gap.

        A tail is an event's line after `{"seq":N,`, with its newline.
        """
        first = self.last_seq + 1
        if sum(map(len, tails)) + _MAX_HEAD_BYTES * len(tails) <= self._segment_bytes:
            self._write(tails)
            return first
        start = size = 0
        for index, tail in enumerate(tails):
            line_bytes = len(b'{"seq":%d,' % (first + index)) + len(tail)
            if size + line_bytes > self._segment_bytes:
                self._write(tails[start:index])
                start, size = index, 0
            if line_bytes > self._quota // 8:
                self._skip(1, line_bytes, "oversize")
                start = index + 1
            else:
                size += line_bytes
        self._write(tails[start:])
        return first

    def _write(self, tails: Sequence[bytes]) -> None:
        if not tails:
            return
        first, last = self.last_seq + 1, self.last_seq + len(tails)
        data = b"".join([b'{"seq":%d,%b' % numbered for numbered in enumerate(tails, first)])
        if self.keep_folder() and self._append(first, last, data):
            self.last_seq = last
            if not self._state.mark(last):
                self._record()
        else:
            self._skip(len(tails), len(data), "io")

    def _append(self, first: int, last: int, data: bytes) -> bool:
        folder, longest = self._folder, self._segment_bytes
        if self._disk_was_full:  # then the disk is the quota, and a segment a small part of that
            longest = min(longest, max(folder.bytes // 16, _SMALLEST_SEGMENT))
        if (segment := folder.open_segment) and segment.size + len(data) > longest:
            folder.seal()
        if not self._make_room(len(data)):
            return False
        try:
            self._despite_full_disk(partial(folder.append, first, last, data), len(data))
        except OSError:
            return False
        return True

    def _despite_full_disk(self, write: Callable[[], T], size: int) -> T:
        """Write. If the disk fills before the quota does, give up the oldest events and try once more."""
        try:
            return write()
        except OSError as error:
            evictable = sum(segment.size for segment in self._folder.segments if not segment.pins)
            if error.errno not in (errno.ENOSPC, errno.EDQUOT) or evictable < size:
                raise
        self._disk_was_full = True
        self._shrink_to(self._folder.bytes - size - _SMALLEST_SEGMENT)  # a disk counts in whole blocks
        return write()

    def _skip(self, events: int, size: int, reason: Reason) -> None:
        """Give the next numbers to a gap. The segment ends here, so a hole inside one is always damage."""
        self._folder.seal()
        self._ledger.add(self.last_seq + 1, self.last_seq + events, reason)
        self._ledger.lost_bytes += size
        self.last_seq += events
        self._record()

    def _make_room(self, size: int) -> bool:
        return self._shrink_to(self._quota - size)

    def _shrink_to(self, size: int) -> bool:
        """Evict the oldest events until the folder holds no more than `size`. False if it still does."""
        folder = self._folder
        if folder.bytes > size:
            folder.sweep()
        while folder.bytes > size or len(folder.segments) > _MAX_SEGMENTS:
            oldest = next((segment for segment in folder.segments if not segment.pins), None)
            if oldest is None:
                break
            self._ledger.add(oldest.first, oldest.last, "evicted")
            self._ledger.lost_bytes += oldest.size
            self._record()
            if not folder.remove(oldest):
                break  # Giving up more events would free nothing either.
        return folder.bytes <= size

    def _record(self, *, sync: bool = False) -> None:
        if not self.has_folder():
            return
        gaps = self._ledger.gaps[-RECORDED_GAPS:]
        state = State(
            last_seq=self.last_seq,
            version=FORMAT_VERSION,
            id=self._cursors.id,
            boot=self._boot,
            quota_bytes=self._wanted_quota,
            lost_bytes=self._ledger.lost_bytes,
            gaps_from=gaps[0].first if len(self._ledger.gaps) > len(gaps) else self._ledger.reasons_from,
            gaps=gaps,
        )
        try:
            self._state.save(state, sync=sync)
            self._record_is_stale = False
        except OSError:
            if not self._state.withdraw() and not self._record_is_stale:
                # The next daemon will count on from the old record, so it must not know the coming cursors.
                self._cursors.renew()
                self._record_is_stale = True

    # Reading

    def read(self, after: int, max_bytes: int = 1 << 20) -> Block:
        """What follows `after`, ending with the line that reaches `max_bytes`."""
        entries: list[bytes | Gap] = []
        while after < self.last_seq and (max_bytes > 0 or not entries):
            piece, after = self.read_piece(after, max_bytes)
            if isinstance(piece, Gap):
                entries.append(piece)
            else:
                entries += piece.split(b"\n")[:-1]
                max_bytes -= len(piece)
        return Block(entries, after)

    def read_piece(self, after: int, max_bytes: int) -> tuple[bytes | Gap, int]:
        """The gap or the run of lines that follows `after` (below `last_seq`), and its last number."""
        while not (gap := self._ledger.rest_of_gap(after + 1)):
            segment = self._folder.segments[self._segment_index(after + 1)]
            try:
                if found := segment.read(after + 1, max(max_bytes, 1)):
                    return found
                self._mend(segment)
            except OSError:  # Perhaps only out of descriptors: the next reader may fare better.
                return Gap(after + 1, segment.last, "io"), segment.last
        return gap, gap.last

    def _mend(self, segment: Segment) -> None:
        if self.keep_folder() and segment in self._folder.segments:
            mend(self._folder, self._ledger, segment)
            self._record()
            self._make_room(0)

    def _segment_index(self, seq: int) -> int:
        return max(bisect_right(self._folder.segments, seq, key=attrgetter("first")) - 1, 0)

    def usage(self) -> Usage:
        oldest = (segment.chunks[0].first for segment in self._folder.segments if segment.chunks)
        first_seq = next(oldest, self.last_seq + 1)
        return Usage(self._folder.bytes, self._quota, self._pins.bytes, first_seq, self.last_seq)

    def discarded(self) -> Discarded:
        gaps = self._ledger.gaps
        events = sum(gap.last - gap.first + 1 for gap in gaps)
        return Discarded(events, self._ledger.lost_bytes, gaps[-RECORDED_GAPS:])

    # Pins

    def pin_segments(self, owner: Hashable, after: int) -> PinnedSegments:
        """Pin the segments that hold events past `after`, oldest first, as many as the pins' share allows."""
        self.keep_folder()
        paths: list[Path] = []
        added: list[File] = []
        last = self.last_seq
        for segment in self._folder.segments[self._segment_index(after + 1) :]:
            if segment.last > after and (segment.is_unchecked or not segment.pins):
                with suppress(OSError):
                    if not segment.is_intact():
                        self._mend(segment)
            if not segment.chunks or segment.last <= after:
                continue
            if not segment.pins and not self._can_pin(segment.size):
                if not paths:
                    raise self._pins_are_full("the next segment", 'replay without "files"')
                last = segment.first - 1
                break
            if segment is self._folder.open_segment:
                self._folder.seal()
            if self._pins.add(owner, segment):
                added.append(segment)
            paths.append(segment.path)
        self._record_pins(owner, added)
        return PinnedSegments(paths, self._ledger.within(after + 1, last), last)

    def store(self, owner: Hashable, data: bytes) -> Path:
        """Keep a large result in a file that stays until `owner` is released."""
        subject = f"the operation did run, but its result of {len(data):,} bytes"
        remedy = 'ask for it inline with "inlineBytes": null'
        if not self._can_pin(len(data)):
            raise self._pins_are_full(subject, remedy)
        if not (self.keep_folder() and self._make_room(len(data))):
            raise CapdError("SPOOL_QUOTA", f"{subject} finds no room in {self._folder.path}: {remedy}")
        try:
            file = self._despite_full_disk(
                partial(self._folder.write_new, "result", ".json", data), len(data)
            )
        except OSError as error:
            message = f"{subject} could not be written ({error.strerror}): {remedy}"
            raise CapdError("SPOOL_QUOTA", message) from error
        self._pins.add(owner, file)
        self._record_pins(owner, [file])
        return file.path

    def owners(self) -> list[Hashable]:
        return list(self._pins.by_owner)

    def has_pins(self, owner: Hashable) -> bool:
        return owner in self._pins.by_owner

    def release(self, owner: Hashable) -> None:
        if self.has_pins(owner) and not self.has_folder():
            self._let_go()
        if not self.has_pins(owner):
            return
        self._pins.release(owner)
        self._set_quota(self._wanted_quota)
        self._make_room(0)

    def release_all(self) -> None:
        for owner in self.owners():
            self.release(owner)

    def _record_pins(self, owner: Hashable, files: list[File]) -> None:
        data = self._pins.record_of(owner, files)
        if files and self._pins.record_bytes + len(data) <= self._quota // 32 and self._make_room(len(data)):
            self._pins.record(owner, data)

    def _can_pin(self, size: int) -> bool:
        return self._pins.bytes + size <= self._wanted_quota * 3 // 4

    def _pins_are_full(self, subject: str, remedy: str) -> CapdError:
        return CapdError(
            "SPOOL_QUOTA",
            f"{subject} does not fit in the spool, where pinned files may take "
            f"{self._wanted_quota * 3 // 4:,} bytes and already take {self._pins.bytes:,}: {remedy}, "
            "or raise spoolQuotaMiB",
        )

    # The quota

    def resize(self, quota_bytes: int) -> None:
        """Change the quota. While pinned files need more, it shrinks only as far as they allow."""
        if quota_bytes != self._wanted_quota:
            self.keep_folder()
            self._set_quota(quota_bytes)
            self._record()
            self._make_room(0)

    def _set_quota(self, quota_bytes: int) -> None:
        if quota_bytes < MIN_QUOTA_BYTES:
            raise ValueError(f"a spool needs a quota of at least {MIN_QUOTA_BYTES} bytes")
        self._wanted_quota = quota_bytes
        self._quota = max(quota_bytes, self._pins.bytes * 4 // 3)
        self._segment_bytes = min(self._quota // 16, 4 << 20)
