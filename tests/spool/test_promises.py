"""The quota, cursors, gaps and pins, case by case."""

import json
import stat

import pytest

from capd.spool import Gap
from tests.support.errors import fails
from tests.support.spool import account, crash, disk_bytes, line, tail


def test_an_event_is_one_line_in_a_private_file(spool, folder):
    assert spool.append([tail("one"), tail("two")]) == 1
    (segment,) = folder.glob("*.jsonl")
    assert [json.loads(each)["seq"] for each in segment.read_text().splitlines()] == [1, 2]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    spool.store("a", b"{}")
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}


def test_a_second_spool_is_refused_before_it_touches_anything(spool, open_spool, folder):
    spool.append([tail()])
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with fails("BUSY"):
        open_spool()
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_cursors(spool):
    spool.append([tail()] * 3)
    assert [spool.position(each) for each in (0, 3, "2", spool.cursor(), spool.cursor(1))] == [0, 3, 2, 3, 1]


@pytest.mark.parametrize("cursor", [4, -1, "", "x", "0badc0de:1", "1:2:3", "9" * 5000, "\u0661"])
def test_a_bad_cursor_gives_the_start(spool, cursor):
    spool.append([tail()] * 3)
    with fails("BAD_CURSOR", spool.cursor(0)) as caught:
        spool.position(cursor)
    assert caught.value.details == {"start": spool.cursor(0)}


def test_oversize_begins_one_byte_past_an_eighth(spool):
    room = spool.usage().quota_bytes // 8 - len(line(1, tail())) - 1
    spool.append([tail("x" * room), tail("x" * (room + 1)), tail()])
    assert account(spool) == {1: line(1, tail("x" * room)), 2: "oversize", 3: line(3, tail())}


def test_many_oversize_events_are_one_gap_and_evict_nothing(spool):
    spool.append([tail(), *[tail("x" * 9_000)] * 500])
    assert spool.read(0).entries == [line(1, tail()), Gap(2, 501, "oversize")]
    assert spool.discarded().bytes > 500 * 9_000


def test_endless_gaps_take_bounded_room(open_spool, folder):
    spool = open_spool()
    for _ in range(3_000):
        spool.append([tail(), tail("x" * 9_000)])
    assert len(spool._ledger.gaps) < 5_000
    assert len(spool.discarded().ranges) <= 48
    before = account(spool)
    crash(spool)
    spool = open_spool()
    after = account(spool)
    assert all(after[seq] == entry for seq, entry in before.items() if isinstance(entry, bytes))
    assert after[6_000] == "oversize" and "damaged" not in after.values()
    assert disk_bytes(folder) <= spool.usage().quota_bytes
    spool.close()


def test_a_read_is_bounded_and_always_advances(spool):
    spool.append([tail()] * 100)
    assert spool.read(10, 0).entries == [line(11, tail())]
    assert spool.read(10, 3 * len(line(11, tail()))).last == 13
    assert (spool.read(100).entries, spool.read(100).last) == ([], 100)


def test_a_pinned_segment_stays_as_it_was_while_the_rest_turns_over(spool):
    spool.append([tail("kept")])
    (path,) = spool.pin_segments("a", 0).paths
    spool.pin_segments("b", 0)
    spool.release("a")
    spool.append([tail("x" * 1_000)] * 200)
    assert path.read_bytes() == line(1, tail("kept")) + b"\n"
    assert list(account(spool).values())[:2] == [line(1, tail("kept")), "evicted"]
    spool.release("b")
    spool.append([tail("x" * 1_000)] * 10)
    assert not path.exists()


def test_pins_stop_at_three_quarters(spool):
    share = spool.usage().quota_bytes * 3 // 4
    path = spool.store("a", b"1" * share)
    with fails("SPOOL_QUOTA", "did run.*inlineBytes"):
        spool.store("b", b"1")
    spool.append([tail()])
    with fails("SPOOL_QUOTA", "files"):
        spool.pin_segments("b", 0)
    assert path.stat().st_size == share
    spool.release_all()
    assert not path.exists()
    assert spool.pin_segments("b", 0).last == 1


def test_an_unknown_quota_deletes_nothing(open_spool):
    spool = open_spool(32 << 20)
    spool.append([tail("x" * (1 << 20))] * 20)
    spool.close()
    spool = open_spool(None)
    assert (spool.usage().quota_bytes, spool.usage().first_seq) == (32 << 20, 1)
    spool.close()


def test_a_strangers_file_counts_and_is_left_alone(open_spool, folder):
    folder.mkdir()
    (folder / "notes.txt").write_bytes(b"x" * 30_000)
    spool = open_spool()
    spool.append([tail("x" * 1_000)] * 200)
    assert disk_bytes(folder) == spool.usage().bytes <= spool.usage().quota_bytes
    assert (folder / "notes.txt").exists()
    spool.close()
