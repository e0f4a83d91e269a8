"""Traces, judged by their events."""

import gzip
import json
from pathlib import Path

import pytest
import trio

from capd.daemon.events.hub import EventHub
from capd.daemon.recordings.registry import Recordings
from capd.spool import Spool
from tests.support.errors import fails
from tests.support.home import eventually

FLOOD = "for (let i = 0; i < 40000; i++) performance.mark('m'.repeat(100) + i)"


def events(path):
    data = Path(path).read_bytes()
    return json.loads(gzip.decompress(data) if str(path).endswith(".gz") else data)["traceEvents"]


def names(path):
    return {event["name"] for event in events(path)}


def test_the_command_traces_a_load_with_all_that_devtools_shows(each_daemon, docs, tmp_path):
    trace, url = tmp_path / "load.json.gz", docs.url("library/index.html")
    each_daemon.capd("trace", url, "-o", trace, "--screenshots")
    assert names(trace) >= {
        *("navigationStart", "ParseHTML", "EvaluateScript", "Layout", "Paint", "RunTask", "MarkLoad"),
        *("firstContentfulPaint", "ResourceFinish", "ProfileChunk", "BeginFrame", "Screenshot"),
    }
    data = {e["name"]: e["args"].get("data") for e in reversed(events(trace)) if "args" in e}
    assert data["TracingStartedInBrowser"]["frames"]
    assert url in {e["args"]["data"]["url"] for e in events(trace) if e["name"] == "ResourceSendRequest"}


def test_categories_narrow_a_trace_and_any_text_survives(client, tmp_path):
    with client.trace(tmp_path / "a.json", categories=["blink.user_timing"]) as result:
        client.eval(
            "for (let i = 0; i < 3000; i++) performance.mark('é🙂'.repeat(80)); performance.mark('\\ud83c')"
        )
    assert (result["dataLoss"], result["bytes"]) == (False, (tmp_path / "a.json").stat().st_size)
    assert sum(event["name"] == "é🙂" * 80 for event in events(result["path"])) == 3000
    assert "RunTask" not in names(result["path"])


def test_perfettos_format(client, tmp_path):
    with client.trace(tmp_path / "a.pftrace"):
        client.eval("performance.mark('needle')")
    data = (tmp_path / "a.pftrace").read_bytes()
    assert data[0] == 0x0A and b"needle" in data  # field 1, a packet


def test_a_full_buffer_is_reported(daemon, site, tmp_path):
    url = site.page(f"<script>{FLOOD}</script>")
    done = daemon.capd("trace", url, "-o", tmp_path / "a.pftrace", "--buffer-mib", 1, "--json")
    assert json.loads(done.stdout)["dataLoss"] is True
    assert "--buffer-mib" in done.stderr


def test_a_second_trace_is_busy_until_the_first_ones_client_is_gone(daemon, client, tmp_path):
    with daemon.client(session="first") as first:
        first.open(ephemeral=True)
        first.trace_start(tmp_path / "first.json")
        first.eval("performance.mark('first')")
        with fails("BUSY", "'first'"):
            client.trace_start(tmp_path / "second.json")
        with fails("NOT_FOUND", "'first' has one"):
            client.trace_stop()
    eventually(lambda: all(each["finishing"] for each in client.status()["recordings"]))
    with client.trace(tmp_path / "second.json"):
        client.eval("performance.mark('second')")
    assert {"first", "second"} & names(tmp_path / "first.json") == {"first"}
    assert {"first", "second"} & names(tmp_path / "second.json") == {"second"}


def test_a_crashed_tab_fails_its_trace_and_frees_the_next(each_client, tmp_path):
    tab = each_client.open()["sessionId"]
    each_client.trace_start(tmp_path / "a.json")
    with fails("TARGET_GONE"):
        each_client.command("Page.crash", session_id=tab)
    with fails("TARGET_GONE", "crashed"):
        each_client.trace_stop()
    each_client.open()
    with each_client.trace(tmp_path / "b.json"):
        each_client.eval("performance.mark('again')")
    assert "again" in names(tmp_path / "b.json")
    assert not (tmp_path / "a.json").exists()


def test_a_page_in_an_endless_loop_can_be_traced(client, tmp_path):
    with client.trace(tmp_path / "a.json"):
        client.eval("performance.mark('before'); void setTimeout(() => { for (;;); })")
    assert "before" in names(tmp_path / "a.json")


def test_a_raw_trace_makes_a_managed_one_busy(client, tmp_path):
    tab = client.open()["sessionId"]
    client.command("Tracing.start", {"categories": "-*,loading"}, session_id=tab)
    with fails("BUSY", "Tracing.start"):
        client.trace_start(tmp_path / "a.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("fields", [{"path": "a.txt"}, {"categories": []}])
def test_bad_fields_are_refused(client, fields):
    with fails("BAD_REQUEST", next(iter(fields))):
        client.trace_start(**fields)


async def test_an_abandoned_trace_gives_way_after_ten_minutes(nursery, autojump_clock, tmp_path):
    async def record(control):
        control.begin(path="somewhere")
        await control.stopping.wait()
        return {"finished": True}

    spool = Spool(tmp_path / "spool", 1 << 20)
    registry = Recordings(nursery, EventHub(spool))
    await registry.start("left", "trace", caller := object(), record)
    await trio.sleep(3600)
    registry.caller_left(caller)
    await trio.sleep(590)
    with fails("BUSY"):
        await registry.start("next", "trace", object(), record)
    await trio.sleep(20)
    await registry.start("next", "trace", object(), record)
    assert await registry.stop("left", "trace") == {"finished": True}
    await registry.finish()
    spool.close()
