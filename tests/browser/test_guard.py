"""`publicOnly`. The rule is tested as a function, and all else with servers on loopback."""

import socket
from base64 import b64encode
from contextlib import asynccontextmanager
from types import SimpleNamespace

import psutil
import pytest
import trio

from capd.browser import guard
from capd.wire.addresses import is_public
from capd.wire.urls import endpoint_of
from tests.support.errors import fails
from tests.support.proxy import untrusted_site
from tests.support.site import CASES, serving

PRIVATE = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.1 169.254.1.1 172.31.0.1 192.168.0.1 192.0.0.9
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1
    64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001:0:5ef5:79fd::1 2001:db8::1 fc00::1 fe80::1%lo fec0::1
    ff0e::1"""


def test_which_addresses_are_public():
    assert not any(map(is_public, PRIVATE.split()))
    assert all(map(is_public, ["1.2.3.4", "172.32.0.1", "2600::1", "::ffff:1.2.3.4", "64:ff9b::102:304"]))


@asynccontextmanager
async def guarding(resolver):
    """Yields a function that sends one GET through a guard, and returns what comes back."""
    async with trio.open_nursery() as nursery:
        the_guard = guard.Guard([], resolver)
        proxy = await nursery.start(the_guard.serve)

        async def get(url, login=":".join(proxy.login)):  # noqa: B008
            head = f"GET {url} HTTP/1.1\r\nHost: x\r\nConnection: close\r\nProxy-Authorization: Basic "
            async with await trio.open_tcp_stream(*endpoint_of(proxy.server)) as stream:
                await stream.send_all(head.encode() + b64encode(login.encode()) + b"\r\n\r\n")
                return b"".join([data async for data in stream])

        get.failure_of = the_guard.failure_of
        yield get
        the_guard.stop()


async def test_a_name_is_resolved_once_and_only_a_checked_address_is_dialled(monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")  # stands in for the web
    monkeypatch.setattr(psutil, "net_if_addrs", dict)
    answers = [["127.0.0.2", "127.0.0.1"], ["127.0.0.2"]]

    async def changing(_host):
        return answers.pop(0)

    with serving(CASES) as site, socket.create_server(("127.0.0.2", site.port)) as private:
        async with guarding(changing) as get:
            url = site.url("solid.html", "rebinding.test")
            assert (await get(url, "capd:guess")).startswith(b"HTTP/1.1 407")
            assert (await get(url)).startswith(b"HTTP/1.1 200")
            assert await get(url) == b""
        private.setblocking(False)
        with pytest.raises(BlockingIOError):
            private.accept()
        assert [headers["Proxy-Authorization"] for _, headers in site.requests] == [None]
    assert not answers


async def test_the_machines_own_public_address_and_its_ipv6_neighbours_are_refused(monkeypatch):
    """The interfaces and the answers are made up, and nothing is dialled."""
    own = [
        SimpleNamespace(family=socket.AF_INET, address="1.2.3.4", netmask="255.255.255.0"),
        SimpleNamespace(family=socket.AF_INET6, address="2600:1:2:3::9", netmask=":".join(["ffff"] * 8)),
        SimpleNamespace(family=socket.AF_INET6, address="2600:7:7::1", netmask="ffff:ffff:ffff::"),
        SimpleNamespace(family=socket.AF_INET6, address="fe80::1%eth0", netmask=None),
        SimpleNamespace(family=psutil.AF_LINK, address="00:00:00:00:00:01", netmask=None),
    ]
    near = [
        "1.2.3.4",
        "::ffff:1.2.3.4",
        "64:ff9b::102:304",
        "2600:1:2:3::9",
        "2600:1:2:3:a::",
        "2600:7:7:8::",
    ]
    far, passed = ["1.2.3.5", "2600:1:2:4::9"], []

    async def answer(host):
        return near + far if host == "far.test" else near

    async def never_connect(addresses, port):
        passed.extend(addresses)
        raise ConnectionError("net::ERR_CONNECTION_REFUSED")

    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"eth0": own})
    monkeypatch.setattr(guard, "_connect", never_connect)
    async with guarding(answer) as get:
        assert [await get("http://near.test/"), await get("http://far.test/")] == [b"", b""]
        assert get.failure_of("http://near.test/").startswith("net::ERR_BLOCKED_BY_CLIENT")
    assert passed == far


@pytest.mark.parametrize(
    ("error", "offline", "failure"),
    [
        (socket.EAI_AGAIN, True, "net::ERR_INTERNET_DISCONNECTED"),
        (socket.EAI_AGAIN, False, "net::ERR_NAME_NOT_RESOLVED"),
        (socket.EAI_NONAME, True, "net::ERR_NAME_NOT_RESOLVED"),
    ],
)
async def test_a_lost_network_is_not_blamed_on_the_host(monkeypatch, error, offline, failure):
    monkeypatch.setattr(guard, "is_offline", lambda: offline)

    async def failing(_host):
        raise socket.gaierror(error, "no answer")

    async with guarding(failing) as get:
        assert await get("http://shop.test/") == b""
        assert get.failure_of("http://shop.test/") == failure


def test_a_sloppy_response_loads_as_it_does_unguarded(client, site):
    body = b"<title>sloppy</title>\n\nX : 1"
    head = b"HTTP/1.1 200 OK\nX-Foo : 1\r\nno header\r\nX-Long: a\r\n b\r\nContent-Type: text/html\r\n"
    hints = b"HTTP/1.1 103 Early Hints\r\n\r\n"
    whole = hints + head + b"Content-Length: %d\r\n\r\n" % len(body) + body
    site.routes["/sloppy"] = lambda request: request.wfile.write(whole)
    client.open(public_only=True, allow_hosts=["127.0.0.*"])
    assert client.navigate(site.url("sloppy"))["title"] == "sloppy"
    read = """fetch("/sloppy").then(
        async r => [r.headers.get("X-Foo"), r.headers.get("X-Long"), await r.text()])"""
    assert client.eval(read)["value"] == ["1", "a b", body.decode()]


def test_nothing_that_a_page_does_reaches_a_private_server(each_client, site):
    with socket.create_server(("127.0.0.1", 0)) as private, socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        port = private.getsockname()[1]
        url = f"http://127.0.0.1:{port}/"
        site.routes["/inward"] = lambda request: request.reply("", 302, {"Location": url})
        each_client.open(public_only=True, allow_hosts=[f"127.0.0.1:{site.port}"])
        each_client.navigate(
            site.page(f"""<img src={url}><iframe src={url}></iframe><iframe></iframe><script>
            const worker = new Worker(
                URL.createObjectURL(new Blob(["fetch('{url}').catch(() => postMessage(1))"])));
            const call = new frames[1].RTCPeerConnection(
                {{iceServers: [{{urls: "stun:127.0.0.1:{stun.getsockname()[1]}"}}]}});
            call.createDataChannel("x"); call.setLocalDescription(); open("{url}");
            tried = Promise.all([fetch("/inward").catch(() => {{}}),
                new Promise(end => worker.onmessage = end),
                new Promise(end => new WebSocket("ws://127.0.0.1:{port}").onerror = end)])</script>"""),
            wait_until="networkidle",
        )
        each_client.eval("tried.then(() => 0)")
        hosts = ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]
        for refused in [
            *(f"http://{host}:{port}/" for host in hosts),
            f"https://127.0.0.1:{port}/",
            site.url("inward"),
        ]:
            with fails("NAVIGATION_FAILED", "ERR_BLOCKED_BY_CLIENT.*`allowHosts`"):
                each_client.navigate(refused)
        for refused in ((CASES / "solid.html").as_uri(), "view-source:" + (CASES / "solid.html").as_uri()):
            with fails("NAVIGATION_FAILED", "`publicOnly`"):
                each_client.navigate(refused)
        for listener, take in [(private, private.accept), (stun, lambda: stun.recv(1))]:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


@pytest.mark.slow
def test_an_allowed_host_works_as_it_does_unguarded(client, site):
    with untrusted_site() as secure:
        client.open(public_only=True, allow_hosts=["127.0.0.1"], insecure=True)
        assert client.navigate(secure.url("solid.html").replace("http:", "https:"))["title"] == "solid"
    client.navigate(site.url("solid.html"))
    posted = (
        "fetch('/status?code=201&body=made', {method: 'POST', body: 'x'.repeat(1e6)}).then(r => r.text())"
    )
    streamed = "new Promise(resolve => new EventSource('/stream').onmessage = event => resolve(event.data))"
    assert client.eval(f"Promise.all([{posted}, {streamed}])")["value"] == ["made", "tick"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"public_only": True, "proxy": "127.0.0.1:1"}, "cannot work with `proxy`"),
        ({"public_only": True, "isolated": False}, "isolated session"),
        ({"allow_hosts": ["localhost"]}, "`publicOnly`"),
        ({"public_only": True, "allow_hosts": ["http://localhost/"]}, "HOST:PORT"),
    ],
)
def test_what_cannot_be_enforced_is_refused(client, options, words):
    with fails("BAD_REQUEST", words):
        client.open(**options)
