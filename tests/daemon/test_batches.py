"""The rules of a batch and of its waits, on the socket itself."""

import json
import socket
import subprocess
from pathlib import Path

import pytest

from capd.wire.operations import KINDS
from tests.support.errors import fails
from tests.support.site import ENDLESS_PROMISE


@pytest.fixture
def ask(daemon, client):
    """Sends a request as it is, and gives the reply as it is."""
    with socket.socket(socket.AF_UNIX) as stream, stream.makefile("rb") as replies:
        stream.connect(str(daemon.socket))

        def ask(request):
            line = (
                request
                if isinstance(request, bytes)
                else json.dumps({"session": client.session, **request}).encode()
            )
            stream.sendall(line + b"\n")
            return json.loads(replies.readline())

        yield ask


def log(text, **fields):
    return {"kind": "eval", "expression": f"console.log({text})", **fields}


def wait_for_log(value=None, **fields):
    match = {} if value is None else {"match": {"args": [{"value": value}]}}
    return {"kind": "wait", "event": "Runtime.consoleAPICalled", "timeoutMs": 5_000, **match, **fields}


def logged(outcome):
    return outcome["result"]["params"]["args"][0]["value"]


def test_socat_gets_its_reply_after_a_half_close(daemon):
    request = '{"operations":[{"kind":"wait","ms":400},{"kind":"status"}]}'
    line = f"echo '{request}' | socat -t 30 - UNIX-CONNECT:$0"
    reply = json.loads(subprocess.check_output(["sh", "-c", line, daemon.socket]))
    assert reply["results"][1]["result"]["spool"]["quotaBytes"] == 16 << 20


def test_raw_commands_references_and_a_wait_work_together(ask, site):
    reply = ask(
        {
            "id": {"any": ["json"]},
            "operations": [
                {"kind": "open", "label": "tab"},
                {
                    "kind": "command",
                    "label": "go",
                    "method": "Page.navigate",
                    "params": {"url": site.url("solid.html")},
                    "sessionId": "{{tab.result.sessionId}}",
                },
                {
                    "kind": "wait",
                    "event": "Page.lifecycleEvent",
                    "after": "go",
                    "match": {"name": "load", "loaderId": "{{go.result.loaderId}}"},
                },
                {"kind": "eval", "expression": "document.title"},
            ],
        }
    )
    assert (reply["id"], reply["status"]) == ({"any": ["json"]}, "success")
    tab, _, loaded, title = reply["results"]
    assert list(loaded["result"]) == ["seq", "time", "session", "sessionId", "method", "params"]
    assert loaded["result"]["sessionId"] == tab["result"]["sessionId"]
    assert loaded["result"]["seq"] <= int(reply["cursor"].partition(":")[2])
    assert title == {"kind": "eval", "result": {"value": "solid"}}


def test_a_batch_stops_at_its_first_error(ask):
    evals = [{"kind": "eval", "expression": source} for source in ("n = 1", "boom", "n = 2", "n = 3")]
    reply = ask({"operations": evals})
    assert (reply["status"], reply["code"], "id" in reply) == ("error", "JS_ERROR", False)
    assert (len(reply["results"]), reply["failedOperation"], reply["skipped"]) == (
        1,
        {"operation": 1, "kind": "eval"},
        [2, 3],
    )
    assert ask({"operations": [{"kind": "eval", "expression": "n"}]})["results"][0]["result"] == {"value": 1}


def test_nothing_runs_of_a_batch_that_is_refused(ask, client):
    assert (
        ask({"operations": [{"kind": "eval", "expression": "ran = 1"}, {"kind": "nope"}]})["code"]
        == "BAD_REQUEST"
    )
    assert client.eval("typeof ran") == {"value": "undefined"}


@pytest.mark.parametrize(
    "line", [b"", b"not json", b"[]", b'{"operations": 1}', b'{"id": "\xff"}', b"{}", b'{"ops": []}']
)
def test_a_line_that_is_no_request_leaves_the_connection_usable(ask, line):
    assert ask(line)["code"] == "BAD_REQUEST"
    assert ask({"id": 2, "operations": []})["id"] == 2


def test_a_refused_request_still_has_its_id(ask):
    assert ask({"id": 9, "operations": [], "extra": 1})["id"] == 9


def test_chromes_refusals_are_passed_on(client):
    with fails("CDP_ERROR", "needs the `sessionId`"):
        client.command("Page.reload")
    with fails("TARGET_GONE"):
        client.command("Page.reload", session_id="0123")
    with fails("TIMEOUT", r"Runtime\.evaluate.*timeoutMs"):
        never = {"expression": ENDLESS_PROMISE, "awaitPromise": True}
        client.command("Runtime.evaluate", never, session_id=client.open()["sessionId"], timeout_ms=50)


def test_a_large_result_is_spooled_and_can_still_be_referenced(ask):
    operations = [
        {"kind": "eval", "label": "big", "expression": "'7 //' + 'x'.repeat(100000)"},
        {"kind": "eval", "expression": "{{big.result.value}}"},
    ]
    big, use = ask({"operations": operations})["results"]
    assert "result" not in big
    text = Path(big["spooled"]["path"]).read_bytes()
    assert (len(json.loads(text)["value"]), len(text), use["result"]) == (
        100_004,
        big["spooled"]["bytes"],
        {"value": 7},
    )
    assert "result" in ask({"operations": operations, "inlineBytes": None})["results"][0]


def test_help_describes_every_operation(client):
    operations = client.help()["operations"]
    assert operations.keys() == KINDS.keys()
    assert operations["navigate"]["required"] == ["url"]


def test_a_wait_cannot_miss_a_fast_event_and_each_takes_its_own(client):
    results = client.run([log(1), log(2), log(3), wait_for_log(2), wait_for_log(), wait_for_log()])["results"]
    assert [logged(outcome) for outcome in results[3:]] == [2, 1, 3]
    with fails("TIMEOUT", "no Runtime.consoleAPICalled") as caught:
        client.run([log(1), wait_for_log(1), wait_for_log(1, timeoutMs=100)])
    assert caught.value.details["failedOperation"]["operation"] == 2


def test_a_wait_looks_back_only_as_far_as_it_is_told(client):
    cursor = client.run([])["cursor"]
    client.run([log(1)])
    with fails("TIMEOUT"):
        client.run([wait_for_log(timeoutMs=100)])
    assert logged(client.run([wait_for_log(replayFrom=cursor)])["results"][0]) == 1
    assert logged(client.run([log(2), log(3, label="b"), wait_for_log(after="b")])["results"][-1]) == 3
    assert logged(client.run([log(4), {"kind": "open"}, log(5), wait_for_log()])["results"][-1]) == 5


def test_a_wait_sees_only_its_session_unless_given_another(daemon, client):
    with daemon.client(session="neighbour") as neighbour:
        other = neighbour.open(ephemeral=True)["sessionId"]
        shout = {
            "kind": "command",
            "method": "Runtime.evaluate",
            "params": {"expression": "console.log(8)"},
            "sessionId": other,
        }
        with fails("TIMEOUT"):
            client.run([shout, wait_for_log(timeoutMs=200)])
        assert logged(client.run([shout, wait_for_log(sessionId=other)])["results"][1]) == 8


def test_a_wait_does_not_depend_on_the_spool(client, site):
    client.open(domains=[])
    load = {"kind": "wait", "event": "Page.loadEventFired"}
    assert (
        client.run([{"kind": "navigate", "url": site.url("solid.html")}, load])["results"][1]["result"]["seq"]
        is None
    )


def test_a_flood_loses_a_wait_nothing_that_it_could_know_to_keep_and_admits_the_rest(client):
    flood = {"kind": "eval", "expression": "for (let i = 0; i < 12; i++) console.log('x'.repeat(1e6))"}
    assert "lost" not in client.run([log(1), flood, wait_for_log(1)])["results"][-1]["result"]
    one = {"kind": "eval", "label": "one", "expression": "1"}
    with fails("TIMEOUT", "gone") as caught:
        client.run([one, log(1), flood, wait_for_log("{{one.result.value}}", timeoutMs=100)])
    assert caught.value.details["lost"] is True
