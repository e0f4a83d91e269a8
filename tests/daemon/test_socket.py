"""The socket: framing, bad requests, limits, and who may connect."""

import json
import os
import resource
import shutil
import socket
import stat
import subprocess
import tracemalloc
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from capd import Runtime
from capd.wire import limits
from capd.wire.operations import KINDS
from capd.wire.requests import parse_request
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.wire import Wire

PAUSE = {"kind": "wait", "ms": 0}
NOBODY = 65_534


def test_socat_gets_its_reply_after_a_half_close(daemon):
    request = json.dumps({"operations": [{"kind": "wait", "ms": 350}, {"kind": "status"}]})
    command = ["socat", "-t", "30", "-", f"UNIX-CONNECT:{daemon.socket}"]
    reply = subprocess.run(command, input=request, text=True, capture_output=True, check=True).stdout
    assert json.loads(reply)["results"][1]["result"]["pid"]


def test_a_connection_is_answered_in_order_and_beside_others(daemon):
    with Wire(daemon) as stuck, Wire(daemon) as wire:
        stuck.send({"operations": [{"kind": "wait", "ms": 600_000}]})
        for number, ms in enumerate((60, 0, 20)):
            wire.send({"id": number, "operations": [{"kind": "wait", "ms": ms}]})
            wire.send(b"nonsense\r")
        assert [wire.receive().get("id") for _ in range(6)] == [0, None, 1, None, 2, None]


def test_a_request_may_come_byte_by_byte(daemon):
    with Wire(daemon) as wire:
        for byte in '{"id": "é", "operations": []}\r\n'.encode():
            wire.socket.send(bytes([byte]))
        assert wire.receive()["id"] == "é"


def nested(depth):
    return b'{"operations":[],"id":' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


def padded(size):
    return b'{"operations":[]}'.ljust(size)


def batch_of(count):
    return {"operations": [PAUSE] * count}


@pytest.mark.parametrize(
    ("request_of", "limit", "named"),
    [
        (nested, limits.JSON_DEPTH, "200"),
        (padded, limits.REQUEST_BYTES, "64 MiB"),
        (batch_of, limits.OPERATIONS, "10,000"),
    ],
)
def test_a_limit_is_exact_and_named(daemon, request_of, limit, named):
    with Wire(daemon) as wire:
        refusal = wire.ask(request_of(limit + 1))
        assert refusal["code"] == "TOO_LARGE" and named in refusal["error"]
        assert wire.ask(request_of(limit))["status"] == "success"


def test_millions_of_operations_are_refused_without_being_decoded():
    line = b'{"operations": [' + b"0," * 3_000_000 + b"0]}"
    tracemalloc.start()
    try:
        with fails("TOO_LARGE", "10,000"):
            parse_request(line)
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()
    assert len(parse_request(b'{"operations": [[' + b"0," * 3_000_000 + b"0]]}").operations) == 1


def test_a_filter_has_a_limit(client):
    for use in (client.replay, client.follow):
        with fails("BAD_REQUEST", "256.*events"):
            use(0, events=["A.*"] * 257)


async def test_the_limit_on_sessions(home, monkeypatch):
    """With a lower limit: 256 tabs take gigabytes."""
    monkeypatch.setattr(limits, "SESSIONS", 2)
    async with Runtime(home.path) as runtime:
        for name in "aba":
            await runtime.run([{"kind": "open"}], session=name)
        with fails("TOO_LARGE", "2 sessions"):
            await runtime.run([{"kind": "open"}], session="c")
        await runtime.close_session("a")
        await runtime.run([{"kind": "open"}], session="c")


def test_references_count_toward_the_request_limit(client):
    first = {"kind": "eval", "label": "a", "expression": "'x'.repeat(1 << 20)"}
    second = {"kind": "command", "method": "Browser.getVersion", "params": {"x": ["{{a.result}}"] * 65}}
    with fails("TOO_LARGE", "64 MiB"):
        client.run([first, second])


async def test_a_full_reply_ends_its_batch_and_keeps_what_was_done(home, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_BYTES", 100_000)
    async with Runtime(home.path) as runtime:
        size = len(json.dumps(await runtime.help(), separators=(",", ":"), ensure_ascii=False).encode())
        with fails("TOO_LARGE", "did not run") as caught:
            await runtime.run([{"kind": "help"}] * 60)
    details = caught.value.details
    assert len(details["results"]) == details["failedOperation"]["operation"] == 100_000 // size + 1


async def test_a_timeout_never_cuts_a_pause_short(home, autojump_clock):
    async with Runtime(home.path) as runtime:
        for timeout in (1, 30_000, 31_000):
            began = autojump_clock.current_time()
            await runtime.run([{"kind": "wait", "ms": 32_000, "timeoutMs": timeout}])
            assert autojump_clock.current_time() - began == pytest.approx(32)


def test_the_limit_on_connections(home):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * limits.CONNECTIONS), hard))
    home.serve()
    with ExitStack() as stack:
        wires = []
        for _ in range(limits.CONNECTIONS):
            wires.append(stack.enter_context(Wire(home)))
            assert wires[-1].run()["status"] == "success"
        with home.client() as client, fails("TOO_LARGE", "1,024 connections"):
            client.status()
        assert wires[0].run()["status"] == "success"

    def is_served():
        with Wire(home) as wire:
            return wire.run()["status"] == "success"

    eventually(is_served)


def test_clients_that_never_read_harm_nobody(daemon, client):
    with Wire(daemon) as deaf, Wire(daemon) as mute:
        large = {"kind": "eval", "expression": "'x'.repeat(5e6)"}
        deaf.send({"session": client.session, "inlineBytes": None, "operations": [large]})
        assert deaf.socket.recv(1, socket.MSG_PEEK) == b"{"
        mute.socket.sendall(b'{"operations": [')
        assert client.eval("6 * 7")["value"] == 42


@contextmanager
def as_nobody():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


def test_another_user_reaches_neither_the_socket_nor_the_files(home):
    shutil.rmtree(home.path)
    home.capd("run", "-", input='[{"kind": "open"}]', umask=0)
    made = [home.path, *home.path.rglob("*"), *home.temp.iterdir()]
    assert [path for path in made if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    if os.getuid() == 0:  # only root can play another user
        home.path.parent.chmod(0o755)
        with as_nobody(), pytest.raises(PermissionError):
            (home.path / "spool" / "state.json").read_bytes()
        home.path.chmod(0o755)
        home.socket.chmod(0o666)
        with as_nobody():
            stranger = Wire(home)
        with stranger:
            assert stranger.receive() is None


SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 3),
    st.sampled_from(
        [1e400, -1e30, 10**30, 0.5, "{{a.result}}", "{{a.result.pid}}", "{{b.result.0}}", "a", "b"]
    ),
    st.sampled_from(["\ud83c", "\0", "[", "*", "A.b", "0:0"]),
    st.text(max_size=5),
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def objects(fields, **fixed):
    chosen = st.dictionaries(st.sampled_from(fields), SCALARS | VALUES, max_size=2)
    return st.builds(dict.__or__, st.fixed_dictionaries(fixed), chosen)


def operations(kind):
    fields = [name for name in KINDS[kind].__struct_encode_fields__ if name not in ("timeoutMs", "ms")]
    return objects(fields, kind=st.just(kind), timeoutMs=st.just(20))


BATCHES = st.lists(
    st.sampled_from(["status", "replay", "requests", "wait", "command", "eval"]).flatmap(operations),
    max_size=3,
)
REQUESTS = objects(
    ["id", "client", "inlineBytes", "operations", "other"], operations=BATCHES, session=st.just("fuzz")
)
LINES = REQUESTS.map(lambda request: json.dumps(request).encode())
SPLICED = st.builds(
    lambda line, at, junk: line[:at] + junk + line[at + 1 :], LINES, st.integers(0, 80), st.binary(max_size=2)
)


def test_any_line_gets_one_reply_and_the_connection_goes_on(daemon):
    @settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=250,
        suppress_health_check=list(HealthCheck),
    )
    @given(LINES | SPLICED | st.binary(max_size=30))
    def check(line):
        reply = wire.ask(line.replace(b"\n", b" "))
        assert reply["status"] == "success" or (reply["code"] != "INTERNAL" and reply["error"])
        assert wire.ask({"id": "next", "operations": []})["id"] == "next"

    with Wire(daemon) as wire:
        check()
        wire.run({"kind": "session.close"}, session="fuzz")
