"""The choice between providers, and the `remote` one on a Chrome that the tests start."""

import gzip
import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from itertools import permutations
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
import trio

import capd
from capd.browser.providers import Providers
from tests.support.errors import fails
from tests.support.home import browser_path, eventually, fresh_home
from tests.support.pictures import GREEN, colours, near, picture

pytestmark = pytest.mark.needs_programs


class Named(capd.Provider):
    def __init__(self, id, endpoint=None):
        self.id, self.endpoint, self.uses = id, endpoint, []

    def available(self):
        return self.endpoint is not None

    @asynccontextmanager
    async def browser(self):
        self.uses.append("begun")
        try:
            yield self.endpoint
        finally:
            self.uses.append("ended")


class Chrome:
    def __init__(self, process, port, path):
        self.process, self.port = process, port
        self.http, self.ws = f"http://127.0.0.1:{port}", f"ws://127.0.0.1:{port}{path}"

    def pages(self):
        with build_opener(ProxyHandler({})).open(f"{self.http}/json/list") as response:
            return [target["url"] for target in json.load(response) if target["type"] == "page"]


@pytest.fixture(scope="module")
def chrome(tmp_path_factory):
    profile = tmp_path_factory.mktemp("remote")
    flags = [
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--remote-debugging-port=0",
        f"--user-data-dir={profile}",
    ]
    command = [browser_path("shell"), *flags, "about:blank#the-users-own"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            file = profile / "DevToolsActivePort"
            port, path = eventually(lambda: file.exists() and file.read_text().split())
            yield Chrome(process, int(port), path)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


async def value(runtime, expression):
    return (await runtime.run([{"kind": "eval", "expression": expression}]))["results"][0]["result"]["value"]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_choice_never_depends_on_order(order):
    a, b, off = providers = Named("a", "ws://a"), Named("b", "ws://b"), Named("off")
    registry = Providers()
    undo = {providers[i].id: registry.register(providers[i]) for i in order}
    with fails("BROWSER_DUPLICATE_PROVIDER"):
        registry.register(Named("a"))
    with fails("BROWSER_PROVIDER_CONFIGURED_MISSING", "a, b, off"):
        registry.choose("c")
    with fails("BROWSER_PROVIDER_CONFIGURED_UNAVAILABLE"):
        registry.choose(off.id)
    with fails("BROWSER_PROVIDER_AMBIGUOUS", "one of: a, b$"):
        registry.choose(None)
    assert registry.choose("a") is a
    undo["a"]()
    assert registry.choose(None) is b
    undo["b"]()
    with fails("BROWSER_PROVIDER_UNAVAILABLE"):
        registry.choose(None)
    registry.register(b)
    undo["b"]()  # an undo is of its own registration only
    assert registry.choose(None) is b


async def test_the_choice_is_made_when_a_browser_is_needed(home, chrome):
    runtime = capd.Runtime()
    assert runtime.dashboard_url() is None
    async with runtime:
        for settings, code, words in (
            ({"endpoint": chrome.http}, "BROWSER_PROVIDER_AMBIGUOUS", "local, remote"),
            ({"provider": "remote"}, "BROWSER_PROVIDER_CONFIGURED_UNAVAILABLE", "`endpoint` is not set"),
            ({"provider": "cloud"}, "BROWSER_PROVIDER_CONFIGURED_MISSING", "local, remote"),
            ({"executablePath": "/no/chrome"}, "BROWSER_PROVIDER_UNAVAILABLE", "/no/chrome"),
        ):
            home.configure(**settings)
            await runtime.run([{"kind": "status"}, {"kind": "replay"}, {"kind": "help"}])
            with fails(code, words):
                await value(runtime, "1")
        runtime.register(third := Named("third", chrome.ws))
        assert await value(runtime, "1 + 1") == 2
        assert [session["name"] for session in await runtime.sessions()] == ["default"]
        assert (await runtime.help("Page.reload"))["kind"] == "command"
        await runtime.close_session("default")
        assert await runtime.sessions() == [] and third.uses == ["begun"]
        await runtime.close_all()
        assert third.uses == ["begun", "ended"]


@pytest.mark.slow
def test_everything_works_through_remote_whatever_the_proxy_and_the_browser_is_left_as_found(chrome, site):
    url = site.page(
        "<body style='background:#0f0'><script>performance.mark('here'); console.log('hi')</script>"
    )
    with fresh_home() as home, closed_port() as port:
        names = ("http_proxy", "HTTP_PROXY", "https_proxy", "all_proxy")
        proxies = dict.fromkeys(names, f"http://127.0.0.1:{port}") | {"no_proxy": "", "NO_PROXY": ""}
        home.serve("--endpoint", chrome.http, env=home.env | proxies)
        with home.client() as client:
            client.open(viewport={"width": 320, "height": 200})
            with client.trace(home.cwd / "trace.json.gz") as trace, client.har() as har:
                client.navigate(url)
            assert colours(picture(client.screenshot())) == {GREEN}
            assert Path(client.pdf()["path"]).read_bytes().startswith(b"%PDF")
            with client.video() as video, client.screencast() as cast:
                client.wait(ms=300)
            assert len(client.eval("'é'.repeat(2 ** 20) + 'x'.repeat(49 * 2 ** 20)")["value"]) == 50 << 20
            assert client.eval(f"'{'é' * (2 << 20)}'.length")["value"] == 2 << 20
            logged = client.replay(events=["Runtime.consoleAPICalled"])["events"]
            assert [event["params"]["args"][0]["value"] for event in logged] == ["hi"]
            assert client.status()["provider"] == "remote"
        assert "here" in {
            event["name"]
            for event in json.loads(gzip.decompress(Path(trace["path"]).read_bytes()))["traceEvents"]
        }
        assert json.loads(Path(har["path"]).read_text())["log"]["entries"][0]["request"]["url"] == url
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", video["path"], "-frames:v", "1", home.cwd / "1.png"], check=True
        )
        for frame in (home.cwd / "1.png", min(Path(cast["dir"]).glob("*.jp*g"))):
            assert near(picture(frame).getpixel((160, 100)), GREEN, 16)
    eventually(lambda: chrome.pages() == ["about:blank#the-users-own"])


@asynccontextmanager
async def relay(port):
    """A stretch of network, which a test can cut or silence."""

    class Relay:
        silent = False
        connection = None

    async def pump(source, sink):
        with suppress(trio.BrokenResourceError):
            async for data in source:
                if not Relay.silent:
                    await sink.send_all(data)

    async def carry(near_end):
        async with await trio.open_tcp_stream("127.0.0.1", port) as far_end, trio.open_nursery() as pumps:
            Relay.connection = pumps.cancel_scope
            pumps.start_soon(pump, far_end, near_end)
            await pump(near_end, far_end)
            pumps.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        listeners = await nursery.start(partial(trio.serve_tcp, carry, 0, host="127.0.0.1"))
        Relay.port = listeners[0].socket.getsockname()[1]
        yield Relay
        nursery.cancel_scope.cancel()


@pytest.mark.parametrize("silently", [False, True])
async def test_a_dropped_connection_is_an_error_and_then_a_fresh_start(home, chrome, mock_clock, silently):
    mock_clock.rate, pending = 1, "new Promise(() => window.began = 1)"
    async with relay(chrome.port) as network, trio.open_nursery() as nursery:
        endpoint = chrome.ws.replace(str(chrome.port), str(network.port), 1)
        async with capd.Runtime(settings={"provider": "remote", "endpoint": endpoint}) as runtime:
            await runtime.run([{"kind": "navigate", "url": "data:text/html,before"}])

            async def drop():
                await runtime.run([{"kind": "wait", "expression": "window.began"}])
                network.silent = silently
                if silently:
                    mock_clock.rate = 100  # until the ping has gone unanswered for long enough
                else:
                    network.connection.cancel()

            nursery.start_soon(drop)
            with fails("CHROME_EXITED"):
                await runtime.run([{"kind": "eval", "expression": pending, "timeoutMs": 1e7}])
            mock_clock.rate = 1
            await runtime.run([{"kind": "wait", "event": "capd.chromeExited", "replayFrom": 0}])
            network.silent = False
            with fails("TARGET_GONE"):
                await value(runtime, "1")
            await runtime.run([{"kind": "navigate", "url": "data:text/html,after"}])
            assert await value(runtime, "document.body.innerText") == "after"
    eventually(lambda: chrome.pages() == ["about:blank#the-users-own"])


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_an_endpoints_login_is_sent(home, site, scheme):
    def version(request):
        request.reply(json.dumps({"webSocketDebuggerUrl": f"ws://127.0.0.1:{site.port}/{scheme}"}))

    site.routes[f"/{scheme}/json/version"] = version
    site.routes[f"/{scheme}"] = lambda request: request.reply(status=401)
    endpoint = f"{scheme}://ann:s3cret%21@127.0.0.1:{site.port}/{scheme}"
    async with capd.Runtime(settings={"provider": "remote", "endpoint": endpoint}) as runtime:
        with fails("LAUNCH_FAILED", "HTTP 401") as caught:
            await value(runtime, "1")
    logins = [headers["Authorization"] for path, headers in site.requests if path.startswith(f"/{scheme}")]
    assert logins == ["Basic YW5uOnMzY3JldCE="] * (2 if scheme == "http" else 1)
    assert "s3cret" not in str(caught.value)


async def test_a_wrong_endpoint_is_named_without_its_secret(home, chrome, site):
    async with capd.Runtime(settings={"provider": "remote"}) as runtime:
        with closed_port() as port:
            for endpoint, words in (
                (f"http://127.0.0.1:{port}/?key=s3cret", "refused"),
                (f"ws://127.0.0.1:{port}/s3cret", "connect"),
                (f"ws://127.0.0.1:{chrome.port}/devtools/browser/s3cret", "HTTP 404"),
                (f"wss://127.0.0.1:{site.port}/s3cret", "SSL"),
                (f"http://127.0.0.1:{site.port}/s3cret", "HTTP 404"),
            ):
                home.configure(endpoint=endpoint)
                with fails(
                    "LAUNCH_FAILED", f"^cannot attach to the browser at .*127.0.0.1.*{words}"
                ) as caught:
                    await value(runtime, "1")
                assert "s3cret" not in str(caught.value)


def test_a_session_has_the_usual_size_in_a_browser_that_capd_did_not_start(home, chrome):
    home.serve("--endpoint", chrome.http)
    with home.client() as client:
        assert client.eval("[innerWidth, innerHeight]")["value"] == [1280, 720]


def test_the_documented_provider_runs(home, chrome):
    page = (Path(__file__).parents[2] / "docs/providers.md").read_text()
    (example,) = [code for code in re.findall(r"```py\n(.*?)```", page, re.DOTALL) if "capd.Provider" in code]
    (home.cwd / "browser.txt").write_text(chrome.http + "\n")
    ran = subprocess.run(
        [sys.executable, "-c", example], env=home.env, cwd=home.cwd, capture_output=True, text=True
    )
    assert (ran.stdout, ran.stderr) == ("{'value': 42}\n", "")
