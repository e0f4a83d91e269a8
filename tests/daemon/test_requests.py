"""`requests`, on spools that are written here."""

import json

import pytest

from capd.daemon.events.request_tally import requests_after
from capd.spool import Spool
from tests.support.spool import tail


@pytest.fixture
def spool(tmp_path):
    spool = Spool(tmp_path / "spool", 16 << 20)
    yield spool
    spool.close()


def add(spool, method, request_id, session="a", **params):
    params = {"requestId": request_id, "timestamp": 1, "wallTime": 1, **params}
    event = {"time": 1, "session": session, "method": f"Network.{method}", "params": params}
    spool.append([json.dumps(event, separators=(",", ":")).encode()[1:] + b"\n"])


def send(spool, request_id, url, **params):
    add(
        spool, "requestWillBeSent", request_id, request={"url": url, "method": "GET", "headers": {}}, **params
    )


def noise(spool, count):
    spool.append([tail("x" * 100)] * count)


async def outcomes(spool, after):
    found, _, _ = await requests_after(spool, after, None)
    return [(each.url, each.http_status, each.error) for each in found]


async def test_a_request_that_was_under_way_is_found_however_long_ago_it_began(spool):
    send(spool, "1.1", "http://a/first")
    noise(spool, 5_000)
    send(spool, "1.1", "http://a/second", redirectResponse={"status": 302})
    send(spool, "1.1", "http://b/anothers", session="b")
    send(spool, "1.10", "http://a/still-pending")
    noise(spool, 600)
    cursor = spool.last_seq
    add(spool, "loadingFailed", "1.1", errorText="net::ERR_FAILED")
    send(spool, "2", "http://a/new")
    assert await outcomes(spool, cursor) == [
        ("http://a/first", 302, None),
        ("http://a/second", None, "net::ERR_FAILED"),
        ("http://a/new", None, None),
    ]


async def test_it_reads_no_further_back_than_it_must(spool, monkeypatch):
    noise(spool, 20_000)
    send(spool, "1", "http://a/")
    cursor = spool.last_seq
    add(spool, "responseReceived", "1", response={"status": 404})
    starts, read = [], spool.read_piece
    monkeypatch.setattr(spool, "read_piece", lambda after, size: starts.append(after) or read(after, size))
    assert await outcomes(spool, spool.last_seq) == [] and starts == []
    assert await outcomes(spool, cursor) == [("http://a/", 404, None)] and min(starts) > 19_000
