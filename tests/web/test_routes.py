"""The dashboard's server: who may ask, and what it gives."""

import io
import json
import uuid
from contextlib import asynccontextmanager, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
import trio
from trio_websocket import ConnectionClosed, wrap_client_stream

import capd
from tests.support.home import eventually
from tests.support.pictures import BLUE, near, picture


def get(url, path, token=True, **headers):
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=30)) as connection:
        connection.request("GET", f"{path}?{parts.query}" if token else path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        return response


@asynccontextmanager
async def stream(url, path, query):
    parts = urlsplit(url)
    async with await trio.open_tcp_stream(parts.hostname, parts.port) as tcp, trio.open_nursery() as nursery:
        yield await wrap_client_stream(nursery, tcp, parts.netloc, f"{path}?{query}&{parts.query}")
        nursery.cancel_scope.cancel()


def test_it_listens_on_loopback_and_needs_the_token_and_its_own_host(daemon, client):
    url = daemon.capd("dashboard").stdout.strip()
    status = client.status()
    assert url == status["dashboardUrl"] == client.dashboard()["url"]
    listening = [c.laddr for c in psutil.Process(status["pid"]).net_connections() if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", urlsplit(url).port)]
    for path in (
        "/",
        "/dashboard.js",
        "/state",
        "/rows/before/9",
        f"/screenshot/{client.screenshot()['id']}",
    ):
        allowed = get(url, path)
        assert allowed.status == 200 and "default-src 'none'" in allowed.headers["Content-Security-Policy"]
        assert get(url, path, Host="localhost:8000").status == 200
        assert get(url, path, Host="elsewhere.example").status == 400
        assert {get(url, path + query, token=False).status for query in ("", "?token=", "?token=%C3%A9")} == {
            403
        }


@pytest.mark.parametrize("path", ["/events", "/rows", "/live"])
def test_the_streams_need_the_token_and_the_host_too(client, path):
    url = client.dashboard()["url"]
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "A" * 22 + "=="
    assert get(url, path, **upgrade).status == 101
    assert get(url + "x", path, **upgrade).status == 403
    assert get(url, path, Host="elsewhere.example", **upgrade).status == 400


async def test_it_serves_only_what_was_captured_also_after_a_restart(home):
    async def results(runtime, *operations):
        return [each["result"] for each in (await runtime.run(operations))["results"]]

    async with capd.Runtime() as runtime:
        shots = [{"kind": "screenshot", "format": name} for name in ("png", "jpeg", "webp", "png", "png")]
        *kept, changed, moved, pdf = await results(runtime, *shots, {"kind": "pdf"})
    Path(changed["path"]).write_text("something private")
    Path(moved["path"]).unlink()
    async with capd.Runtime() as runtime:
        assert runtime.dashboard_url() is None
        await runtime.run([{"kind": "dashboard"}])

        async def screenshot(name):
            return await trio.to_thread.run_sync(get, runtime.dashboard_url(), f"/screenshot/{name}")

        for shot, name in zip(kept, ("png", "jpeg", "webp"), strict=True):
            response = await screenshot(shot["id"])
            assert response.body == Path(shot["path"]).read_bytes()
            assert response.headers["Content-Type"] == f"image/{name}"
        for other in (changed["id"], moved["id"], pdf["id"], uuid.uuid4(), "..%2Fconfig.toml"):
            assert (await screenshot(other)).status == 404
    assert runtime.dashboard_url() is None


async def test_a_tab_is_cast_only_while_watched_and_only_as_fast(home, site, monkeypatch):
    monkeypatch.setenv("CAPD_DEBUG", "1")

    def count(words):
        return (home.path / "debug.log").read_text().count(words)

    def attached():
        return count("command Target.attachToTarget") - count("command Target.detachFromTarget")

    async def no_cast_runs():
        await trio.to_thread.run_sync(eventually, lambda: attached() == unwatched)

    async with capd.Runtime() as runtime:
        await runtime.run([{"kind": "navigate", "url": site.url("barcode.html")}, {"kind": "dashboard"}])
        unwatched = attached()
        async with stream(runtime.dashboard_url(), "/live", "session=nobody") as viewer:
            with pytest.raises(ConnectionClosed):
                await viewer.get_message()
        assert count("Screencast") == 0 and len(await runtime.sessions()) == 1

        async with stream(runtime.dashboard_url(), "/live", "session=default") as viewer:
            await viewer.get_message()
            await no_cast_runs()
            assert 1 <= count("event Page.screencastFrame") <= 4
            await runtime.run([{"kind": "navigate", "url": site.page("<body style='background:#00f'>")}])
            with trio.fail_after(30):
                while True:
                    await viewer.send_message("next")
                    if near(picture(io.BytesIO(await viewer.get_message())).getpixel((99, 99)), BLUE):
                        break
            await viewer.send_message("next")
        await no_cast_runs()


async def test_a_viewer_that_falls_behind_gets_a_gap_and_misses_nothing_silently(home):
    flood = {"kind": "eval", "expression": "for (let i = 0; i < 600; i++) console.log('x'.repeat(4000))"}
    async with capd.Runtime(settings={"spoolQuotaMiB": 1}) as runtime:
        await runtime.run([{"kind": "dashboard"}])
        async with stream(runtime.dashboard_url(), "/events", "from=0") as viewer:
            await viewer.get_message()
            last = int((await runtime.run([flood]))["cursor"].partition(":")[2])
            seen, gaps = [], 0
            while len(seen) < last:
                await viewer.send_message("next")
                for line in map(json.loads, (await viewer.get_message()).splitlines()):
                    if gap := line.get("gap"):
                        gaps += 1
                        seen += range(gap["from"], gap["to"] + 1)
                    elif "seq" in line:
                        seen.append(line["seq"])
    assert gaps and seen == list(range(1, len(seen) + 1))


def test_a_capture_is_served_only_unchanged_and_a_rewind_needs_a_post_with_the_token(client, tmp_path):
    url, pdf = client.dashboard()["url"], client.pdf(tmp_path / "a.pdf")
    served = get(url, f"/capture/{pdf['id']}/")
    assert served.body == (tmp_path / "a.pdf").read_bytes()
    assert served.headers["Content-Disposition"].startswith("attachment")
    (tmp_path / "index.html").write_text("beside it")
    assert get(url, f"/capture/{pdf['id']}/index.html").status == 404
    (tmp_path / "a.pdf").write_text("something private")
    assert get(url, f"/capture/{pdf['id']}/").status == 404
    assert get(url, "/rewind").status == 405
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=30)) as connection:
        connection.request("POST", f"/rewind?session={client.session}")
        assert connection.getresponse().status == 403
