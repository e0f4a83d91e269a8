"""When a patience runs out, capd goes on waiting or says so, unless the page has only a habit."""

import base64
import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

TEXT = "<h1>Rainfall</h1><p>" + "The gauge is read each morning, and emptied afterwards. " * 5 + "</p>"
PRELUDE = """<script>const done = () => { window.finished = true; document.body.append('Done') };
    const ask = code => {
        const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => { ${code} }`])));
        worker.onmessage = done; worker.postMessage(1) };
    const subscribe = path => { const socket = new WebSocket(path);
        socket.onopen = () => socket.send('rain'); socket.onmessage = done };</script>"""

# Each is a page's HTML, and what its script does after `load`.
AT_WORK = {
    "a worker's request": (
        TEXT,
        "ask(`fetch('${origin}/green.svg?seconds=6.5').then(() => postMessage(1))`)",
    ),
    "a worker that computes": (
        TEXT,
        "ask('for (const end = Date.now() + 2800; Date.now() < end;); postMessage(1)')",
    ),
    "a body that stalls": (
        TEXT,
        "fetch('/halves?length=8').then(r => r.body.pipeTo(new WritableStream())).then(done)",
    ),
    "a body of no stated length": (TEXT, "fetch('/halves').then(r => r.text()).then(done)"),
    "a socket that fills an empty page": ("", "new WebSocket('/socket?seconds=3.5').onmessage = done"),
    "a socket that fills a shell": ("<h1>Rainfall</h1>", "subscribe('/socket?seconds=3')"),
    "a timer that fills an empty page": ("", "setTimeout(done, 3500)"),
    "a long transaction": (
        TEXT,
        """const opening = indexedDB.open('rain'), end = Date.now() + 2500;
        opening.onupgradeneeded = () => opening.result.createObjectStore('days');
        opening.onsuccess = () => { const days = opening.result.transaction('days').objectStore('days');
            (function next() { days.count().onsuccess = Date.now() < end ? next : done })() }""",
    ),
    "WebAssembly, imports and idle callbacks": (
        TEXT,
        """requestIdleCallback(async () => { await import('/module.js'); await import('/module.js?next');
        await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
        requestIdleCallback(done) })""",
    ),
    "a service worker's first install": (
        "",
        "navigator.serviceWorker.register('/module.js').then(() => navigator.serviceWorker.ready).then(done)",
    ),
}
AT_REST = {
    "a worker that never replies": (TEXT, "ask('')"),
    "a worker's long poll": (TEXT, "ask(`fetch('${origin}/never?transport=polling')`)"),
    "a subscription with no answer": (TEXT, "subscribe('/socket?seconds=600')"),
    "a stream that pauses": (
        TEXT,
        "fetch('/halves?seconds=600').then(r => r.body.pipeTo(new WritableStream()))",
    ),
    "a tracking pixel": (
        TEXT,
        "document.body.insertAdjacentHTML('beforeend', '<img src=/never?a width=1 height=1>')",
    ),
}
GIVEN_UP = {
    "a font": (
        TEXT,
        "document.fonts.add(new FontFace('F', 'url(/never?font)')); document.body.style.font = '9px F'",
    ),
    "an image": (TEXT, "document.querySelector('p').style.background = 'url(/never?image)'"),
}


def add_routes(site):
    def halves(request):
        request.send_response(200)
        request.send_header("Content-Type", "text/csv")
        if length := request.query.get("length"):
            request.send_header("Content-Length", length)
        request.end_headers()
        request.wfile.write(b"rain")
        site.closing.wait(float(request.query.get("seconds", 3)))
        request.wfile.write(b"fall")
        request.close_connection = True

    def socket(request):
        key = request.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        request.send_response(101)
        request.send_header("Upgrade", "websocket")
        request.send_header("Connection", "Upgrade")
        request.send_header(
            "Sec-WebSocket-Accept", base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        )
        request.end_headers()
        site.closing.wait(float(request.query["seconds"]))
        request.wfile.write(b"\x81\x04rain")
        site.closing.wait()
        request.close_connection = True

    site.routes |= {
        "/halves": halves,
        "/socket": socket,
        "/module.js": lambda request: request.reply("", content_type="text/javascript"),
    }


@pytest.fixture(scope="module")
def outcomes(_shared_homes, site):
    """The pages are loaded side by side, since they only wait."""
    home = _shared_homes["shell"]
    if not home.is_listening():
        home.serve()
    add_routes(site)

    def visit(name, html, script):
        url = site.page(
            f"{PRELUDE}<body>{html}<script>onload = () => setTimeout(() => {{ {script} }})</script>"
        )
        with home.client(session=f"open work {name}") as client:
            client.open(ephemeral=True, viewport={"width": 800, "height": 600})
            notes = client.navigate(url, timeout_ms=60_000)["notes"]
            finished = client.eval("window.finished")["value"]
            return notes + (client.screenshot()["notes"] if name not in AT_WORK else []), finished

    with ThreadPoolExecutor(6) as pool:
        return {
            name: pool.submit(visit, name, *page) for name, page in (GIVEN_UP | AT_REST | AT_WORK).items()
        }


@pytest.mark.parametrize("name", AT_WORK)
def test_work_that_can_be_seen_is_waited_for(outcomes, name):
    assert outcomes[name].result() == ([], True)


@pytest.mark.parametrize("name", AT_REST)
def test_a_habit_gets_no_note(outcomes, name):
    assert outcomes[name].result()[0] == []


@pytest.mark.parametrize("name", GIVEN_UP)
def test_what_is_given_up_is_named(outcomes, name):
    [note] = outcomes[name].result()[0]
    assert (note["code"], note["text"].startswith(name)) == ("UNSETTLED", True)
