"""What a page has laid out in its flow is in the picture, or the picture has a note."""

import pytest

from tests.support.picture_pages import codes, show
from tests.support.pictures import BLUE, GREEN, WHITE, column, picture

HEARS = "<style>body { margin: 0 }</style><script>onscroll = () => {}</script>"
FIRST_SCREEN = "<div style='height:500px'>Start</div>"
TEXTS = "<p style='height:60px;margin:0'>Some words</p>" * 5


def runs_of(shot):
    return column(picture(shot), 300)


@pytest.mark.parametrize("style", ["visibility:hidden", "transform:translateX(-100%)"])
def test_a_large_block_that_never_shows_is_noted_with_its_box(client, site, style):
    show(client, site.page(f"{HEARS}{FIRST_SCREEN}<div style='{style}'>{TEXTS}</div>End"))
    [note] = client.screenshot(full_page=True)["notes"]
    assert (note["code"], note["boxes"]) == ("CUT", [[0, 500, 600, 300]])


def test_texts_that_leave_no_ink_are_noted(client, site):
    block = f"<div style='mask:linear-gradient(#0000, #0000)'>{TEXTS}</div>"
    show(client, site.page(f"{HEARS}{FIRST_SCREEN}{block}<div style='height:3500px'>End</div>"))
    [note] = client.screenshot(full_page=True)["notes"]
    assert (note["code"], note["boxes"][0][1]) == ("CUT", 500)


def test_what_is_closed_or_waits_for_the_pointer_leaves_no_hole(client, site):
    page = f"""{HEARS}{FIRST_SCREEN}
        <nav style="position:absolute;visibility:hidden">{TEXTS}</nav>
        <div style="height:0;overflow:hidden"><div style="opacity:0">{TEXTS}</div></div>
        <div style="display:grid"><div style="grid-area:1/1">A tab</div>
            <div style="grid-area:1/1;visibility:hidden">{TEXTS}</div></div>
        <div style="overflow:hidden"><div style="display:flex;transform:translateX(-100%)">
            {f'<div style="flex:0 0 100%">{TEXTS}</div>' * 3}</div></div>
        {'<h3>A card</h3><div style="opacity:0;height:50px">Edit</div>' * 4}"""
    show(client, site.page(page))
    assert codes(client.screenshot(full_page=True)) == []


def test_sections_that_the_wheel_moves_are_all_shown(client, site):
    page = """<style>html { overflow: hidden } body { margin: 0 } section { height: 400px }
        p { margin: 0; height: 300px; background: #0f0; opacity: 0 } .seen p { opacity: 1 }</style>
        <section><p>1</section><section><p>2</section><section><p>3</section><section><p>4</section><script>
        let y = 0;
        const draw = () => document.querySelectorAll("section").forEach((section, n) => {
            const isNear = Math.abs(400 * n - y) < 400;
            section.style.opacity = +isNear;
            if (isNear) section.style.transform = `translateY(${-y}px)`, section.className = "seen";
        });
        addEventListener("wheel", event => draw(y = Math.max(0, Math.min(1200, y + event.deltaY / 2))));
        draw()</script>"""
    show(client, site.page(page))
    shot = client.screenshot(full_page=True)
    assert (runs_of(shot), shot["notes"]) == ([(GREEN, 300), (WHITE, 100)] * 4, [])
    assert client.eval("y")["value"] == 0


def test_blocks_that_timers_reveal_in_turn_are_all_shown(client, site):
    cards = "<div class=card style='height:50px;background:#0f0;opacity:0'>Card</div>" * 12
    script = """<script>let queue = Promise.resolve();
        const inTurn = work => entries => entries.forEach(entry => queue = queue.then(() => work(entry)));
        const watcher = new IntersectionObserver(inTurn(async entry => {
            if (entry.isIntersecting) await new Promise(resolve => setTimeout(resolve, 400));
            entry.target.style.opacity = +entry.isIntersecting;
        }));
        document.querySelectorAll(".card").forEach(card => watcher.observe(card))</script>"""
    show(client, site.page(f"{HEARS}{FIRST_SCREEN}{cards}{script}"))
    shot = client.screenshot(full_page=True)
    assert (runs_of(shot), shot["notes"]) == ([(WHITE, 500), (GREEN, 600)], [])


def test_what_the_scrolling_moves_and_fades_shows_once(client, site):
    page = f"""{HEARS}{FIRST_SCREEN}<div style="height:350px;overflow:hidden">
        <div id=title style="height:30px;background:#00f;opacity:0">Title</div></div>{FIRST_SCREEN}<script>
        onscroll = () => Object.assign(title.style,
            {{ opacity: +(scrollY > 100), transform: `translateY(${{scrollY / 2}}px)` }})</script>"""
    show(client, site.page(page))
    assert [height for colour, height in runs_of(client.screenshot(full_page=True)) if colour == BLUE] == [30]


def test_images_that_nothing_loads_do_not_use_up_the_time(client, site):
    images = "<img data-src=a.png style='display:block;width:50px;height:400px'>" * 20
    show(client, site.page(HEARS + images))
    shot = client.screenshot(full_page=True, timeout_ms=12_000)
    assert (shot["height"], shot["notes"]) == (8000, [])


@pytest.mark.parametrize(("style", "notes"), [("mask:linear-gradient(#0000, #0000)", ["CUT"]), ("", [])])
def test_a_frame_whose_texts_leave_no_ink_is_noted(client, site, style, notes):
    frame = f'<iframe style="height:350px;{style}" srcdoc="{TEXTS}"></iframe>'
    show(client, site.page(f"{HEARS}<div style='height:4000px'>Start</div>{frame}"))
    assert codes(client.screenshot(full_page=True)) == notes
