"""`MOVING` says where a page still changes by itself, and says nothing of one that has come to rest."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.picture_pages import codes

PAGE = """<style>body {{ margin: 0; height: 2000px }} #it {{ position: absolute; left: 100px; top: {top}px;
    width: 200px; height: 50px; overflow: hidden; white-space: nowrap }}</style>
    <h1>Rainfall</h1><div id=it>{html}</div>
    <script>const eachFrame = draw => requestAnimationFrame(time => (draw(time), eachFrame(draw)));
    {script}</script>"""
CLOCK = "", "setInterval(() => it.textContent = Date.now(), 1000); it.textContent = Date.now()"
CANVAS = "<canvas id=c width=200 height=50></canvas>"
MOVING = {
    "a clock": CLOCK,
    "a clock that is built anew": ("", "setInterval(() => it.innerHTML = `<b>${Date.now()}</b>`, 200)"),
    "a carousel": ("<p>One<p>Two<p>Three", "setInterval(() => it.append(it.firstChild), 500)"),
    "a ticker": (
        f"<div id=t>{'Rain today. ' * 40}</div>",
        "eachFrame(time => t.style.translate = -time / 20 + 'px')",
    ),
    "a game": (
        CANVAS,
        "eachFrame(time => { c.width = 200; c.getContext('2d').fillRect(time / 9 % 150, 0, 30, 30) })",
    ),
}
MOVING_BELOW = {name: MOVING[name] for name in MOVING if name != "a clock"} | {
    "a shape": (
        "<svg width=200 height=50><rect id=r width=30 height=30 /></svg>",
        "eachFrame(time => r.setAttribute('x', time / 9 % 150))",
    ),
}
AT_REST = {
    "a loop that draws the same": (CANVAS, "eachFrame(() => c.getContext('2d').fillRect(0, 0, 30, 30))"),
    "text that is set to the same": ("1", "setInterval(() => it.innerHTML = '<b>1</b>', 100)"),
    "attributes that do not show": ("Dry", "eachFrame(time => document.body.dataset.time = time)"),
    "an entrance that has ended": ("Dry", "eachFrame(time => it.style.opacity = Math.min(1, time / 500))"),
    "a CSS animation": (
        "<p id=p>Dry",
        "p.animate({ translate: '50px' }, { duration: 5000, iterations: Infinity }); eachFrame(() => {})",
    ),
}


def lies_in(note, left, top, width, height, margin):
    return note["boxes"] and all(
        left - margin <= x <= x + w <= left + width + margin
        and top - margin <= y <= y + h <= top + height + margin
        for x, y, w, h in note["boxes"]
    )


def url_of(site, html, script, top=200):
    return site.page(PAGE.format(html=html, script=script, top=top))


@pytest.fixture(scope="module")
def shots(_shared_homes, site):
    home = _shared_homes["shell"]
    if not home.is_listening():
        home.serve()

    def take(parts, top=200):
        with home.client() as client:
            assert client.navigate(url_of(site, *parts, top))["notes"] == []
            return client.screenshot(full_page=top > 200)

    with ThreadPoolExecutor(3) as pool:
        below = {
            (name, 1500): pool.submit(take, parts, 1500) for name, parts in (MOVING_BELOW | AT_REST).items()
        }
        return below | {name: pool.submit(take, parts) for name, parts in (MOVING | AT_REST).items()}


@pytest.mark.parametrize("name", MOVING)
def test_what_keeps_changing_is_boxed(shots, name):
    shot = shots[name].result()
    assert (codes(shot), "partial" in shot) == (["MOVING"], False)
    assert lies_in(shot["notes"][0], 100, 200, 200, 50, margin=3), shot["notes"]


@pytest.mark.parametrize("name", MOVING_BELOW)
def test_so_is_what_lies_below_the_first_screen(shots, name):
    shot = shots[name, 1500].result()
    assert codes(shot) == ["MOVING"]
    assert lies_in(shot["notes"][0], 100, 1500, 200, 50, margin=3), shot["notes"]


@pytest.mark.parametrize("name", AT_REST)
def test_work_that_does_not_show_gets_no_note(shots, name):
    assert shots[name].result()["notes"] == shots[name, 1500].result()["notes"] == []


def test_boxes_are_in_the_pictures_pixels(client, site):
    client.open(viewport={"width": 400, "height": 300, "scale": 2})
    client.navigate(url_of(site, *CLOCK, top=1500))
    assert client.screenshot()["notes"] == []
    assert lies_in(client.screenshot(full_page=True)["notes"][0], 200, 3000, 400, 100, margin=6)
    assert lies_in(client.screenshot(selector="#it")["notes"][0], 0, 0, 400, 50, margin=0)
    assert codes(client.pdf()) == ["MOVING"]
    client.eval("it.remove()")
    assert client.screenshot(full_page=True)["notes"] == []


def test_text_says_the_same(client, site):
    client.navigate(url_of(site, *CLOCK))
    [outcome] = client.run([{"kind": "job.content", "text": True}])["results"]
    assert codes(outcome["result"]) == ["MOVING"]
