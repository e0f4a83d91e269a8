"""The CDP connection, on a fake transport."""

import json
import tracemalloc
import weakref

import pytest
import trio
from hypothesis import given, settings
from hypothesis import strategies as st

from capd.browser import surrogates
from tests.support.errors import fails
from tests.support.fake_chrome import NO_ANSWER, connected


def event(method, session_id=None, **params):
    return {"method": method, "params": params} | ({"sessionId": session_id} if session_id else {})


async def test_replies_find_their_calls_in_any_order():
    async with connected() as (chrome, connection):
        chrome.answers["A.b"] = NO_ANSWER
        first, second = connection.root.send("A.b"), connection.root.send("A.b")
        chrome.write({"id": 2, "result": {"n": 2}}, {"id": 99, "result": {}}, {"id": 1, "result": {"n": 1}})
        assert [await first.result(), await second.result()] == [{"n": 1}, {"n": 2}]


async def test_all_events_of_a_read_are_recorded_before_a_listener_hears_the_first():
    async with connected() as (chrome, connection):
        heard = []
        connection.channel("s", session="shop").listeners.add(lambda _: heard.append(len(chrome.recorded)))
        connection.channel("own", private=True)
        connection.channel("quiet").muted_domains.add("A")
        chrome.write(event("A.one", "s"), event("A.two", "own"), event("A.three", "quiet"))
        await connection.root.call("A.b")
        assert heard == [2]
        recorded = [(each.method, each.session, each.muted) for each in chrome.recorded]
        assert recorded == [("A.one", "shop", False), ("A.three", None, True)]


@pytest.mark.parametrize(
    ("end", "words"),
    [
        (event("Inspector.targetCrashed", "a"), "crashed"),
        (event("Target.detachedFromTarget", sessionId="a"), "was closed"),
    ],
)
async def test_a_targets_end_fails_its_own_unanswered_calls_alone(end, words):
    async with connected() as (chrome, connection):
        chrome.answers["A.b"] = NO_ANSWER
        answered, lost, other = (connection.send("A.b", {}, session_id) for session_id in "aab")
        chrome.write({"id": 1, "result": {"n": 1}}, end, {"id": 3, "result": {"n": 3}})
        with fails("TARGET_GONE", f"{words} before it answered A.b"):
            await lost.result()
        assert [await answered.result(), await other.result()] == [{"n": 1}, {"n": 3}]


async def test_chromes_exit_fails_pending_and_later_calls():
    async with connected() as (chrome, connection):
        chrome.answers["A.b"] = NO_ANSWER
        chrome.exit()
        for _ in range(2):
            with fails("CHROME_EXITED", "A.b"):
                await connection.root.call("A.b")
        assert len(chrome.commands) == 1


async def test_a_cancelled_call_is_forgotten_unless_its_caller_keeps_it(autojump_clock):
    async with connected() as (chrome, connection):
        chrome.answers["A.b"] = NO_ANSWER
        dropped, kept = connection.root.send("A.b"), connection.root.send("A.b")
        for call in (dropped, kept):
            with trio.move_on_after(1):
                await call.result()
        reference = weakref.ref(dropped)
        del dropped
        assert reference() is None
        chrome.write({"id": 1, "result": {}}, {"id": 2, "result": {"late": True}})
        assert await kept.result() == {"late": True}


async def test_neither_a_bad_message_nor_a_failing_listener_stops_the_reader(caplog):
    async with connected() as (chrome, connection):
        heard = []
        connection.root.listeners.add(lambda _: 1 / 0, heard.append)
        chrome.write(b"{broken", event("A.one"))
        await connection.root.call("A.b")
        assert [each.method for each in heard] == ["A.one"] and len(caplog.records) == 2


@pytest.mark.parametrize("unit", ["\ud83d", "\ude00x", "\\", "😀", "é"])
async def test_a_huge_line_of_escapes_with_a_lone_surrogate_takes_memory_near_its_size(unit):
    count = (2 << 20) // (len(json.dumps(unit)) - 2)
    message = json.dumps(event("A.one", text=unit * count + "\ud83d")).encode()
    async with connected() as (chrome, connection):
        tracemalloc.start()
        try:
            chrome.write(message)
            await connection.root.call("A.b")
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak < 5 * len(message)
    assert chrome.recorded[0].decoded()["text"] == well_formed(unit) * count + "\ufffd"


def well_formed(text):
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["\ud83d", "\ude00", "\\", "ud83d", "ude00", '"', "é"])), st.integers(1, 20))
def test_only_lone_surrogates_change_wherever_the_pieces_are_cut(parts, piece_bytes):
    text = "".join(parts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(surrogates, "_PIECE_BYTES", piece_bytes)
        repaired = surrogates.without_lone_surrogates(json.dumps(text).encode())
    assert json.loads(repaired) == well_formed(text)
