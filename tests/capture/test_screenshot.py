"""Screenshots and PDFs, judged by what is in them."""

import hashlib
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from tests.support.errors import fails
from tests.support.picture_pages import PAGE_STATE, SMALL, show
from tests.support.pictures import BLACK, BLUE, GREEN, RED, WHITE, colours, column, near, picture
from tests.support.wire import Wire


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("a.JPG", "JPEG"), ("a.webp", "WEBP")])
def test_the_result_describes_the_file(each_client, site, tmp_path, name, kind):
    show(each_client, site.url("solid.html?00ff00"), scale=2)
    shot = each_client.screenshot(tmp_path / "new folder" / name)
    data = Path(shot["path"]).read_bytes()
    assert (shot["bytes"], shot["sha256"]) == (len(data), hashlib.sha256(data).hexdigest())
    assert uuid.UUID(shot["id"])
    assert [file.name for file in (tmp_path / "new folder").iterdir()] == [name]
    with Image.open(shot["path"]) as image:
        assert (image.format, image.size, (shot["width"], shot["height"])) == (kind, (1200, 800), (1200, 800))
        assert all(near(colour, GREEN) for colour in colours(image.convert("RGB")))


def test_a_relative_path_is_under_the_captures_folder(daemon, client):
    with Wire(daemon) as wire:
        shot = wire.run({"kind": "screenshot", "path": "a/b.png"}, session=client.session)
    assert shot["results"][0]["result"]["path"] == str(daemon.path / "captures/a/b.png")


def test_a_path_that_cannot_be_written_is_an_error(client, tmp_path):
    (tmp_path / "file").write_text("mine")
    for path in (tmp_path / "file/a.png", tmp_path, "/dev/null"):
        with fails("CAPTURE_FAILED", "cannot write"):
            client.screenshot(path, format="png")


@pytest.mark.parametrize("scale", [1, 1.75])
def test_a_tall_page_is_whole(each_client, site, scale):
    show(each_client, site.url("tall-bands.html"), width=400, height=2000, scale=scale)
    image = picture(each_client.screenshot(full_page=True, timeout_ms=100_000))
    assert column(image, image.width - 1) == [
        ((i % 256, 100 * (i >> 8), 200), 100 * scale) for i in range(300)
    ]


@pytest.mark.slow
def test_a_tall_page_of_layers_is_whole(each_client, site):
    show(each_client, site.url("tall-layers.html"), width=1280, height=720)
    image = picture(each_client.screenshot(full_page=True, timeout_ms=100_000))
    assert colours(image.crop((0, 0, 500, 30_000))) == {BLACK, RED}
    assert column(image, 450) == [(BLACK, 100), (RED, 100)] * 150


def test_a_wide_page_is_whole(client, site):
    show(
        client,
        site.page(
            """<body style="margin:0">
            <div style="width:9000px;height:500px;background:linear-gradient(90deg,red 8000px,blue 0)">"""
        ),
    )
    image = picture(client.screenshot(full_page=True))
    assert (
        image.size,
        colours(image.crop((0, 0, 7999, 500))),
        colours(image.crop((8001, 0, 9000, 500))),
    ) == ((9000, 500), {RED}, {BLUE})


def test_past_a_limit_the_refusal_names_it(client, site, tmp_path):
    show(client, site.page("<body style='margin:0;height:70000px'>"))
    with fails("TOO_LARGE", "16,383 px.*PNG.*maxHeight"):
        client.screenshot(tmp_path / "a.webp", full_page=True)
    with fails("TOO_LARGE", "65,500 px"):
        client.screenshot(tmp_path / "a.jpg", full_page=True)
    client.eval("document.body.style.height = '500000px'")
    with fails("TOO_LARGE", "250 megapixels"):
        client.screenshot(tmp_path / "a.png", full_page=True)
    assert not list(tmp_path.iterdir())
    shot = client.screenshot(tmp_path / "a.webp", full_page=True, max_height=4500)
    assert (picture(shot).size, shot["truncated"]) == ((600, 4500), True)


@pytest.mark.every_case
def test_a_full_page_is_as_at_its_top_and_is_left_as_found(each_client, site):
    show(each_client, site.url("hero-fixed-header.html"))
    each_client.eval("scrollTo(0, 1500)")
    before = each_client.eval(PAGE_STATE)
    shot = each_client.screenshot(full_page=True)
    assert column(picture(shot), 300) == [(RED, 50), (BLUE, 350), (GREEN, 3000)]
    assert "truncated" not in shot
    assert each_client.eval(PAGE_STATE) == before
    assert colours(picture(each_client.screenshot()).crop((0, 50, 600, 400))) == {GREEN}


@pytest.mark.parametrize("case", ["lazy-images.html", "observer-images.html"])
def test_images_that_wait_to_be_seen_are_there(each_client, site, case):
    show(each_client, site.url(case))
    assert column(picture(each_client.screenshot(full_page=True)), 50) == [(GREEN, 100), (WHITE, 900)] * 12


@pytest.mark.parametrize(
    "style",
    [
        "section { content-visibility: auto; contain-intrinsic-size: 100px }",
        "div { animation: appear both; animation-timeline: view(); animation-range: entry 0 entry 5% }",
        "div:not(.seen) { opacity: 0 } div { transition: opacity 0.4s }",
    ],
)
def test_content_that_waits_to_be_seen_is_there(each_client, site, style):
    show(
        each_client,
        site.page(f"""<style>body {{ margin: 0 }} div {{ height: 1000px; background: #0f0 }} {style}
            @keyframes appear {{ from {{ opacity: 0 }} }}</style>
            {"<section><div></div></section>" * 6}<script>
            const watcher = new IntersectionObserver(
                all => all.forEach(e => e.target.className = e.isIntersecting ? "seen" : "away"));
            document.querySelectorAll("div").forEach(div => watcher.observe(div))</script>"""),
    )
    assert column(picture(each_client.screenshot(full_page=True)), 50) == [(GREEN, 6000)]
    assert each_client.eval("document.querySelectorAll('[style], .seen').length") == {"value": 1}


@pytest.mark.parametrize(
    ("head", "policy"),
    [
        ("<script>function scrollTo() {} function Map() {} var devicePixelRatio = 2, Symbol</script>", ""),
        ("<img name=images hidden><img name=title hidden>", ""),
        ("<style>html, body { height: 100%; overflow-x: hidden }</style>", ""),
        ("<script>onresize = () => document.body.replaceChildren()</script>", ""),
        ("", "sandbox"),
    ],
)
def test_a_page_cannot_get_in_the_way(client, site, head, policy):
    body = "<title>odd</title><body style='margin:0'><div style='height:5000px;background:#0f0'></div>"
    client.open(viewport=SMALL)
    assert (
        client.navigate(site.page(head + body, headers={"Content-Security-Policy": policy}))["title"] == "odd"
    )
    for area in ({"full_page": True}, {"selector": "div"}):
        assert column(picture(client.screenshot(timeout_ms=15_000, **area)), 50) == [(GREEN, 5000)]
    client.click("div", timeout_ms=5_000)


def test_what_finishes_loading_off_screen_is_not_put_back(client, site):
    show(
        client,
        site.page("""<style>body { margin: 0 } div { height: 1000px } [data-state=loaded] { background: #0f0 }
            </style><div></div><div id=late></div><div></div><div></div><script>
            new IntersectionObserver(([e], watcher) => {
                if (!e.isIntersecting) return;
                watcher.disconnect(); late.dataset.state = "loading";
                fetch("/green.svg?seconds=0.4").then(() => late.dataset.state = "loaded");
            }, {rootMargin: "-25% 0px"}).observe(late)</script>"""),
    )
    assert column(picture(client.screenshot(full_page=True)), 50) == [
        (WHITE, 1000),
        (GREEN, 1000),
        (WHITE, 2000),
    ]


def test_what_an_observer_has_yet_to_notice_on_screen_is_in_the_viewport(client, site):
    client.open(viewport={"width": 100, "height": 100})
    for number in range(8):
        client.navigate(site.page("<body style='margin:0;height:900px;background:red'>"))
        for top in (0, 500):
            # Just after a frame, so that the next is as far off as can be.
            watch = f"""new Promise(go => requestAnimationFrame(() => setTimeout(go))).then(() => {{
                const box = document.body.appendChild(document.createElement("div"));
                box.style = "position: absolute; top: {top}px; width: 100px; height: 100px";
                const load = () => box.style.background = "url(/green.svg?{number}-{top})";
                new IntersectionObserver(load).observe(box);
                scrollTo(0, {top});
            }})"""
            reply = client.run([{"kind": "eval", "expression": watch}, {"kind": "screenshot"}])
            assert colours(picture(reply["results"][1]["result"])) == {GREEN}


@pytest.mark.slow
def test_a_loader_that_waits_for_the_scrolling_to_pause_and_a_lazy_frame(client, site):
    frame = site.page("<body style='margin:0'><img src='/green.svg?seconds=0.3' style='display:block'>")
    show(
        client,
        site.page(f"""<style>body {{ margin: 0 }} p {{ margin: 0; height: 3000px }}
            img, iframe {{ display: block; border: 0; width: 100px; height: 100px }}</style>
            <p></p><img id=late data-src="/green.svg?paused"><p></p>
            <iframe loading=lazy src="{frame}"></iframe><script>let timer;
            const near = () => Math.abs(late.getBoundingClientRect().top) < innerHeight;
            const load = () => near() && (late.src = late.dataset.src);
            onscroll = () => {{ clearTimeout(timer); timer = setTimeout(load, 150) }}
            </script>"""),
    )
    assert column(picture(client.screenshot(full_page=True)), 50) == [(WHITE, 3000), (GREEN, 100)] * 2


@pytest.mark.parametrize("scale", [1.5, 2.625, 3])
def test_an_element_has_clean_edges_at_any_scale(client, site, scale):
    show(client, site.url("element-under-header.html"), scale=scale)
    image = picture(client.screenshot(selector="#box"))
    assert image.size == pytest.approx((200 * scale, 100 * scale), abs=1.5)
    assert colours(image) == {GREEN}


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_frames_of_other_origins_far_down_are_drawn(each_client, site, docs, host):
    frame = docs.page("<body style='background:#0f0'>", host=host)
    show(
        each_client,
        site.page(f"""<body style="margin:0">
            <div style="position:fixed;top:0;width:100%;height:50px;background:red"></div>
            <div style="height:5000px"></div>
            <iframe src="{frame}" style="display:block;border:0;height:1500px"></iframe>
            <div style="height:900px"></div>"""),
    )
    expected = [(RED, 50), (WHITE, 4950), (GREEN, 1500), (WHITE, 900)]
    assert column(picture(each_client.screenshot(full_page=True)), 50) == expected
    assert colours(picture(each_client.screenshot(selector="iframe"))) == {GREEN}


def test_an_endless_page_stops_at_max_height(each_client, site):
    show(
        each_client,
        site.page("""<body style="margin:0"><script>
            const more = () => document.body.insertAdjacentHTML(
                "beforeend", "<div style='height:700px;background:#0f0'></div>");
            more(); onscroll = () => scrollY + innerHeight >= document.body.offsetHeight
                && fetch("/green.svg?seconds=0.02&" + scrollY).then(more)
            </script>"""),
    )
    shot = each_client.screenshot(full_page=True, max_height=9000)
    assert (column(picture(shot), 50), shot["truncated"]) == ([(GREEN, 9000)], True)


def test_a_phone_shows_the_full_page_at_its_own_width(each_client, site):
    each_client.open(device="iPhone SE")
    each_client.navigate(
        site.page("<body style='margin:0'><div style='height:7840px;background:#0f0'></div>")
    )
    image = picture(each_client.screenshot(full_page=True))
    assert (image.size, colours(image)) == ((750, 6000), {GREEN})


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize(
    ("case", "selector", "size"),
    [
        ("element-after-scroll.html", "#box", (200, 100)),
        ("element-in-scroller.html", "#box", (200, 100)),
        ("element-in-scroller.html", "#tall", (200, 300)),
        ("element-under-header.html", "#box", (200, 100)),
        ("element-under-header.html", "#tall", (200, 2000)),
    ],
)
def test_an_element_is_exactly_itself(each_client, site, case, selector, size, scale):
    show(each_client, site.url(case), scale=scale)
    before = each_client.eval(PAGE_STATE)
    shot = each_client.screenshot(selector=selector)
    assert (picture(shot).size, colours(picture(shot))) == ((size[0] * scale, size[1] * scale), {GREEN})
    assert shot.get("truncated", False) == (size == (200, 300))
    assert each_client.eval(PAGE_STATE) == before


BOX = "<div id=box style='width:200px;height:100px;background:#0f0;{}'></div>"


@pytest.mark.parametrize(
    "layout",
    [
        BOX.format("position:fixed;right:10px;bottom:10px"),
        BOX.format("position:absolute;left:3000px;top:3000px"),
        BOX.format("position:sticky;top:0;margin-top:900px"),
        f"{BOX.format('')}<div style='position:fixed;top:0;height:0'><p>bar</p></div>",
        f"{BOX.format('')}<style>body::before {{ content: 'bar'; position: fixed; top: 0 }}</style>",
        f"{BOX.format('')}<dialog id=modal>Hello</dialog><script>modal.showModal()</script>",
        f"<form><input name=parentElement>{BOX.format('')}</form>",
        f"""{BOX.format("margin-top:2000px;opacity:0;transition:opacity .5s")}<script>
            new IntersectionObserver(([e]) => e.isIntersecting && fetch("/green.svg").then(
                () => box.style.opacity = 1)).observe(box)</script>""",
        f"{BOX.format('position:absolute;top:20px')}<div style='position:fixed;top:0;width:100%;height:50px;"
        "background:blue;opacity:1!important'></div>",
        f"<dialog id=modal>{BOX.format('')}</dialog><script>modal.showModal()</script>",
        "<svg width=900 height=2000><rect id=box x=500 y=1500 width=200 height=100 fill='#0f0'/></svg>",
        f"<style>html, body {{ height: 100%; overflow-x: hidden }}</style>{BOX.format('margin-top:2000px')}",
        f"<style>html {{ scroll-snap-type: y mandatory }} body {{ scroll-snap-align: start }}</style>"
        f"{BOX.format('margin-top:2000px')}",
        f"<div style='overflow:hidden;height:10px'>{BOX.format('position:absolute;top:50px')}</div>",
        f"<div dir=rtl style='width:300px;overflow:auto'><div style='width:2000px'>"
        f"{BOX.format('float:left')}</div></div>",
        f"<script>document.dir = 'rtl'</script><div style='width:2000px'>{BOX.format('float:left')}</div>",
        f"<div style='zoom:2'>{BOX.format('width:100px;height:50px')}</div>",
        BOX.format("width:100px;height:50px;transform:translate(300px,900px) scale(2)"),
        f"<div style='height:2000px'></div><div style='content-visibility:auto'>{BOX.format('')}</div>",
        f"{BOX.format('margin-top:900px')}"
        "<div style='position:fixed;inset:0;background:#00f8;pointer-events:none'></div>",
    ],
)
def test_an_element_however_it_is_laid_out(client, site, layout):
    show(
        client, site.page(f"<body style='margin:0;background:red'>{layout}<div style='height:3000px'></div>")
    )
    client.eval("scrollTo(0, 500)")
    image = picture(client.screenshot(selector="#box"))
    assert (image.size, colours(image)) == ((200, 100), {GREEN})


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_an_element_in_a_frame(each_client, site, host):
    show(
        each_client,
        site.page(f"""<body style="background:blue"><div style="height:1500px"></div>
            <iframe src="{site.url("element-under-header.html", host)}"
                width=400 height=250 style="border:7px solid;padding:5px"></iframe>"""),
    )
    image = picture(each_client.screenshot(selector="#box"))
    assert (image.size, colours(image)) == ((200, 100), {GREEN})


def test_a_missing_element_is_not_found(client, tmp_path):
    client.open()
    with fails("NOT_FOUND", "#absent"):
        client.screenshot(tmp_path / "a.png", selector="#absent", timeout_ms=1_000)
    assert not list(tmp_path.iterdir())


def test_a_clip_is_in_page_coordinates(each_client, site):
    show(each_client, site.url("element-after-scroll.html"))
    for scroll in (1800, 0):
        each_client.eval(f"scrollTo(0, {scroll})")
        image = picture(each_client.screenshot(clip={"x": 100, "y": 1990, "width": 200, "height": 120}))
        assert column(image, 0) == column(image, 199) == [(RED, 10), (GREEN, 100), (RED, 10)]
    with fails("BAD_REQUEST", "outside the page"):
        each_client.screenshot(clip={"y": 9000, "width": 10, "height": 10})


def test_transparency_is_kept_and_then_undone(each_client, site):
    show(each_client, site.url("transparent.html"))
    image = picture(each_client.screenshot(transparent=True), "RGBA")
    assert [image.getpixel((x, 50)) for x in (50, 150, 250)] == [(*RED, 255), (*RED, 128), (*RED, 26)]
    assert image.getpixel((50, 300))[3] == 0
    assert picture(each_client.screenshot(), "RGBA").getpixel((50, 300)) == (*WHITE, 255)


def test_an_image_that_starts_after_load_is_awaited(each_client, site):
    show(each_client, site.page("<body style='margin:0'>"))
    each_client.eval("""document.body.innerHTML = `<img src="/green.svg?seconds=0.4" style="display:block">
        <div style="height:100px;background:url(/green.svg?seconds=0.8)"></div>`; 0""")
    assert column(picture(each_client.screenshot()), 50) == [(GREEN, 200), (WHITE, 200)]


def test_screenshots_of_one_tab_take_turns(each_daemon, each_client, site):
    show(each_client, site.url("element-under-header.html"))

    def take(fields):
        with each_daemon.client(session=each_client.session) as other:
            return picture(other.screenshot(**fields))

    with ThreadPoolExecutor() as pool:
        box, tall, view = pool.map(take, [{"selector": "#box"}, {"selector": "#tall"}, {}])
    assert (colours(box), colours(tall), column(view, 0)) == ({GREEN}, {GREEN}, [(RED, 50), (BLUE, 350)])


@pytest.mark.parametrize("via", ["capture", "screencast"])
def test_many_tabs_never_show_another_pages_pixels(each_daemon, site, via):
    def wrong_colours(tab):
        with each_daemon.client(session=f"solid-{via}-{tab}") as client:
            client.open(viewport=SMALL, ephemeral=True)
            for page in range(6):
                colour = (40 * tab, 40 * page, 99)
                client.navigate(site.url(f"solid.html?{bytes(colour).hex()}"))
                yield from colours(picture(client.screenshot(via=via))) - {colour}

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda tab: list(wrong_colours(tab)), range(3))) == [[], [], []]


def test_a_pdf_has_the_text_on_the_paper_asked_for(each_client, site, tmp_path):
    each_client.navigate(site.page("<h1 style='break-after:page'>First</h1><h1>Second</h1>"))
    printed = each_client.pdf(tmp_path / "a.pdf", paper="a4", landscape=True)
    assert printed["bytes"] == (tmp_path / "a.pdf").stat().st_size
    assert subprocess.check_output(["pdftotext", printed["path"], "-"], text=True).split() == [
        "First",
        "Second",
    ]
    facts = " ".join(subprocess.check_output(["pdfinfo", printed["path"]], text=True).split())
    assert "Pages: 2" in facts
    assert "Page size: 84" in facts


@pytest.mark.parametrize("area", [{}, {"full_page": True}])
def test_a_frame_of_another_site_is_as_sharp_as_the_page(client, site, area):
    stripes = site.page(
        "<body style='background:repeating-linear-gradient(#000 0 2px, #fff 0 4px)'>", "localhost"
    )
    frame = f"<iframe src={stripes} style='display:block;border:0;margin:240px 0'></iframe>"
    show(client, site.page(frame * 2), scale=2)
    before = client.eval(PAGE_STATE)
    image = picture(client.screenshot(**area))
    assert (image.width, colours(image)) == (1200, {BLACK, WHITE})
    assert (client.eval(PAGE_STATE), client.eval("visualViewport.scale")) == (before, {"value": 1})
