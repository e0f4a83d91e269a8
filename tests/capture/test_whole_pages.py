"""A full page has all of the page, undamaged, or says why not."""

import subprocess
import uuid

import pytest

from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.picture_pages import BANDS, BANDS_HTML, PAGE_STATE, YELLOW, codes, show
from tests.support.pictures import BLACK, BLUE, GREEN, RED, WHITE, colours, column, picture
from tests.support.wire import Wire

GREY = (136, 136, 136)


def whole(client, **fields):
    """A full page, which must leave the page as it was."""
    before = client.eval(PAGE_STATE)
    shot = client.screenshot(**{"full_page": "selector" not in fields} | fields)
    assert client.eval(PAGE_STATE) == before
    return shot


@pytest.mark.parametrize(
    "case",
    [
        "app-shell-inner-scroll.html",
        "app-shell-iframe.html",
        "smooth-scroll-fixed-wrapper.html",
        "consent-lock-body-fixed.html",
    ],
)
def test_a_page_that_does_not_scroll_as_a_whole_is_whole(each_client, site, case):
    each_client.open(hide=["#consent"])
    show(each_client, site.url(case))
    each_client.eval("dispatchEvent(new Event('scroll'))")  # what the page's own script writes will stay
    shot = whole(each_client)
    assert (column(picture(shot), 500), shot["notes"]) == (BANDS, [])


def test_a_shell_under_a_banner_keeps_its_sidebar_and_its_scroll_position(client, site):
    show(client, site.url("app-shell-under-banner.html"))
    client.eval("document.querySelector('main').scrollTop = 1200; scrollTo(0, 20)")
    image = picture(whole(client))
    assert (column(image, 500), column(image, 50)) == ([(BLACK, 40), *BANDS], [(BLACK, 40), (GREY, 3000)])


@pytest.mark.parametrize(
    "style",
    [
        "body { display: grid; grid: 40px 1fr 30px / 100px 1fr; height: 100vh !important; overflow: hidden }"
        "header, footer { grid-column: span 2 }",
        "body > * { position: fixed; inset: 0 } header { height: 40px } footer { top: auto; height: 30px }"
        "nav { inset: 40px auto 30px 0; width: 100px } main { inset: 40px 0 30px 100px }",
        "body > * { position: absolute; left: 0; width: 600px; contain: strict } header { height: 40px }"
        "footer { top: 370px; height: 30px } nav, main { top: 40px; height: 330px; min-height: 0 !important }"
        "nav { width: 100px } main { left: 100px; width: 500px; transition: all 5s }",
    ],
)
def test_a_shell_grows_as_in_a_taller_window_but_its_content_does_not(client, site, style):
    show(
        client,
        site.page(f"""<style>body {{ margin: 0 }} header {{ background: #000 }} nav {{ background: #888 }}
            footer {{ background: #f00 }} main {{ overflow: auto }} {style}
            @media (orientation: portrait) {{ main {{ filter: invert() }} }}</style><header></header>
            <nav></nav>
            <main><div style="height:100%;background:#fff"></div><div
            style="height:50vh;background:#000"></div>
            {BANDS_HTML}</main><footer></footer>"""),
    )
    shot = whole(client)
    assert column(picture(shot), 500) == [(BLACK, 40), (WHITE, 330), (BLACK, 200), *BANDS, (RED, 30)]
    assert (column(picture(shot), 50), shot["notes"]) == ([(BLACK, 40), (GREY, 3530), (RED, 30)], [])


@pytest.mark.parametrize(
    ("place", "other", "expected"),
    [
        ("fixed", "", [(GREEN, 600), (BLUE, 100), (WHITE, 500)]),
        ("sticky", "", [(GREEN, 600), (BLUE, 100), (WHITE, 500)]),
        ("fixed", "position:fixed;bottom:0", [(GREEN, 600), (BLUE, 70), (RED, 30), (WHITE, 500)]),
        ("fixed", "position:absolute;top:500px", [(GREEN, 400), (WHITE, 100), (RED, 30), (WHITE, 670)]),
    ],
)
def test_a_sidebar_shows_all_its_entries_where_they_cover_nothing(client, site, place, other, expected):
    show(
        client,
        site.page(f"""<body style="margin:0;height:1200px">
            <nav style="position:{place};top:0;width:150px;height:100vh;overflow:hidden">
            <div id=list style="height:100%;overflow:auto"><div style="height:600px;background:#0f0"></div>
            <div style="height:100px;background:#00f"></div></div></nav>
            <a style="width:150px;height:30px;background:red;{other}"></a>"""),
    )
    client.eval("list.scrollTop = 50")
    shot = whole(client)
    cut = [] if BLUE in dict(expected) else [[[0, 0, 150, 400]]]
    assert (column(picture(shot), 50), [note["boxes"] for note in shot["notes"]]) == (expected, cut)


SIDEBAR = """<style>body {{ margin: 0 }} nav {{ display: flex; flex-direction: column; width: 150px; top: 0;
    height: 100vh }} nav > b {{ flex: 0 0 120px; background: #000 }} main {{ flex: 1 }}
    #list {{ flex: 1; overflow: auto }} #list > * {{ display: block; height: 100px; background: #0f0 }}
    footer {{ height: 30px; background: red }} {}</style>
    <div id=shell style="display:flex"><nav><b></b><div id=list>{}</div><b></b></nav>
    <main><div style="height:450px;margin-left:200px;background:#00f"></div></main></div><footer></footer>"""
FIXED = "nav { position: fixed } footer { margin-left: 150px }"
SHELL = (
    "html, body, #shell { height: 100%; overflow: hidden } footer { display: none } main { overflow: auto }"
)


@pytest.mark.parametrize(
    ("style", "entries", "green", "rest", "is_cut"),
    [
        (FIXED, "<a href=/>a</a>" * 8, 800, [], False),
        ("nav { position: sticky }", "<a href=/>a</a>" * 8, 800, [(RED, 30)], False),
        (SHELL, "<a href=/>a</a>" * 8, 800, [], False),
        (SHELL + "main div { max-height: 99px }", "<a href=/>a</a>" * 8, 800, [], False),
        (FIXED, "<a href=/>a</a>" * 300, 160, [(WHITE, 80)], True),
    ],
    ids=["fixed", "sticky", "by a panel", "in a shell", "too long"],
)
def test_a_sidebar_makes_a_short_page_taller_up_to_a_point(client, site, style, entries, green, rest, is_cut):
    show(client, site.page(SIDEBAR.format(style, entries)))
    shot = whole(client)
    assert column(picture(shot), 100) == [(BLACK, 120), (GREEN, green), (BLACK, 120), *rest]
    assert [note["boxes"] for note in shot["notes"]] == [[[0, 120, 150, 160]]] * is_cut


@pytest.mark.parametrize(
    ("x", "y", "expected", "notes"),
    [
        (20, 100, [(GREY, 100), (GREEN, 200), (GREY, 100)], []),
        (20, 390, [(GREY, 390), (GREEN, 200), (GREY, 20)], []),
        (20, 2500, [(GREY, 20), (GREEN, 200), (GREY, 180)], []),
        (900, 100, [(GREY, 400)], ["CUT"]),
    ],
)
def test_a_workspace_is_unrolled_only_where_it_is_used(client, site, x, y, expected, notes):
    show(
        client,
        site.page(f"""<main style="position:fixed;inset:0;overflow:auto"><svg width=5000 height=5000>
            <rect width=5000 height=5000 fill=#888 /><path d="M200 0V5000" stroke=red />
            <path d="M0 4000H5000" stroke=red /><rect x={x} y={y} width=99 height=200 fill=#0f0 /></svg>"""),
    )
    shot = whole(client)
    assert (column(picture(shot), 50), codes(shot)) == (expected, notes)


@pytest.mark.parametrize(
    ("content", "height"),
    [("<hr>" + "a<br>" * 100, 2018), ("<p style='margin:0 0 3000px;height:600px;background:red'>", 620)],
    ids=["bare text", "an empty end"],
)
def test_a_panel_is_unrolled_as_far_as_it_has_content(client, site, content, height):
    show(client, site.page(f"<main style='position:fixed;inset:0;overflow:auto;line-height:20px'>{content}"))
    shot = whole(client)
    assert (shot["height"], shot["notes"]) == (height, [])


def test_a_panel_with_a_scrollbar_of_its_own_making(client, site):
    show(
        client,
        site.page(f"<body style='margin:0'><main style='height:100vh;overflow:hidden'>{BANDS_HTML}<b>End"),
    )
    assert column(picture(whole(client)), 500)[:3] == BANDS


def test_a_shell_in_a_frame_of_another_origin(client, site):
    inner = site.page(
        f"<body style='margin:0'><div style='height:100vh;background:#000'></div>{BANDS_HTML}", "localhost"
    )
    show(
        client,
        site.page(f"<iframe src={inner} style='position:fixed;inset:0;width:100%;height:100%;border:0'>"),
    )
    shot = whole(client)
    assert (column(picture(shot), 500), shot["notes"]) == ([(BLACK, 400), *BANDS], [])


def test_what_waits_to_be_seen_in_a_panel_is_there(client, site):
    show(
        client,
        site.page("""<body style="margin:0"><main style="height:100vh;overflow:auto"></main><script>
            const main = document.querySelector("main"), more = () => main.insertAdjacentHTML("beforeend",
                `<img loading=lazy src="/green.svg?seconds=0.02&${main.children.length}"
                style="display:block;height:700px">`);
            more(); main.onscroll = () => main.children.length < 5
                && main.scrollTop + main.clientHeight >= main.scrollHeight && more()</script>"""),
    )
    assert column(picture(client.screenshot(full_page=True)), 50) == [(GREEN, 3500)]


def test_a_panel_stops_at_max_height_and_at_what_the_format_holds(client, site):
    show(
        client,
        site.page("<main style='position:fixed;inset:0;overflow:auto'><div style='height:17000px'>a"),
        height=4000,
        width=100,
    )
    limited, webp = whole(client, max_height=5000), whole(client, format="webp")
    assert (limited["height"], codes(limited), limited["truncated"]) == (5000, ["CUT"], True)
    assert (12_000 < webp["height"] <= 16_383, codes(webp)) == (True, ["CUT"])


@pytest.mark.parametrize(
    "layout",
    [
        "<div style='height:280px;width:150px;overflow:auto'>{}</div>",
        "<div style='height:100px;overflow:auto'>{}</div>",
        "<div style='height:100vh;overflow:hidden'>{}</div>",
        "<main style='height:100vh;overflow:auto'>A table<div style='height:250px;overflow:auto'>{}</div>",
        "<main style='height:100vh;overflow:auto'><div style='padding-bottom:95vh'><p>An<p>editor</div>",
    ],
)
def test_what_is_no_main_panel_is_left_alone(client, site, layout):
    show(client, site.page(f"<body style='margin:0'>{layout.format(BANDS_HTML)}"))
    shot = whole(client)
    assert (shot["height"], shot["notes"]) == (400, [])


@pytest.mark.parametrize(
    "place", ["margin-top:900px", "position:fixed;right:0;bottom:0", "position:absolute;inset:0;margin:auto"]
)
def test_a_scroller_that_is_asked_for_is_whole(client, site, place):
    show(
        client,
        site.page(f"""<body style="background:red"><div style="overflow:hidden">
            <div id=box style="width:200px;height:150px;overflow:auto;{place}">{BANDS_HTML}</div></div>
            <p>After"""),
    )
    client.eval("box.scrollTop = 700")
    shot = whole(client, selector="#box")
    assert (shot["width"], column(picture(shot), 100), shot["notes"]) == (200, BANDS, [])


VIRTUAL_LIST = """<body style="margin:0"><div id=panel style="{style}"><div id=list
    style="position:relative;height:3000px">
    </div></div><script>const draw = () => {{
        const first = Math.floor({top} / 50), count = {count};
        list.innerHTML = Array.from({{length: count}}, (_, n) => first + n).filter(row => row < 60).map(row =>
            `<div style="position:absolute;top:${{row * 50}}px;height:50px;width:100%;background:#0f0">
            </div>`).join("");
    }}; draw(); addEventListener("scroll", draw, true)</script>"""


@pytest.mark.parametrize(
    ("style", "top", "count"),
    [
        ("", "scrollY", "9"),
        ("height:100vh;overflow:auto", "panel.scrollTop", "panel.clientHeight / 50 + 1"),
        ("height:100vh;overflow:auto", "-list.getBoundingClientRect().top", "9"),
        ("height:100vh;overflow:auto", "panel.scrollTop", "9"),
    ],
)
def test_a_virtual_list_is_whole_or_cut(client, site, style, top, count):
    show(client, site.page(VIRTUAL_LIST.format(style=style, top=top, count=count)))
    shot = client.screenshot(full_page=True)
    assert (column(picture(shot), 50), codes(shot)) == ([(GREEN, 3000)], [])
    assert codes(client.pdf()) == ["CUT"]


@pytest.mark.parametrize("style", ["", "height:100vh;overflow:auto"])
@pytest.mark.parametrize("leaves", [True, False])
def test_a_full_page_that_is_given_up_leaves_the_page_as_it_was(daemon, client, site, style, leaves):
    # The page tells when it has been scrolled or unrolled, and then keeps capd waiting.
    signal = f"/green.svg?{uuid.uuid4().hex}"
    show(
        client,
        site.page(f"""<body style="margin:0"><main id=m style="{style}">{BANDS_HTML}</main><script>
            let timer; const isFar = () => scrollY > 900 || m.clientHeight > 900 && m.style.overflow;
            addEventListener("scroll", () => {{ if (!isFar() || timer) return;
                timer = fetch("{signal}");
                for (const end = Date.now() + 1500; Date.now() < end;); }}, true)</script>"""),
    )
    client.eval("scrollTo(0, 70); m.scrollTop = 70")
    state = "[scrollY, m.scrollTop, document.documentElement.scrollHeight, document.getAnimations().length]"
    before = client.eval(state)
    if leaves:
        with Wire(daemon) as wire:
            wire.send({"operations": [{"kind": "screenshot", "fullPage": True}], "session": client.session})
            eventually(lambda: any(path == signal for path, _ in site.requests))
    else:
        with fails("TIMEOUT"):
            client.screenshot(full_page=True, timeout_ms=1500)
    eventually(lambda: client.eval(state) == before)
    client.wait(ms=300)
    assert client.eval(state) == before


def test_backgrounds_that_are_fixed_to_the_viewport_reach_down(client, site):
    show(client, site.url("parallax-fixed-background.html"))
    assert column(picture(whole(client)), 50) == [(BLUE, 1000), (GREEN, 1000), (YELLOW, 1000)]
    client.navigate(
        site.page(
            "<body style='height:2000px;margin:0'>"
            "<p style='position:fixed;inset:0;margin:0;z-index:-1;background:#00f'>"
        )
    )
    assert column(picture(whole(client)), 50) == [(BLUE, 2000)]


@pytest.mark.parametrize("device", [None, "iPad Mini"])
def test_a_capture_beyond_the_viewport_starts_no_transition_or_animation(each_client, site, device):
    each_client.open(device=device)
    each_client.navigate(
        site.page("""<meta name=viewport content="width=device-width"><style>body { margin: 0 }
            @keyframes in { from { opacity: 0 } } main { height: 1500px; background: #0f0;
            transition: margin 9s }
            p { display: none; height: 100px; margin: 0; background: #00f; animation: in 9s }
            @media (min-width: 500px) { main { margin-left: 250px } p { display: block } }</style><main>
            <p></main>""")
    )
    each_client.eval("document.getAnimations().forEach(animation => animation.finish())")
    for _ in range(2):
        image = picture(whole(each_client))
        scale = image.height // 1500
        assert column(image, 250 * scale) == [(BLUE, 100 * scale), (GREEN, 1400 * scale)]
        assert column(image, 250 * scale - 1) == [(WHITE, 1500 * scale)]


def test_a_phone_keeps_its_touch_screen(each_client, site):
    each_client.open(device="Pixel 7")
    each_client.navigate(site.url("phone-touch-after-full-page.html"))
    assert colours(picture(each_client.screenshot(full_page=True, max_height=1500))) == {GREEN}
    assert each_client.eval("matchMedia('(pointer: coarse)').matches && navigator.maxTouchPoints") == {
        "value": 5
    }


@pytest.mark.slow
def test_blocks_that_a_script_fades_in_are_at_their_end(client, site):
    show(client, site.url("reveal-by-script-tween.html"))
    assert column(picture(client.screenshot(full_page=True)), 50) == [(GREEN, 3600)]


@pytest.mark.parametrize(
    "script",
    [
        # By a class, once the scrolling has paused.
        """let timer; const update = () => blocks.forEach(block => block.classList.toggle("in",
        isSeen(block)));
        onscroll = () => { clearTimeout(timer); timer = setTimeout(update, 90) }; update()""",
        # By an animation, which leaves no trace in the document.
        """const watcher = new IntersectionObserver(all => all.forEach(({target, isIntersecting}) =>
            target.animate({opacity: +isIntersecting}, {duration: 600, fill: "forwards"})));
        blocks.forEach(block => watcher.observe(block))""",
    ],
)
def test_blocks_that_hide_again_are_all_there(client, site, script):
    show(
        client,
        site.page(f"""<style>body {{ margin: 0 }} div {{ height: 300px; background: #0f0; opacity: 0;
            transition: opacity 0.6s }} .in {{ opacity: 1 }}</style>{"<div></div>" * 6}<script>
            const blocks = document.querySelectorAll("div");
            const isSeen = block => Math.abs(block.getBoundingClientRect().top - 50) < 350;
            {script}</script>"""),
    )
    assert column(picture(client.screenshot(full_page=True, animations="finish")), 50) == [(GREEN, 1800)]


def test_finished_animations_give_one_file(each_client, site):
    frame = site.page(
        "<body style='animation:in 99s'><style>@keyframes in { from { background: red } }</style>",
        "localhost",
    )
    show(
        each_client,
        site.page(f"""<style>body {{ margin: 0 }} @keyframes in {{ from {{ background: red }} }}
            @keyframes pulse {{ from {{ background: #00f }} }} div {{ height: 100px;
            background: #0f0 }}</style>
            <div style="animation:in 99s 9s both"></div><div id=pulse
            style="animation:pulse 1s infinite"></div>
            <div id=host></div><iframe src={frame} height=50 style="display:block;border:0"></iframe>
            <input autofocus style="margin-left:99px"><svg width=20 height=20><rect width=9 height=9>
            <animate attributeName=x to=20 dur=1s repeatCount=indefinite /></rect></svg><script>
            host.attachShadow({{mode: "open"}}).innerHTML = "<div style='height:100px'></div>";
            host.shadowRoot.firstChild.animate({{background: ["red", "black"]}}, {{duration: 99e3,
            fill: "both"}})</script>"""),
    )
    assert column(picture(each_client.screenshot(animations="leave")), 50)[0] == (RED, 100)
    shots = []
    for _ in range(5):  # across a blink of the caret
        shots.append(each_client.screenshot(animations="finish"))
        each_client.wait(ms=130)
    assert len({shot["sha256"] for shot in shots}) == 1
    assert column(picture(shots[0]), 50) == [(GREEN, 100), (BLUE, 100), (BLACK, 100), (WHITE, 100)]
    running = """document.getAnimations().filter(each => each.playState === "running")
        .map(each => [each.animationName, each.playbackRate])"""
    assert each_client.eval(running) == {"value": [["in", 1], ["pulse", 1]]}


def sheets(printed, folder):
    """The middle column of a PDF's pages, as the total height of each colour, at 96 pixels an inch."""
    subprocess.run(["pdftoppm", "-r", "96", "-png", printed["path"], folder / "sheet"], check=True)
    heights = {}
    for sheet in sorted(folder.glob("sheet*")):
        for colour, height in column(picture(sheet), 500):
            colour = tuple(255 * (part > 127) for part in colour)  # an image passes through a colour profile
            heights[colour] = heights.get(colour, 0) + height
    return heights


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("pdf-observer-lazy-images.html", {GREEN: 4800}),
        ("app-shell-inner-scroll.html", dict(BANDS)),
        ("app-shell-iframe.html", dict(BANDS)),
        ("hero-fade-in.html", {GREEN: 720}),
    ],
)
def test_a_pdf_has_what_the_full_page_shows(client, site, tmp_path, case, expected):
    client.navigate(site.url(case))
    printed = client.pdf(animations="finish")
    heights = sheets(printed, tmp_path)
    assert ({colour: heights.get(colour) for colour in expected}, printed["notes"]) == (
        pytest.approx(expected, abs=12),
        [],
    )
    assert RED not in heights


def test_a_pdf_has_what_webgl_drew(each_client, site, tmp_path):
    each_client.navigate(site.url("webgl-canvas.html"))
    assert column(picture(each_client.screenshot(full_page=True)), 50) == [
        (GREEN, 400),
        (BLUE, 2000),
        (GREEN, 400),
    ]
    heights = sheets(each_client.pdf(), tmp_path)
    assert heights[GREEN] == pytest.approx(heights[BLUE] * 0.4, abs=12)
