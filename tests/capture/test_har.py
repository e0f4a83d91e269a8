"""HAR files, from a tab and from the spool, read with a public parser."""

import json
import socket
from pathlib import Path

import pytest
from haralyzer import HarParser

from tests.support.errors import fails


def log(result):
    return json.loads(Path(result["path"]).read_text())["log"]


def values(pairs):
    return {pair["name"].lower(): pair["value"] for pair in pairs}


def by_url(result):
    return {entry["request"]["url"]: entry for entry in log(result)["entries"]}


def test_a_real_page_reads_with_a_public_parser(each_client, docs, tmp_path):
    with each_client.har(tmp_path / "a.har") as result:
        each_client.navigate(docs.url("library"))
        each_client.navigate(docs.url("index.html"))
    parser = HarParser.from_file(result["path"])
    first, second = parser.pages
    assert (parser.version, first.title, second.title) == (
        "1.2",
        docs.url("library/"),
        docs.url("index.html"),
    )
    assert len(first.entries) + len(second.entries) == result["entries"]
    assert [entry.response.status for entry in first.entries[:2]] == [301, 200]
    assert first.entries[0].response.redirectURL == docs.url("library/")
    assert first.css_files and first.js_files
    assert 0 < first.pageTimings["onContentLoad"] <= first.pageTimings["onLoad"]
    entries = log(result)["entries"]
    assert entries == sorted(entries, key=lambda entry: entry["startedDateTime"])
    for entry in entries:
        timings = entry["timings"]
        assert min(timings["send"], timings["wait"], timings["receive"]) >= 0
        assert entry["time"] == pytest.approx(sum(ms for ms in timings.values() if ms > 0), abs=0.01)


def test_an_entry_has_what_was_on_the_wire(client, site, tmp_path):
    site.routes["/login"] = lambda request: request.reply(
        status=303, headers={"Location": "/welcome?who=a%20b&x=", "Set-Cookie": "id=7; Path=/; HttpOnly"}
    )
    site.routes["/welcome"] = lambda request: request.reply("héllo")
    client.navigate(site.page(""))
    with client.har(tmp_path / "a.har", secrets=True) as result:
        client.eval("fetch('/login', {method: 'POST', body: 'né'}).then(response => response.text())")
        client.eval("fetch('/green.svg?seconds=0.3').then(response => response.text())")
        client.eval("0")
    login, welcome, slow = (e for url, e in by_url(result).items() if "favicon" not in url)
    assert login["request"]["postData"] == {"mimeType": "text/plain;charset=UTF-8", "text": "né"}
    assert (login["request"]["bodySize"], login["response"]["status"]) == (3, 303)
    assert login["response"]["cookies"] == [
        {"name": "id", "value": "7", "path": "/", "httpOnly": True, "secure": False}
    ]
    assert values(login["request"]["cookies"]) == {}
    assert values(welcome["request"]["cookies"]) == {"id": "7"}
    assert values(welcome["request"]["queryString"]) == {"who": "a b", "x": ""}
    assert welcome["response"]["content"] == {"size": 6, "mimeType": "text/html"}
    assert slow["timings"]["wait"] > 250
    assert Path(result["path"]).stat().st_mode & 0o777 == 0o600


def test_failed_open_and_other_processes_requests_are_all_there(client, site, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        refused = f"127.0.0.1:{unheard.getsockname()[1]}/"
        frame = site.page("<img src=/green.svg>", host="localhost")
        client.open(domains=[])
        with client.har(tmp_path / "a.har") as result:
            client.navigate(site.page(f"<iframe src={frame}></iframe><img src=http://{refused}>"))
            client.eval(f"new Promise(done => new WebSocket('ws://127.0.0.1:{site.port}/no').onclose = done)")
            client.eval("new Promise(done => new EventSource('/stream').onmessage = () => done())")
    entries = by_url(result)
    assert entries[f"http://{refused}"]["response"]["_error"] == "net::ERR_CONNECTION_REFUSED"
    assert entries[frame]["response"]["status"] == 200 and "comment" not in entries[frame]
    assert entries[site.url("green.svg", "localhost")]["response"]["status"] == 200
    assert "404" in entries[f"ws://127.0.0.1:{site.port}/no"]["response"]["_error"]
    assert "under way" in entries[site.url("stream")]["comment"]
    assert len(log(result)["pages"]) == 1


def test_the_spool_gives_the_same_file(client, docs, tmp_path):
    cursor = client.run([{"kind": "open"}])["cursor"]
    with client.har(tmp_path / "live.har") as live:
        client.navigate(docs.url("library/os.html"), wait_until="networkidle")
    exported = client.har_export(tmp_path / "spool.har", replay_from=cursor, session=client.session)
    assert (exported["lost"], exported["gaps"]) == (False, [])
    assert log(exported) == log(live) and live["entries"] > 5


def test_an_export_says_when_the_spool_has_gaps(home, site, tmp_path):
    home.configure(spoolQuotaMiB=1)
    home.serve()
    with home.client() as client:
        client.navigate(lost := site.page("lost"))
        client.eval("for (let i = 0; i < 40; i++) console.log('x'.repeat(50000))")
        client.navigate(kept := site.page("kept"))
        result = client.har_export(tmp_path / "a.har")
    assert result["lost"] and result["gaps"][0]["reason"] == "evicted"
    assert kept in by_url(result) and lost not in by_url(result)
    assert "Incomplete" in log(result)["comment"]


def test_a_crash_keeps_the_requests_so_far(client, site, tmp_path):
    tab = client.open()["sessionId"]
    client.har_start(tmp_path / "a.har")
    client.navigate(url := site.page("page"))
    with fails("TARGET_GONE"):
        client.command("Page.crash", session_id=tab)
    with fails("TARGET_GONE", r"a\.partial\.har"):
        client.har_stop()
    assert url in by_url({"path": tmp_path / "a.partial.har"})


def test_a_path_that_cannot_be_written_fails_the_start(client, tmp_path):
    with fails("CAPTURE_FAILED", "not a regular file"):
        client.har_start(tmp_path)
