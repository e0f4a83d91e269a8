"""Restarts, and files that were cut, garbled or removed."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from capd.spool import log
from tests.support.errors import fails
from tests.support.spool import account, crash, disk_bytes, line, tail

SAMPLE = Path(__file__).parents[1] / "formats" / "spool-v1"


def snapshot(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def restore(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)


def three_segments(spool):
    """Events 1 to 5, 6 to 10 and 11 to 15."""
    for first in (1, 6, 11):
        spool.append([tail(seq) for seq in range(first, first + 5)])
        spool.pin_segments("sealer", 0)
    spool.release_all()
    return account(spool)


def readable_by_jq(folder):
    return [
        json.loads(each)["seq"]
        for path in sorted(folder.glob("*.jsonl"))
        for each in path.read_text().splitlines()
    ]


@pytest.mark.parametrize("stop", [crash, log.Spool.close])
def test_the_last_segment_cut_at_every_byte(open_spool, folder, stop):
    spool = open_spool()
    whole, cursor = three_segments(spool), spool.cursor()
    stop(spool)
    files = snapshot(folder)
    name = "0000000000000011.jsonl"
    for length in range(len(files[name])):
        restore(folder, files | {name: files[name][:length]})
        spool = open_spool()
        kept = 10 + files[name][:length].count(b"\n")
        assert account(spool) == {seq: entry if seq <= kept else "damaged" for seq, entry in whole.items()}
        assert spool.position(cursor) == 15
        assert spool.append([tail()]) == 16
        assert readable_by_jq(folder) == [*range(1, kept + 1), 16]
        spool.close()


def test_a_kill_between_the_write_and_its_record_keeps_whole_lines(open_spool, folder):
    spool = open_spool()
    spool.append([tail()])
    crash(spool)
    with next(folder.glob("*.jsonl")).open("ab") as segment:
        segment.write(line(2, tail()) + b"\n" + line(3, tail())[:20])
    spool = open_spool()
    assert account(spool) == {1: line(1, tail()), 2: line(2, tail()), 3: "damaged"}
    spool.close()


GARBLINGS = {
    "not JSON": (lambda lines: [*lines[:2], b"\x00\xff garbage", *lines[3:]], [8]),
    "not UTF-8": (lambda lines: [*lines[:2], lines[2].replace(b'"8"', b'"\xff"'), *lines[3:]], [8]),
    "a later number": (lambda lines: [*lines[:1], lines[1].replace(b":7,", b":9,"), *lines[2:]], [7]),
    "another segment's number": (lambda lines: [*lines[:4], lines[4].replace(b":10,", b":12,")], [10]),
    "a line missing": (lambda lines: lines[:2] + lines[3:], [8]),
    "a line twice": (lambda lines: lines[:3] + lines[2:], []),
    "lines put in": (lambda lines: [lines[0], b"", b"[]", b"[" * 5_000, *lines[1:]], []),
    "two lines joined": (lambda lines: [lines[0], lines[1] + lines[2], *lines[3:]], [7, 8]),
    "nothing left": (lambda lines: [b"?"], [6, 7, 8, 9, 10]),
}


@pytest.mark.parametrize("while_running", [False, True])
@pytest.mark.parametrize("kind", GARBLINGS)
def test_garbage_in_a_middle_segment_costs_only_its_lines(open_spool, folder, kind, while_running):
    garble, lost = GARBLINGS[kind]
    spool = open_spool()
    expected = three_segments(spool) | dict.fromkeys(lost, "damaged")
    path = folder / "0000000000000006.jsonl"
    path.write_bytes(b"\n".join(garble(path.read_bytes().splitlines())) + b"\n")
    if while_running:
        assert account(spool) == expected
    for _ in range(2):
        crash(spool)
        spool = open_spool()
        assert account(spool) == expected
        assert readable_by_jq(folder) == [seq for seq in expected if seq not in lost]
    spool.close()


def test_segments_removed_under_a_running_spool(spool, folder):
    three_segments(spool)
    spool.append([tail()])
    for path in folder.glob("*.jsonl"):
        path.unlink()
    assert spool.pin_segments("a", 0).paths == []
    spool.append([tail()])
    assert account(spool) == dict.fromkeys(range(1, 17), "damaged") | {17: line(17, tail())}


@pytest.mark.parametrize("noticed_by", ["a write", "a read", "a result"])
def test_spooling_resumes_when_the_folder_is_removed(open_spool, folder, noticed_by):
    spool = open_spool()
    three_segments(spool)
    spool.pin_segments("ann", 0)
    shutil.rmtree(folder)
    if noticed_by == "a read":
        account(spool)
    elif noticed_by == "a result":
        assert spool.store("ann", b"1").exists()
    spool.append([tail()])
    spool.release("ann")
    cursor, expected = spool.cursor(), dict.fromkeys(range(1, 16), "damaged") | {16: line(16, tail())}
    assert account(spool) == expected and disk_bytes(folder) == spool.usage().bytes
    with fails("BUSY"):
        open_spool()
    crash(spool)
    spool = open_spool()
    assert (spool.cursor(), account(spool)) == (cursor, expected)
    spool.close()


def test_a_spool_leaves_its_successors_folder_alone(open_spool, folder):
    old = open_spool()
    three_segments(old)
    old.pin_segments("ann", 0)
    shutil.rmtree(folder)
    new = open_spool()
    new.append([tail("new")] * 20)
    files = snapshot(folder)
    assert set(account(old).values()) == {"damaged"}
    old.append([tail("x" * 1_000)] * 100)
    old.close()
    assert snapshot(folder) == files and old.is_abandoned
    new.close()


@pytest.mark.parametrize("stop", [crash, log.Spool.close])
def test_a_start_reads_only_the_last_segment(open_spool, monkeypatch, stop):
    spool = open_spool()
    whole = three_segments(spool)
    stop(spool)
    read = []
    monkeypatch.setattr(
        Path, "read_bytes", lambda path, real=Path.read_bytes: read.append(path) or real(path)
    )
    spool = open_spool()
    assert [int(path.stem) for path in read] == [11]
    assert account(spool) == whole
    spool.close()


def test_no_number_is_used_twice_when_the_last_events_were_gaps(open_spool):
    spool = open_spool()
    spool.append([tail(), tail("x" * 9_000), tail("x" * 9_000)])
    cursor = spool.cursor()
    crash(spool)
    spool = open_spool()
    assert spool.cursor() == cursor
    assert account(spool, 1) == {2: "oversize", 3: "oversize"}
    spool.close()


@pytest.mark.parametrize(("stop", "keeps_id"), [(crash, False), (log.Spool.close, True)])
def test_only_a_clean_stop_keeps_the_id_over_a_reboot(open_spool, monkeypatch, stop, keeps_id):
    spool = open_spool()
    whole, cursor = three_segments(spool), spool.cursor()
    stop(spool)
    monkeypatch.setattr(log, "current_boot", lambda: "the next boot")
    spool = open_spool()
    assert (spool.cursor() == cursor) == keeps_id
    assert account(spool) == whole
    spool.close()


@pytest.mark.parametrize("state", [None, b"", b"{}", b"\xff" * 5_000])
def test_without_its_state_a_spool_takes_a_new_id_and_keeps_its_events(open_spool, folder, state):
    spool = open_spool()
    whole, cursor = three_segments(spool), spool.cursor()
    spool.close()
    (folder / "state.json").unlink() if state is None else (folder / "state.json").write_bytes(state)
    spool = open_spool()
    with fails("BAD_CURSOR", "another spool"):
        spool.position(cursor)
    assert account(spool) == whole
    spool.close()


@pytest.mark.parametrize(("owner", "heir"), [("ann\n", "ann\n"), (object(), "")])
def test_pins_outlive_a_kill(open_spool, folder, owner, heir):
    spool = open_spool()
    spool.append([tail()])
    paths = [*spool.pin_segments(owner, 0).paths, spool.store(owner, b"1" * 20_000)]
    crash(spool)
    with next(folder.glob("*.pins")).open("ab") as record:
        record.write(b'"torn')
    spool = open_spool()
    spool.append([tail("x" * 1_000)] * 100)
    assert spool.owners() == [heir] and all(path.exists() for path in paths)
    spool.release(heir)
    spool.append([tail("x" * 1_000)] * 100)
    assert {path.name for path in folder.iterdir() if path.suffix != ".jsonl"} == {"state.json"}
    assert not paths[0].exists()
    spool.close()


EDITS = st.lists(
    st.tuples(
        st.integers(0, 3),
        st.integers(0, 400),
        st.integers(0, 400) | st.integers(0, 2),
        st.binary(max_size=8) | st.sampled_from([b"\n", b"1", b"99", b" ", b'{"seq":3,"method":"A.b"}\n']),
    ),
    max_size=5,
)


@settings(
    derandomize=True, database=None, deadline=None, max_examples=250, suppress_health_check=list(HealthCheck)
)
@given(edits=EDITS, stop=st.sampled_from([crash, log.Spool.close]))
def test_any_damage_leaves_a_working_spool(open_spool, folder, edits, stop):
    restore(folder, {})
    spool = open_spool()
    whole, start = three_segments(spool), spool.cursor(0)
    stop(spool)
    files = snapshot(folder)
    for which, offset, length, junk in edits:
        name = list(files)[which]
        files[name] = files[name][:offset] + junk + files[name][offset + length :]
    restore(folder, files)

    spool = open_spool()
    found, touched = account(spool), {which for which, *_ in edits}
    if 3 not in touched:
        assert spool.cursor(0) == start and spool.last_seq >= 15
        assert all(found[seq] == entry for seq, entry in whole.items() if (seq - 1) // 5 not in touched)
    assert readable_by_jq(folder) == [seq for seq, entry in found.items() if isinstance(entry, bytes)]
    assert disk_bytes(folder) == spool.usage().bytes
    seq = spool.append([tail()])
    crash(spool)
    spool = open_spool()
    assert account(spool) == found | {seq: line(seq, tail())}
    spool.close()


def test_the_stored_sample_of_format_1_opens(open_spool, folder):
    shutil.copytree(SAMPLE, folder)
    spool = open_spool(None)
    assert spool.owners() == ["ann"]
    assert spool.position("5a3b1e00:4") == spool.last_seq == 4
    assert account(spool) == {
        1: line(1, tail("one")),
        2: line(2, tail("two")),
        3: "oversize",
        4: line(4, tail("four")),
    }
    spool.close()


def test_a_newer_format_is_refused_and_left_alone(open_spool, folder):
    shutil.copytree(SAMPLE, folder)
    (folder / "state.json").write_text('{"version": 2}')
    before = snapshot(folder)
    with fails("DAEMON_UNAVAILABLE", "format 2.*upgrade capd"):
        open_spool()
    assert snapshot(folder) == before
