"""What is captured of a page: when, how much of it, and what the line says about it."""

import json

import pytest

import capd
from tests.jobs.bulk.datasets import SMALL, SMALL_FLAGS, colours_of, verified, write_list
from tests.support.errors import fails
from tests.support.home import browser_path
from tests.support.pictures import GREEN, picture

PDF = b"%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\xff\n"
LATE_GREEN = "setTimeout(() => document.body.style.background = '#0f0', 400)"


def read(out, line, kind):
    return (out / line["files"][kind]).read_text()


def codes(line):
    return [note["code"] for note in line["notes"]]


@pytest.mark.slow
def test_pages_settle_by_default_and_the_summary_counts_the_notes(home, site, out, tmp_path):
    fading = "<style>@keyframes a { to { background: #0f0 } } html { animation: a 60s both }</style>"
    site.routes["/away"] = lambda request: request.reply("", 302, {"Location": "/solid.html?00ff00"})
    late = site.page(f"<body><script>{LATE_GREEN}</script>")
    urls = [
        late,
        site.page(f"<body style='background:red'><script>step = () => {LATE_GREEN}</script>"),
        site.page(fading),
        site.url("away"),
        site.page(f"<p>here<script>step = () => location = '{late}'</script>"),
        site.page("<p aria-busy=true>never settles"),
    ]
    flags = ("--js", "void self.step?.()", "--timeout", 8, "--json", *SMALL_FLAGS)
    done = home.capd("bulk", write_list(tmp_path, urls), "-o", out, *flags)
    lines = verified(out)
    assert [colours_of(out, line) for line in lines[:5]] == [{GREEN}] * 5
    assert [codes(line) for line in lines] == [[], [], [], ["REDIRECTED"], ["REDIRECTED"], ["UNSETTLED"]]
    assert [line["partial"] for line in lines] == [False] * 5 + [True]
    assert "--timeout" in lines[5]["notes"][0]["text"]
    assert json.loads(done.stdout)["notes"] == {"REDIRECTED": 2, "UNSETTLED": 1}
    assert "2  noted: REDIRECTED" in done.stderr


def test_a_line_says_once_what_moves_and_lists_what_was_hidden(home, site, out):
    url = site.page("""<p id=t></p><script>setInterval(() => t.textContent = Date.now(), 100)</script>
        <div id=consent style="position: fixed; inset: auto 0 0">We use cookies. <button>OK</button></div>""")
    capd.bulk([url], out, capture="screenshot,pdf", uncover=True, **SMALL)
    [line] = verified(out)
    assert [(note["code"], "boxes" in note) for note in line["notes"]] == [("MOVING", True)]
    assert [each["element"] for each in line["uncovered"]] == ["div#consent"]


@pytest.mark.parametrize(("browser", "full_page"), [("shell", False), ("shell", True), ("full", False)])
def test_picture_text_and_html_are_of_one_moment(home, site, out, browser, full_page):
    home.configure(executablePath=browser_path(browser))
    counter = """<body style="height:300px"><p id=p></p><script>
      let n = 0;
      const count = () => {
        document.title = p.textContent = ++n;
        document.body.style.background = `rgb(${n >> 8}, ${n & 255}, 0)`;
      };
      %s</script>"""
    urls = [
        site.page(counter % "setInterval(count, 4)"),
        site.page(counter % "(function again() { count(); requestAnimationFrame(again) })()"),
        site.page(counter % "setInterval(() => { debugger; count() }, 4)"),
        site.page(counter % "count()", headers={"Content-Security-Policy": "sandbox allow-scripts"}),
    ]
    capd.bulk(urls, out, capture="screenshot,text,html", wait_until="load", full_page=full_page, **SMALL)
    for line in verified(out):
        high, low, _ = picture(out / line["files"]["screenshot"]).getpixel((150, 100))[:3]
        assert line["title"] == read(out, line, "text") == str(high * 256 + low)
        assert f'<p id="p">{line["title"]}</p>' in read(out, line, "html")


def test_text_and_html_have_what_components_show(site, out):
    nested = """<p>Before <x-b id=b><i slot=who>Ann</i><b slot=nowhere>unslotted</b></x-b> after</p>
      <div hidden id=h></div><table><tr><td>a<td id=c><span id=s></span></table>
      <pre id=p><span id=t></span>\n  two</pre>
      <script>
      const shadow = (host, html, mode = "open") =>
        Object.assign(host.attachShadow({mode}), {innerHTML: html});
      const root = shadow(b, "<style>i {}</style>hello <slot name=who></slot>, <x-c></x-c>", "closed");
      shadow(root.querySelector("x-c"), "<slot>from within</slot>");
      shadow(h, "hidden"); shadow(s, "b"); shadow(t, "one");</script>"""
    sandboxed = site.page("<p>no scripts", headers={"Content-Security-Policy": "sandbox"})
    capd.bulk(
        [site.url("text-in-shadow-dom.html"), site.page(nested), sandboxed],
        out,
        capture="screenshot,text,html",
    )
    simple, composed, plain = verified(out)
    assert read(out, simple, "text") == "Light words\n\nWords in a component\n\nWords in a frame"
    assert '<template shadowrootmode="open"><p>Words in a component</p>' in read(out, simple, "html")
    assert read(out, composed, "text") == "Before hello Ann, from within after\n\na\tb\none\n  two"
    assert '<x-b id="b"><template shadowrootmode="closed">' in read(out, composed, "html")
    assert read(out, plain, "text") == "no scripts"


def test_a_page_past_the_limit_of_a_picture_is_cut_short_and_keeps_its_text(site, out):
    tall = site.page("<body style='margin:0;height:20000px;background:#0f0'>words")
    capd.bulk([tall], out, capture="screenshot,text", format="webp", full_page=True, **SMALL)
    [line] = verified(out)
    assert (codes(line), line["partial"], read(out, line, "text")) == (["CUT"], True, "words")
    assert picture(out / line["files"]["screenshot"]).height in (16_382, 16_383)


def test_a_mask_covers_the_picture_and_is_refused_beside_what_it_cannot_cover(site, out):
    page = site.page("<p style='position:fixed;inset:0;margin:0'>secret")
    for kind in ("html", "text", "pdf", "har", "console"):
        with fails("BAD_REQUEST", f"{kind} would still hold"):
            capd.bulk([page], out, capture=["screenshot", kind], mask="p")
    capd.bulk([page, site.page("none")], out, mask="p", **SMALL)
    masked, unmatched = verified(out)
    assert (colours_of(out, masked), codes(masked), codes(unmatched)) == ({(255, 0, 255)}, [], ["NO_MATCH"])
    with fails("BAD_REQUEST", "mask was"):
        capd.bulk([page], out, **SMALL)


@pytest.mark.parametrize("browser", ["shell", "full"])
def test_pdf_alone_saves_a_url_that_serves_one(home, site, out, browser):
    home.configure(executablePath=browser_path(browser))
    site.routes["/paper"] = lambda request: request.reply(PDF, content_type="application/pdf")
    site.routes["/latest"] = lambda request: request.reply("", 302, {"Location": "/paper"})
    site.routes["/attached"] = lambda request: request.reply(PDF, content_type="application/octet-stream")
    site.routes["/archive"] = lambda request: request.reply(b"PK\3\4", content_type="application/zip")
    urls = [*map(site.url, ("paper", "latest", "attached", "archive")), site.page("words")]
    capd.bulk(urls, out, capture="pdf", tabs=1)
    *saved, archive, printed = verified(out)
    assert [(out / line["files"]["pdf"]).read_bytes() for line in saved] == [PDF] * 3
    assert (saved[1]["finalUrl"], saved[1]["httpStatus"], codes(saved[1])) == (urls[0], 200, [])
    assert (archive["code"], archive["attempts"], printed["status"]) == ("NAVIGATION_FAILED", 1, "success")
    home.capd("shot", urls[1], "-o", out / "shot.pdf")
    assert "nor a PDF" in home.capd("shot", urls[3], "-o", out / "shot.pdf", expect=1).stderr
    assert (out / "shot.pdf").read_bytes() == PDF
