"""The spool's promises, through the socket and on real Chrome."""

import json
import resource
import socket
import threading
from itertools import islice
from pathlib import Path

import psutil
import pytest

from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.spool import Tally, disk_bytes_while_stopped, replayed
from tests.support.wire import Wire, bind_emit, emitting

MIB = 1 << 20
EMITTED = "Runtime.bindingCalled"


def large(size):
    return {"kind": "eval", "expression": f"'x'.repeat({size})"}


@pytest.fixture
def small(home):
    """A client of a daemon whose quota is 1 MiB."""
    home.configure(spoolQuotaMiB=1)
    home.serve()
    with home.client(session="default") as client:
        bind_emit(client)
        yield client


def test_replay_pages_through_filtered_events(client):
    bind_emit(client)
    cursor = client.run([])["cursor"]
    client.eval(emitting(25, 1))
    pages = [{"next": cursor, "more": True}]
    while pages[-1]["more"]:
        pages.append(
            client.replay(pages[-1]["next"], events=["*.binding*"], session=client.session, limit=10)
        )
    assert [len(page["events"]) for page in pages[1:]] == [10, 10, 5]
    assert [int(event["params"]["payload"]) for page in pages[1:] for event in page["events"]] == [*range(25)]
    assert not any(page["lost"] for page in pages[1:])


@pytest.mark.parametrize("cursor", ["0badc0de:0", 10**12, "soon"])
def test_a_bad_cursor_gives_the_start(client, cursor):
    start = client.run([])["cursor"].partition(":")[0] + ":0"
    for use in (client.replay, client.requests, client.follow):
        with fails("BAD_CURSOR", start):
            use(cursor)


def test_a_filtered_follower_is_told_how_far_it_got(daemon, client):
    with Wire(daemon) as follower:
        start = follower.ask({"follow": {"events": ["No.such"]}})["cursor"]
        client.open()
        (cursor,) = follower.receive().values()
    assert int(cursor.partition(":")[2]) > int(start.partition(":")[2])


def test_a_follower_that_asks_for_cursors_can_resume_from_any_line(home, small):
    def lines_after(cursor, count):
        with Wire(home) as follower:
            follower.ask({"follow": {"replayFrom": cursor, "cursors": True, "events": [EMITTED]}})
            return list(islice((line for line in iter(follower.receive, None) if len(line) > 1), count))

    small.eval(emitting(15, 100_000))
    gap, *events = lines_after(0, 4)
    assert gap["gap"]["reason"] == "evicted"
    assert lines_after(gap["cursor"], 3) == events
    assert lines_after(events[0]["cursor"], 2) == events[1:]


def test_requests_tells_what_failed(client, site):
    released = threading.Event()
    site.routes["/moved"] = lambda request: request.reply(
        status=302, headers={"Location": "/status?code=404"}
    )
    site.routes["/breaks"] = lambda request: (released.wait(), request.connection.shutdown(socket.SHUT_RDWR))
    client.navigate(site.page(""))
    sent = {"kind": "wait", "event": "Network.requestWillBeSent"}
    begin = {"kind": "eval", "expression": "window.early = fetch('/breaks').catch(() => 0); 0"}
    cursor = client.run([begin, sent])["cursor"]
    released.set()
    client.eval("early.then(() => fetch('/moved')).then(() => fetch('/green.svg')).then(r => r.text())")

    def outcomes(**options):
        result = client.requests(cursor, session=client.session, **options)
        assert result["lost"] is False
        found = {each["url"]: (each["httpStatus"], bool(each["error"])) for each in result["requests"]}
        return {
            url.removeprefix(site.url("")): outcome for url, outcome in found.items() if "favicon" not in url
        }

    eventually(lambda: outcomes().get("green.svg") == (200, False))
    assert outcomes()["moved"] == (302, False)
    failed = outcomes(failed=True)
    assert failed.keys() == {"breaks", "status?code=404"}
    assert failed["breaks"] == (None, True) and failed["status?code=404"][0] == 404


def test_requests_tells_of_a_failure_whose_beginning_was_evicted(small, site):
    small.navigate(site.page(""))
    small.command("Runtime.addBinding", {"name": "emit"}, session_id=small.open()["sessionId"])
    small.eval("window.abort = new AbortController; void fetch('/never', {signal: abort.signal})")
    cursor = small.run([{"kind": "eval", "expression": emitting(15, 100_000)}])["cursor"]
    small.run(
        [{"kind": "eval", "expression": "abort.abort()"}, {"kind": "wait", "event": "Network.loadingFailed"}]
    )
    result = small.requests(cursor, failed=True)
    assert [(each["url"], each["error"]) for each in result["requests"]] == [(None, "net::ERR_ABORTED")]
    assert not result["lost"]


def test_followers_in_a_flood_account_for_every_number(home, small):
    def read(tally):
        with Wire(home) as wire:
            wire.ask({"follow": {"replayFrom": 0}})
            while (item := wire.receive()).get("params", {}).get("payload") != "end":
                if "cursor" not in item:
                    tally.add(item)
            finished.append(tally)

    sizes, finished = [], []
    readers = [threading.Thread(target=read, args=(Tally(),)) for _ in range(3)]
    daemon = psutil.Process(small.status()["pid"])
    with Wire(home) as sleeper:
        sleeper.ask({"follow": {"replayFrom": 0}})
        for reader in readers:
            reader.start()
        small.eval(f"void setTimeout(() => {{ {emitting(20_000)}; emit('end') }})")
        for reader in readers:
            while reader.is_alive():
                reader.join(0.02)
                sizes.append(disk_bytes_while_stopped(home.path / "spool", daemon))
        late, last = Tally(), small.status()["spool"]["lastSeq"]
        while late.last < last:
            if "cursor" not in (item := sleeper.receive()):
                late.add(item)
    assert len(finished) == 3 and all(tally.last > 20_000 for tally in finished)
    assert {gap["reason"] for gap in late.gaps} == {"evicted"}
    assert MIB * 0.9 < max(sizes) <= MIB
    page, status = small.replay(0, limit=1), small.status()
    assert page["lost"] and page["gaps"] == status["gaps"]["ranges"]
    assert page["events"][0]["seq"] == status["spool"]["firstSeq"] == status["gaps"]["events"] + 1
    assert small.requests(0)["lost"]


def test_an_oversize_event_is_a_gap_but_satisfies_a_wait(small):
    cursor = small.run([])["cursor"]
    reply = small.run(
        [{"kind": "eval", "expression": emitting(1, MIB // 8)}, {"kind": "wait", "event": EMITTED}]
    )
    event = reply["results"][1]["result"]
    assert len(event["params"]["payload"]) == MIB // 8
    assert small.replay(cursor)["gaps"] == [{"from": event["seq"], "to": event["seq"], "reason": "oversize"}]


def test_several_clients_pins(home, small):
    with Wire(home) as first, Wire(home) as second:
        files = first.run({"kind": "replay", "files": True}, client="ann")["results"][0]["result"]["files"]
        before = [Path(path).read_bytes() for path in files]
        result = Path(second.run(large(600_000))["results"][0]["spooled"]["path"])
        with Wire(home) as third:
            refusal = third.run({"kind": "eval", "expression": "window.ran = 'x'.repeat(300000)"})
        assert refusal["code"] == "SPOOL_QUOTA" and "did run" in refusal["error"]
        assert small.eval("ran.length")["value"] == 300_000

        small.eval(emitting(8_000))
        psutil.Process(small.status()["chrome"]["pid"]).kill()
        eventually(lambda: not small.status()["chrome"]["running"])
        assert json.loads(result.read_text()) == {"value": "x" * 600_000}
        second.run()
        assert not result.exists()
    assert [Path(path).read_bytes() for path in files] == before != []
    assert small.status()["spool"]["pinnedBytes"] == sum(map(len, before))
    with Wire(home) as returned:
        returned.run(client="ann")
        assert small.status()["spool"]["pinnedBytes"] == 0
        returned.run({"kind": "replay", "files": True})
        assert small.status()["spool"]["pinnedBytes"] > 0
        small.close_browser()
        assert small.status()["spool"]["pinnedBytes"] == 0


def test_a_full_disk_is_an_io_gap_and_work_goes_on(home, small):
    daemon, cursor = psutil.Process(small.status()["pid"]), small.run([])["cursor"]
    usual = daemon.rlimit(resource.RLIMIT_FSIZE)
    daemon.rlimit(resource.RLIMIT_FSIZE, (4096, usual[1]))  # no file can grow past a page
    reply = small.run(
        [{"kind": "eval", "expression": emitting(1, 5_000)}, {"kind": "wait", "event": EMITTED}]
    )
    lost = reply["results"][1]["result"]["seq"]
    with Wire(home) as wire:
        assert wire.run(large(100_000))["code"] == "SPOOL_QUOTA"
    daemon.rlimit(resource.RLIMIT_FSIZE, usual)
    small.eval("emit('back')")
    page = small.replay(cursor)
    (gap,) = page["gaps"]
    assert gap["reason"] == "io" and gap["from"] <= lost <= gap["to"]
    assert [e["params"]["payload"] for e in page["events"] if e["method"] == EMITTED][-1] == "back"


def test_kill_9_in_a_flood_loses_nothing_that_was_seen(home):
    seen, tally = {}, Tally()
    daemon = home.serve()
    with home.client() as client:
        follower = client.follow(0)
        for share in (1_000, 3_500, 2_000):
            bind_emit(client)
            client.eval(f"void setInterval(() => {{ {emitting(150)} }}, 10)")
            for _, item in zip(range(share), follower, strict=False):
                seen[tally.add(item).get("seq")] = item
            daemon.kill()
            daemon.wait()
            daemon = home.serve()
        follower.close()
        kept, start = Tally(), item["cursor"].partition(":")[0] + ":0"
        for item in replayed(client, start):
            if earlier := "seq" in kept.add(item) and seen.pop(item["seq"], None):
                assert earlier == item | {"cursor": earlier["cursor"]}
    assert kept.last >= tally.last and kept.events > 1_000
    assert all(
        gap["from"] > tally.last or gap in tally.gaps or gap["reason"] == "evicted" for gap in kept.gaps
    )


def test_a_client_that_left_learns_how_far_its_batch_got(daemon, client):
    with Wire(daemon) as wire:
        cursor = wire.run()["cursor"]
        operations = [{"kind": "open"}, {"kind": "wait", "ms": 600_000}, {"kind": "status"}]
        wire.send({"id": "mine", "session": client.session, "operations": operations})
        client.wait(event="capd.sessionOpened", replay_from=cursor)
    news = client.wait(event="capd.batchCancelled", replay_from=cursor)["params"]
    assert news == {"id": "mine", "client": None, "completed": 1, "total": 3, "kind": "wait"}


def test_the_batch_of_a_client_that_left_is_cancelled_before_any_later_request(daemon, client):
    client.open()
    blocked = "console.log('begun'), new Promise(release => (window.release = release))"
    operations = [{"kind": "eval", "expression": text} for text in (blocked, "window.wentOn = true")]
    for _ in range(5):
        with Wire(daemon) as wire:
            cursor = wire.run()["cursor"]
            wire.send({"session": client.session, "operations": operations})
            client.wait(event="Runtime.consoleAPICalled", replay_from=cursor)
        client.eval("release()")
        assert client.wait(event="capd.batchCancelled", replay_from=cursor, timeout_ms=10_000)
    assert client.eval("'wentOn' in window")["value"] is False


def test_an_id_with_a_carriage_return_stays_on_one_line(daemon, client):
    with Wire(daemon) as follower:
        follower.ask({"follow": {"events": ["capd.batchCancelled"], "session": client.session}})
        with Wire(daemon) as wire:
            start = b'{"id": [1,\r2], "session": "%b", "operations": ' % client.session.encode()
            for operations in (b"[]", b"7"):
                wire.send(start + operations + b"}")
                assert b'"id":[1, 2]' in wire.socket.recv(1_000)
            wire.send(start + b'[{"kind": "wait", "ms": 600000}]}')
        while "cursor" in (item := follower.receive()):
            pass
    assert item["params"]["id"] == [1, 2]
