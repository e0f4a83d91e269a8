"""`capd mcp`, driven over stdio by the SDK's own client."""

import base64
import io
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import partial

import pytest
import trio
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client

from tests.support.home import eventually
from tests.support.pictures import GREEN, colours, picture
from tests.support.site import ENDLESS_PROMISE


@asynccontextmanager
async def agent(home, *flags, **options):
    arguments = ["-m", "capd", "mcp", *flags]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=home.env, cwd=home.cwd)
    with home.log.open("a") as log:
        async with Client(stdio_client(server, errlog=log), **options) as client:
            yield client


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    answer = json.loads(result.content[0].text)
    assert result.is_error == (answer["status"] == "error")
    return answer, result.content[1:]


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


@pytest.mark.slow
async def test_agents_share_one_chrome_and_each_has_a_session_until_it_exits(home, site):
    url = site.page("<body style='background:#0f0'>")
    async with agent(home) as first:
        async with agent(home, "--chrome", mode="legacy") as second:
            assert await names(second) - await names(first) == {"chrome_cdp"}
            for client in (first, second):
                assert (await call(client, "browser_navigate", url=url))[0]["httpStatus"] == 200
            await call(first, "browser_eval", expression="document.cookie = 'who=first'")
            cookie, _ = await call(second, "browser_eval", expression="document.cookie")
            assert cookie == {"status": "success", "value": ""}

            shot, nothing = await call(first, "browser_screenshot")
            _, (image,) = await call(first, "browser_screenshot", attach=True)
            assert not nothing and image.mime_type == "image/png"
            assert (
                colours(picture(shot))
                == colours(picture(io.BytesIO(base64.b64decode(image.data))))
                == {GREEN}
            )

            assert "capd chrome" in (await call(first, "chrome_cdp", operations=[]))[0]["error"]
            reply, _ = await call(second, "chrome_cdp", operations=[{"kind": "status"}])
            assert len(reply["results"][0]["result"]["sessions"]) == 2
        with home.client() as user:
            assert len(user.status()["sessions"]) == 1
    with home.client() as user:
        assert user.status()["sessions"] == []


@pytest.mark.slow
async def test_the_tool_list_follows_capd_chrome_for_old_and_new_clients(home):
    told, notices = trio.open_memory_channel(10)

    async def notice(message):
        if isinstance(message, types.ToolListChangedNotification):
            told.send_nowait(message)

    async with (
        agent(home, mode="legacy", message_handler=notice) as old,
        agent(home) as new,
        new.listen(tools_list_changed=True) as changes,
    ):
        assert "chrome_cdp" not in await names(old) | await names(new)
        for offered in (True, False):
            await trio.to_thread.run_sync(home.capd, "chrome")
            with trio.fail_after(30):
                await notices.receive()
                await anext(aiter(changes))
            assert ("chrome_cdp" in await names(old)) == ("chrome_cdp" in await names(new)) == offered
    assert not home.is_listening()


async def test_a_cancelled_call_does_nothing_more_and_the_session_stays(daemon, site):
    # A page hears `capd-act` when an action that will settle begins.
    url = site.page("""<button hidden onclick="clicked = true">Go</button>
        <script>clicked = false; addEventListener("capd-act", () => console.log("begun"))</script>""")
    async with agent(daemon) as client:
        hints = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
        assert (hints["browser_snapshot"], hints["browser_click"]) == (True, False)
        await call(client, "browser_navigate", url=url)
        with daemon.client() as user:
            (session,) = [each["name"] for each in user.status()["sessions"] if each["url"] == url]
        with daemon.client(session=session) as user:
            cursor = user.run([])["cursor"]
            async with trio.open_nursery() as nursery:
                nursery.start_soon(partial(call, client, "browser_click", selector="button"))
                begun = partial(user.wait, event="Runtime.consoleAPICalled", replay_from=cursor)
                await trio.to_thread.run_sync(begun)
                nursery.cancel_scope.cancel()
        await call(client, "browser_eval", expression="document.querySelector('button').hidden = false")
        await call(client, "browser_hover", selector="button")
        assert (await call(client, "browser_eval", expression="clicked"))[0]["value"] is False
        with daemon.client() as user:
            ended = user.replay(cursor, events=["capd.operation"])["events"]
        assert [e["params"].get("code") for e in ended if e["params"]["kind"] == "click"] == ["CANCELLED"]


@pytest.mark.parametrize("end", ["kill", "hang up"])
def test_a_server_that_ends_in_mid_call_leaves_no_session(daemon, site, end):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    endless = {"name": "browser_eval", "arguments": {"expression": ENDLESS_PROMISE}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": endless},
    ]
    with (
        daemon.client() as user,
        daemon.spawn("mcp", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as server,
    ):

        def agents():
            return [session for session in user.status()["sessions"] if session["name"].startswith("agent-")]

        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **m}) + "\n" for m in messages).encode())
        server.stdin.flush()
        eventually(agents, 60)
        server.kill() if end == "kill" else server.stdin.close()
        assert server.wait(20) == (-9 if end == "kill" else 0)
        eventually(lambda: not agents())


@pytest.mark.parametrize(
    ("command", "module", "extra"), [("mcp", "mcp", "mcp"), ("dashboard", "hypercorn", "web")]
)
def test_a_command_whose_extra_is_missing_says_what_to_install(home, command, module, extra):
    (home.cwd / f"{module}.py").write_text(f"raise ModuleNotFoundError(name={module!r})")
    ran = home.capd(command, expect=1, env={**home.env, "PYTHONPATH": str(home.cwd)})
    assert f"the extra `{extra}`; run: {sys.executable} -m pip install " in ran.stderr


def test_the_daemon_loads_no_optional_library_before_it_needs_one():
    optional = {"mcp", "starlette", "hypercorn", "trio_websocket"}
    code = f"import sys, capd.serve; print({optional} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
