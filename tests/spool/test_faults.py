"""Each system call that changes the disk fails in turn: once, for a while, for good, or with the process."""

import errno
import os
import shutil
from contextlib import suppress
from itertools import count

import pytest

from capd import CapdError
from tests.support.spool import account, crash, disk_bytes, line, tail

QUOTA = 64 << 10
CALLS = ("open", "write", "pwrite", "ftruncate", "unlink")  # The spool never renames.


class Killed(BaseException):
    pass


class Disk:
    """Fails the calls whose turn is in `failing`. A failing write gets half of its bytes through."""

    def __init__(self, monkeypatch):
        self.failing, self.error, self.turn = range(0), None, 0
        for name in CALLS:
            monkeypatch.setattr(os, name, self._faulty(name, getattr(os, name)))

    def _faulty(self, name, real):
        def call(*arguments, **options):
            self.turn += 1
            if self.turn not in self.failing:
                return real(*arguments, **options)
            if name == "write":
                real(arguments[0], arguments[1][: len(arguments[1]) // 2])
            raise self.error

        return call


def work(spool, folder, seen):
    """Appends, evicts, skips, pins and releases. `seen` gets each cursor that a client could have had."""
    for step in range(14):
        tails = [tail(f"{step}" * 2_500)] * 2 + [tail("x" * 9_000)] * (step % 5 == 4)
        for seq, each in enumerate(tails, spool.append(tails)):
            seen[spool.cursor(seq)] = line(seq, each)
        if step == 3:
            with suppress(CapdError):
                assert spool.store("a", b"7" * 20_000).read_bytes() == b"7" * 20_000
        if step == 10:
            spool.release("a")
        assert disk_bytes(folder) <= spool.usage().bytes <= QUOTA


def check(spool, seen):
    """A cursor is refused as another spool's, or means what it meant."""
    found = account(spool)
    for cursor, expected in seen.items():
        if cursor.partition(":")[0] == spool.cursor().partition(":")[0]:
            assert found[spool.position(cursor)] in (expected, "evicted", "oversize", "io")
    return found


@pytest.mark.parametrize("failures", [1, 3, 10_000, "kill"])
def test_each_call_fails_in_turn(open_spool, folder, monkeypatch, failures):
    disk = Disk(monkeypatch)
    for first in count(1):
        shutil.rmtree(folder, ignore_errors=True)
        spool, seen = open_spool(), {}
        start = spool.cursor(0)
        disk.turn = 0
        disk.failing = range(first, first + (1 if failures == "kill" else failures))
        disk.error = Killed() if failures == "kill" else OSError(errno.ENOSPC, "No space left on device")
        with suppress(Killed):
            work(spool, folder, seen)
            check(spool, seen)
        reached, disk.failing = disk.turn >= first, range(0)
        crash(spool)

        spool = open_spool()
        check(spool, seen)
        assert failures != "kill" or spool.cursor(0) == start
        seq = spool.append([tail("after")])
        assert account(spool, seq - 1) == {seq: line(seq, tail("after"))}
        assert disk_bytes(folder) == spool.usage().bytes <= QUOTA
        spool.close()
        if not reached:
            break
    assert first > 80


@pytest.mark.parametrize("room", [20_000, 300_000])
def test_on_a_disk_smaller_than_the_quota_the_oldest_go_first(open_spool, folder, monkeypatch, room):
    def write(descriptor, data, real=os.write):
        if (free := room - disk_bytes(folder)) <= 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(descriptor, data[:free])

    spool = open_spool(16 << 20)
    monkeypatch.setattr(os, "write", write)
    for _ in range(1_000):
        spool.append([tail("x" * 1_000)])
    assert spool.usage().bytes > room - 50_000
    assert spool.store("a", b"7" * (room // 4)).read_bytes() == b"7" * (room // 4)
    spool.append([tail("x" * 1_000)])
    first = spool.usage().first_seq
    kept = {seq: line(seq, tail("x" * 1_000)) for seq in range(first, 1_002)}
    assert kept and account(spool) == dict.fromkeys(range(1, first), "evicted") | kept
    spool.close()


def test_a_full_disk_is_an_io_gap_that_survives_a_kill(open_spool, monkeypatch):
    def full(descriptor, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    spool = open_spool()
    spool.append([tail()])
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", full)
        assert [spool.append([tail()] * 2) for _ in range(2)] == [2, 4]
    cursor = spool.cursor()
    crash(spool)
    spool = open_spool()
    assert spool.cursor() == cursor
    spool.append([tail()])
    assert list(account(spool).values()) == [line(1, tail()), *["io"] * 4, line(6, tail())]
    spool.close()
