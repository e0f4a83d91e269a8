"""A program written for capd 1.0.0. It must keep working, with that library and with this one."""

import json
import sys
from pathlib import Path

import trio

import capd

url, socket = sys.argv[1:]

with capd.Client(socket, session="old", start=False) as client:
    cursor = client.run([])["cursor"]
    tab = client.open(viewport={"width": 400, "height": 300}, hide=[".ad"], block=["*/ads/*"], ephemeral=True)
    with client.har("a.har") as har, client.trace("a.json") as trace:
        loaded = client.navigate(url, wait_until="networkidle")
    assert (loaded["url"], loaded["httpStatus"], loaded["title"]) == (url, 200, "Old")
    assert har["entries"] >= 1 and json.loads(Path(trace["path"]).read_text())["traceEvents"]

    with client.video("a.webm") as video, client.screencast("frames") as cast:
        client.type("input", "hell")
        client.press("o")
        client.click("text=Log")
        assert client.scroll(100)["y"] == 100
    assert (video["width"], video["height"]) == (400, 300) and cast["frames"] >= 1
    assert client.wait(expression="document.querySelector('input').value")["value"] == "hello"
    assert "Log" in client.snapshot()["text"]
    assert client.screenshot("a.png", full_page=True)["height"] == 1_000
    assert Path(client.pdf("a.pdf")["path"]).read_bytes().startswith(b"%PDF")
    client.eval("document.cookie = 'a=b'")
    assert client.auth_save("auth.json")["cookies"] == 1

    sent = client.command("Runtime.evaluate", {"expression": "6 * 7"}, session_id=tab["sessionId"])
    assert sent["result"]["value"] == 42
    logged = {"events": ["Runtime.consoleAPICalled"], "session": "old"}
    (event,) = client.replay(cursor, **logged)["events"]
    assert event["params"]["args"][0]["value"] == "hello"
    assert next(client.follow(cursor, **logged))["seq"] == event["seq"]
    assert client.requests(cursor, session="old")["requests"][0]["url"] == url
    assert client.har_export("b.har", replay_from=cursor, session="old")["entries"] >= 1
    assert "old" in [session["name"] for session in client.status()["sessions"]]
    assert "screenshot" in client.help()["operations"]
    try:
        client.eval("nothing.here")
        sys.exit("an error was taken for a success")
    except capd.CapdError as error:
        assert (error.code, error.details["failedOperation"]["kind"]) == ("JS_ERROR", "eval")

    async def title():
        async with capd.AsyncClient(socket, session="old", start=False) as other:
            return (await other.eval("document.title"))["value"]

    assert trio.run(title) == "Old"
    assert client.session_close() == {"closed": True}

print(capd.__version__)
