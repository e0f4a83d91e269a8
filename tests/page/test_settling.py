"""`settled` in a real browser: a small page of each kind. `test_settling_rule.py` has the bounds of time."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.errors import fails
from tests.support.pictures import GREEN, picture

HEADER = "<h1>Rainfall</h1><p>" + "The gauge is read each morning, and emptied afterwards. " * 5 + "</p>"
DONE = """<script>
const done = () => { window.finished = true; document.querySelector('#wait')?.remove() }</script>"""
MOTION = """<style>
@keyframes turn { to { transform: rotate(1turn) } } @keyframes pulse { 50% { opacity: .4 } }
@keyframes slide { to { translate: 100px } } i, b { display: block }</style>"""
RING = "width: 30px; height: 30px; border: 4px solid; border-radius: 50%; animation: turn 1s infinite"
# Longer than any timer that is waited for, so only what the page shows can hold it.
LATE = "<script>setTimeout(done, 2000)</script>"


def page(site, html):
    return site.page(f"<meta charset=utf-8>{MOTION}{DONE}{html}")


AT_WORK = {
    "an empty page": LATE,
    "an empty main part": f"{HEADER}<main style='height: 300px'></main>{LATE}",
    "a progress bar": f"{HEADER}<div id=wait role=progressbar style='height: 4px'></div>{LATE}",
    "aria-busy": f"{HEADER}<div id=wait aria-busy=true>Old figures</div>{LATE}",
    "a ring": f"{HEADER}<b id=wait style='{RING}'></b>{LATE}",
    "a ring in a shadow root": f"""{HEADER}<div id=wait><template shadowrootmode=open>{MOTION}
        <b style='{RING}'></b></template></div>{LATE}""",
    "a progress bar in a frame": f"{HEADER}<iframe id=wait srcdoc='<progress></progress>'></iframe>{LATE}",
    "pulsing grey bars": f"""{HEADER}<div id=wait style='animation: pulse 2s infinite'>
        <b style='height: 20px; background: #ddd'></b></div>{LATE}""",
    "a still skeleton": f"""{HEADER}
        <b id=wait class=CardSkeleton style='height: 90px; background: #eee'></b>{LATE}""",
    "a splash screen": f"""{HEADER}
        <b id=wait class=preloader style='position: fixed; inset: 0; background: #fff'></b>{LATE}""",
    "a waiting cursor": f"{HEADER}<b id=wait class=loading style='height: 50px; cursor: wait'></b>{LATE}",
    "a database": f"""{HEADER * 3}<p id=wait>Loading…</p>
        <script>indexedDB.open('rain').onsuccess = async () => {{
        for (const end = Date.now() + 600; Date.now() < end;) await indexedDB.databases();
        done() }}</script>""",
    "a long article with a timer": f"{HEADER * 3}<script>setTimeout(done, 900)</script>",
    "words": f"{HEADER}<p id=wait>Chargement en cours…</p>{LATE}",
    "a short timer": f"{HEADER}<script>onload = () => setTimeout(done, 700)</script>",
    "a slow request": f"{HEADER}<script>fetch('/green.svg?seconds=2').then(done)</script>",
    "requests in a row": f"""{HEADER}<script>(async () => {{
        for (const n of [1, 2, 3]) await fetch(`/green.svg?seconds=0.7&page=${{n}}`);
        done() }})()</script>""",
    "a growing list": f"""{HEADER}<script>let n = 0; const timer = setInterval(() => {{
        document.body.append(document.createElement('hr'));
        if (++n > 10) clearInterval(timer), done() }}, 200)</script>""",
    "a drawing in steps": f"""{HEADER}<script>let n = 0;
        (function draw() {{ n++ < 15 ? requestAnimationFrame(draw) : done() }})()</script>""",
    "an entrance": f"{HEADER}<p style='animation: slide .7s' onanimationend='done()'>Hello</p>",
    "a worker": f"""{HEADER}<script>const code = 'onmessage = () => setTimeout(() => postMessage(1), 500)';
        const worker = new Worker(URL.createObjectURL(new Blob([code]))); worker.onmessage = done;
        worker.postMessage(1)</script>""",
    "a long computation in pieces": f"""{HEADER}<script>let n = 0; (function work() {{
        for (const end = Date.now() + 200; Date.now() < end;); n++ < 14 ? setTimeout(work) : done() }})()
        </script>""",
    "a spinner that is hidden at first": f"""{HEADER}<style>@keyframes show {{ to {{ opacity: 1 }} }}</style>
        <div id=wait style='opacity: 0; animation: show .2s 1.8s forwards'>
        <b style='{RING}'></b></div>{LATE}""",
    "a status that counts": f"""{HEADER}<p id=wait>Generating <span id=t></span></p><script>
        setInterval(() => window.t && (t.textContent = Math.round(performance.now() / 30) + '%'), 200);
        setTimeout(done, 2600)</script>""",
    "bars that a script grows": f"""{HEADER}<svg><rect id=bar height=99 /></svg><script>
        const began = performance.now(); (function draw() {{ const share = (performance.now() - began) / 2600;
        bar.setAttribute('width', 290 * share);
        share < 1 ? requestAnimationFrame(draw) : done() }})()</script>""",
    "a silent stream beside an animation": f"""{HEADER}<p id=wait>🐢</p><script>
        fetch('/silent'); setTimeout(done, 2800); (function draw(time) {{ if (!window.wait) return;
        wait.style.translate = time % 200 / 9 + 'px'; requestAnimationFrame(draw) }})(0)</script>""",
    "scripts that wait for a visitor": f"""{HEADER * 3}<script>let moves = 0;
        for (const type of ['keydown', 'mousemove', 'wheel']) document.addEventListener(type, event =>
        event.isTrusted && moves++ && fetch('/green.svg?seconds=0.3').then(done))</script>""",
    "a request of over five seconds": f"{HEADER}<script>fetch('/green.svg?seconds=6').then(done)</script>",
    "a long task": f"""{HEADER}<script>onload = () => setTimeout(() => {{
        for (const end = Date.now() + 400; Date.now() < end;); setTimeout(done, 100) }})</script>""",
}
AT_REST = {
    "nothing": "",
    "a clock": f"{HEADER}<p id=t></p><script>setInterval(() => t.textContent = Date.now(), 50)</script>",
    "a poll": f"""{HEADER}<p id=t></p><script>setInterval(
        () => fetch('/status?code=200&t=' + Date.now()).then(() => t.textContent = Date.now()),
        100)</script>""",
    "a carousel": f"""{HEADER}<div id=t><p>One<p>Two<p>Three</div>
        <script>setInterval(() => t.append(t.firstChild), 300)</script>""",
    "a game": f"{HEADER}<script>(function draw() {{ requestAnimationFrame(draw) }})()</script>",
    "an event stream": f"{HEADER}<script>new EventSource('/stream')</script>",
    "a pulsing dot": f"""{HEADER}<b style='width: 12px; height: 12px; border-radius: 50%; background: #888;
        animation: pulse 1s infinite'></b>""",
    "a slowly turning logo": f"{HEADER}<b style='{RING}; animation-duration: 20s'></b>",
    "bars with values": """<progress value=3 max=9></progress><div role=progressbar aria-valuenow=3>.</div>
        <div role=progressbar style='width: 40%; height: 9px'></div>""",
    "spinners out of sight": f"""{HEADER}<progress hidden></progress><progress style='opacity: 0'></progress>
        <progress style='position: absolute; top: 3000px'></progress>""",
    "a splash screen that was drawn over": f"""<b style='{RING}'></b>
        <div style='position: fixed; inset: 0; background: #fff'>{HEADER}</div>""",
    "an article about loading": f"""{HEADER}<h2 id=loading>Loading</h2><pre>Loading...</pre>
        <p class=loader>A loader finds a module.</p><a href=#>Loading data from…</a>""",
    "fields that hide a form's properties": "<form><input name=nextSibling><input name=matches></form>",
}


@pytest.fixture(scope="module")
def outcomes(_shared_homes, site):
    """What each page was like when it had settled. They are loaded side by side, since most only wait."""
    home = _shared_homes["shell"]
    if not home.is_listening():
        home.serve()

    def silent_stream(request):
        request.send_response(200)
        request.send_header("Content-Type", "text/event-stream")
        request.end_headers()
        site.closing.wait()

    site.routes["/silent"] = silent_stream

    def visit(name, html):
        with home.client(session=f"settling {name}") as client:
            client.open(ephemeral=True, viewport={"width": 800, "height": 600})
            notes = client.navigate(page(site, html), wait_until="settled")["notes"]
            return notes, client.eval("window.finished")["value"]

    with ThreadPoolExecutor(5) as pool:
        return {name: pool.submit(visit, name, html) for name, html in (AT_WORK | AT_REST).items()}


@pytest.mark.parametrize("name", AT_WORK)
def test_a_page_at_work_is_waited_for(outcomes, name):
    assert outcomes[name].result() == ([], True)


@pytest.mark.parametrize("name", AT_REST)
def test_a_page_at_rest_settles_with_no_note(outcomes, name):
    assert outcomes[name].result()[0] == []


@pytest.mark.parametrize("case", ["skeleton-fetch-after-load", "spa-lazy-chunk", "late-render"])
def test_a_page_that_renders_after_its_load_comes_out_finished(each_client, site, case):
    def slowly(body, content_type):
        return lambda request: (time.sleep(0.3), request.reply(body, content_type=content_type))

    site.routes["/api"] = slowly('{"colour": "#0f0", "text": "Real content"}', "application/json")
    site.routes["/cors.js"] = slowly("document.body.style.background = '#0f0'", "text/javascript")
    assert each_client.navigate(site.url(f"{case}.html"), wait_until="settled")["notes"] == []
    assert picture(each_client.screenshot()).getpixel((400, 300)) == GREEN


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<progress></progress>", "a progress bar"),
        (f"{HEADER}<img src=/never>", "not finished loading"),
        (f"{HEADER}<script>fetch('/never?key=secret')</script>", "/never;"),
    ],
)
def test_a_page_that_never_finishes_is_handed_over_with_a_note(client, site, html, cause):
    client.open()
    result = client.navigate(page(site, html), wait_until="settled", timeout_ms=3000)
    [note] = result["notes"]
    assert (result["partial"], note["code"]) == (True, "UNSETTLED")
    assert cause in note["text"]
    assert client.wait(settled=True, timeout_ms=400)["notes"][0]["code"] == "UNSETTLED"


@pytest.mark.parametrize(
    ("case", "point"),
    [
        ("processing-timer", (100, 300)),
        ("delayed-spinner", (100, 300)),
        ("canvas-entrance", (1270, 100)),
        ("scripts-after-input", (400, 300)),
    ],
)
def test_a_page_with_no_spinner_to_show_comes_out_finished(client, site, case, point):
    site.routes["/img"] = site.routes["/green.svg"]
    assert client.navigate(site.url(f"{case}.html"))["notes"] == []
    shot = client.screenshot()
    assert (picture(shot).getpixel(point), shot["notes"]) == (GREEN, [])


def test_a_spinner_in_a_frame_of_another_origin_counts_if_it_shows(client, site):
    def framed(html, style=""):
        inner = site.page(f"{MOTION}<b style='{RING}'></b>{html}", host="localhost")
        return page(site, f"{HEADER}<script>onmessage = done</script><iframe src={inner} {style}></iframe>")

    ends = (
        "<script>setTimeout(() => { document.body.innerText = 'Hi'; top.postMessage(1, '*') }, 1500)</script>"
    )
    assert (client.navigate(framed(ends))["notes"], client.eval("finished")["value"]) == ([], True)
    assert client.navigate(framed("", "style=opacity:0></iframe><iframe src=data:,Hi"))["notes"] == []
    [note] = client.navigate(framed(""), timeout_ms=4000)["notes"]
    assert "a spinner in a frame" in note["text"]


def test_a_redirect_from_a_spinner_is_followed(client, site):
    last = page(site, AT_WORK["a short timer"])
    first = page(site, f"<progress></progress><script>setTimeout(() => location = '{last}', 300)</script>")
    result = client.navigate(first, wait_until="settled")
    assert (result["url"], [note["code"] for note in result["notes"]]) == (last, ["REDIRECTED"])
    assert client.eval("finished")["value"]


def test_a_page_that_goes_on_to_a_dead_end_fails(client, site):
    with fails("NAVIGATION_FAILED", "ERR_UNSAFE_PORT"):
        leave = "<script>setTimeout(() => location = 'http://127.0.0.1:1/', 100)</script>"
        client.navigate(page(site, HEADER + leave), wait_until="settled")


def test_wait_settles_what_a_script_began_in_a_page_that_was_only_loaded(client, site):
    client.navigate(page(site, HEADER))
    client.eval("void fetch('/green.svg?seconds=0.3').then(() => setTimeout(done, 300))")
    assert client.wait(settled=True) == {"notes": []}
    assert client.eval("finished")["value"]


def test_an_answer_that_the_page_never_reads_does_not_hold_it(client, site):
    unread = site.page("pong", headers={"Cache-Control": "no-store"})
    url = page(site, f"{HEADER}<script>fetch('{unread}')</script>")
    assert client.navigate(url, wait_until="settled", timeout_ms=9000)["notes"] == []


def test_the_pages_timers_work_as_ever(client, site):
    client.navigate(page(site, HEADER), wait_until="settled")
    checks = """new Promise(done => {
        clearTimeout(setTimeout(() => done("not cleared")));
        setTimeout((...all) => done([all, /native code/.test(setTimeout), setTimeout.name]), "5", 1, 2) })"""
    assert client.eval(checks)["value"] == [[1, 2], True, "setTimeout"]
