"""What a dataset holds."""

import json
import shutil
import socket
from pathlib import Path

import duckdb
import pytest
import webdataset

import capd
from tests.jobs.bulk.datasets import SMALL, assert_solids, colours_of, solids, verified, write_list
from tests.support.errors import fails
from tests.support.home import browser_path
from tests.support.pictures import GREEN, RED, picture

SAMPLE = Path(__file__).parents[2] / "formats" / "dataset-v1"


def test_the_command_gives_every_row_its_line(home, site, out):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        rows = [
            site.page("<title>=Words</title>Some words"),
            site.url("status?code=404&body=gone"),
            "not a URL",
            f"127.0.0.1:{unused.getsockname()[1]}",
            "file:///etc/hostname",
            site.url("solid.html?00ff00"),
            site.url("solid.html?00ff00"),
            site.url("SOLID.html?" + "x" * 3000),
        ]
        table = "label;URL\n" + "".join(f"l{n};{url}\n" for n, url in enumerate(rows))
        done = home.capd("bulk", "-", "-o", out, "--json", input=table)
    lines = verified(out)
    assert [(line["httpStatus"], line["code"]) for line in lines] == [
        *[(200, None), (404, None), (None, "BAD_REQUEST"), (None, "NAVIGATION_FAILED")],
        *[(None, "BAD_REQUEST"), (200, None), (200, None), (404, None)],
    ]
    assert [line["meta"] for line in lines] == [{"label": f"l{n}"} for n in range(8)]
    assert (lines[0]["title"], lines[0]["finalUrl"]) == ("=Words", rows[0])
    assert picture(out / lines[0]["files"]["screenshot"]).size == (1280, 720)
    assert [line["index"] for line in lines if line["blank"]] == [5, 6]
    assert {line["index"]: line["duplicateOf"] for line in lines if line["duplicateOf"]} == {6: 5}
    assert json.loads(done.stdout)["causes"] == {
        "BAD_REQUEST": 2,
        "NAVIGATION_FAILED net::ERR_CONNECTION_REFUSED": 1,
    }
    assert "5 of 8 pages captured, 3 failed" in done.stderr
    assert "Chrome/" in json.loads((out / "job.json").read_text())["browsers"][0]
    assert not home.is_listening()


def test_exit_codes(home, out, tmp_path):
    urls = write_list(tmp_path, ["not a URL"])
    assert "'video'" in home.capd("bulk", urls, "-o", out, "--capture", "video", expect=2).stderr
    assert "cannot read" in home.capd("bulk", tmp_path / "none", "-o", out, expect=2).stderr
    assert not out.exists()
    assert "every page failed" in home.capd("bulk", urls, "-o", out, expect=1).stderr


@pytest.mark.parametrize(
    "options",
    [{"tabs": 0}, {"shard": "3/2"}, {"devices": "toaster"}, {"tab": 1}, {"steps": [{"kind": "fly"}]}],
)
def test_a_wrong_keyword_is_refused_before_anything_is_made(out, options):
    with fails("BAD_REQUEST"):
        capd.bulk(["example.com"], out, **options)
    assert not out.exists()


@pytest.mark.slow
def test_every_kind_on_every_device_and_as_webdataset(site, out):
    def page(name):
        return site.page(
            f"""<meta name=viewport content="width=device-width"><img name=title src=/green.svg?{name}>
            <p>{name} é</p><script>console.log("{name}", 1, [2], null);
            setInterval(() => fetch("/status?code=200&{name}"), 20);
            document.body.append(/Android/.test(navigator.userAgent) ? "phone" : "desk");
            throw Error("oops")</script>"""
        )

    kinds = ["screenshot", "html", "text", "pdf", "har", "console"]
    urls = [page("alpha"), "no URL", page("beta")]
    capd.bulk(urls, out, capture=kinds, devices=["desktop", "iphone se", "Pixel 7"], tabs=1, webdataset=True)
    lines = verified(out)
    devices = ["Desktop", "iPhone SE", "Pixel 7"]
    assert [(line["index"], line["device"]) for line in lines] == [(n, d) for n in range(3) for d in devices]
    good = [line for line in lines if line["status"] == "success"]
    for line, width in zip(good, [1280, 750, 1082] * 2, strict=True):
        name, other = ("beta", "alpha") if line["index"] else ("alpha", "beta")
        read = {kind: (out / path).read_bytes() for kind, path in line["files"].items()}
        assert picture(out / line["files"]["screenshot"]).width == width
        assert read["html"].startswith(b"<!DOCTYPE html>") and f"<p>{name} é</p>" in read["html"].decode()
        assert read["text"].decode().split() == [name, "é", "phone" if width == 1082 else "desk"]
        assert read["pdf"].startswith(b"%PDF")
        requested = [entry["request"]["url"] for entry in json.loads(read["har"])["log"]["entries"]]
        assert requested[0] == line["url"] and other not in str(requested)
        messages = [json.loads(message)["text"].splitlines()[0] for message in read["console"].splitlines()]
        assert messages == [f"{name} 1 [2] null", "Error: oops"]

    with (out / "webdataset/000000.tar").open("rb") as tar:
        members = webdataset.tariterators.tar_file_expander([{"url": "", "stream": tar}])
        samples = list(webdataset.tariterators.group_by_keys(members))
    assert [json.loads(sample["json"]) for sample in samples] == good
    assert [sample["png"] for sample in samples] == [
        (out / g["files"]["screenshot"]).read_bytes() for g in good
    ]
    query = f"SELECT device, count(files.pdf) FROM '{out}/manifest.jsonl' GROUP BY ALL ORDER BY device"
    assert dict(duckdb.sql(query).fetchall()) == dict.fromkeys(devices, 2)


def test_output_names_the_file_and_stays_inside(site, out, tmp_path):
    good = ["home.png", "a/b c.JPG", "example.com", "x\\y.webp"]
    bad = [
        "../up.png",
        f"{tmp_path}/abs.png",
        "a/../../up",
        "HOME",
        "index",
        "job.json/x",
        ".capd/x",
        "n" * 300,
        "a\0",
    ]
    rows = [{"url": site.url("solid.html?00ff00"), "output": name} for name in good + bad]
    capd.bulk(rows, out, capture="screenshot,html", **SMALL)
    lines = verified(out)
    assert [line["files"] for line in lines[:4]] == [
        {"screenshot": "home.png", "html": "home.html"},
        {"screenshot": "a/b c.JPG", "html": "a/b c.html"},
        {"screenshot": "example.com.png", "html": "example.com.html"},
        {"screenshot": "x/y.webp", "html": "x/y.html"},
    ]
    assert (out / "a/b c.JPG").read_bytes()[:2] == b"\xff\xd8"
    assert all(line["blank"] for line in lines[:4])
    assert all("`output`" in line["error"] for line in lines[4:])
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize(
    ("capture", "output", "files"),
    [
        ("screenshot,markdown", "a.MD", {"screenshot": "a.png", "markdown": "a.md"}),
        ("screenshot,elements", "a.elements.json", {"screenshot": "a.png", "elements": "a.elements.json"}),
        ("warc", "a.warc.gz", {"warc": "a.warc.gz"}),
        ("screenshot", "a.md", {"screenshot": "a.md.png"}),
    ],
)
def test_the_suffix_of_an_output_is_not_doubled(site, out, capture, output, files):
    capd.bulk([{"url": site.page("here"), "output": output}], out, capture=capture, **SMALL)
    assert [line["files"] for line in verified(out)] == [files]


@pytest.mark.parametrize("browser", ["shell", "full"])
@pytest.mark.slow
def test_url_pixels_and_text_are_of_one_document(home, site, out, browser):
    home.configure(executablePath=browser_path(browser))
    green = site.page("<title>green</title><body style='background:#0f0;color:#0f0'>green", status=404)
    red = "<title>red</title><body style='background:#f00;color:#f00'>red<script>onload = () => "
    urls = [
        site.page(f"{red}setTimeout(() => location = '{green}', {ms})</script>") for ms in range(0, 160, 8)
    ]
    capd.bulk(urls, out, capture="screenshot,html,text", **SMALL)
    for line in verified(out):
        assert line["status"] == "success", line
        name, *expected = ("green", {GREEN}, 404) if line["finalUrl"] == green else ("red", {RED}, 200)
        assert [colours_of(out, line), line["httpStatus"]] == expected
        assert line["title"] == (out / line["files"]["text"]).read_text() == name
        assert f"<title>{name}" in (out / line["files"]["html"]).read_text()


def test_pictures_are_the_same_as_a_shot_and_the_users_flags_hold(home, client, docs, out):
    urls = [
        docs.url(page)
        for page in ("tutorial/appetite.html", "tutorial/venv.html#creating-virtual-environments")
    ]
    home.configure(executablePath=browser_path("shell"), flags=["--user-agent=mine"])
    for name, full_page in (("top", False), ("whole", True)):
        capd.bulk(urls, out / name, full_page=full_page, tabs=1, js="document.title = navigator.userAgent")
        client.open(viewport={"width": 1280, "height": 720})
        for url, line in zip(urls, verified(out / name), strict=True):
            client.navigate(url)
            assert line["sha256"]["screenshot"] == client.screenshot(full_page=full_page)["sha256"]
            assert line["title"] == "mine"


@pytest.mark.slow
def test_a_window_that_is_slid_away_changes_no_picture_and_starves_no_frame(site, out):
    count = "<script>let n = 0; (function f() { if (++n < 30) requestAnimationFrame(f); else %s })()</script>"
    paint = count % "document.documentElement.style.background = '#0f0'"
    frame = (
        f"<iframe src={site.page(paint, 'localhost')} style='border:0;width:100%;height:600px;display:block'>"
    )
    page = site.page(
        f"<script>document.title = screenY</script>{paint}<body style='margin:0'>{frame}</iframe>"
    )
    capd.bulk([page] * 3, out, tabs=1, full_page=True, **SMALL)
    lines = verified(out)
    assert [(colours_of(out, line), line["notes"]) for line in lines] == [({GREEN}, [])] * 3
    assert [line["title"] for line in lines] == ["0", "719", "719"]


@pytest.mark.slow
def test_no_picture_is_another_pages(site, out):
    capd.bulk(solids(site, 40), out, tabs=5, **SMALL)
    assert_solids(out, 40)


@pytest.mark.parametrize(("share_state", "titles"), [(True, ["1", "2", "3"]), (False, ["1", "1", "1"])])
@pytest.mark.slow
def test_each_row_is_loaded_anew(site, out, share_state, titles):
    url = site.page("<script>document.title = localStorage.n = Number(localStorage.n ?? 0) + 1</script>")
    capd.bulk([url, f"{url}#a", f"{url}#a"], out, tabs=1, share_state=share_state, **SMALL)
    assert [line["title"] for line in verified(out)] == titles


def test_page_options_and_local_files(out, tmp_path):
    (page := tmp_path / "tall page.html").write_text("<body style='margin:0;height:900px'><p id=ad>ad")
    options = {"hide": ["#ad"], "js": "document.body.style.background = '#0f0'", "max_height": 500}
    capd.bulk([str(page)], out, allow_files=True, **options, **SMALL)
    [line] = verified(out)
    assert colours_of(out, line) == {GREEN}
    assert picture(out / line["files"]["screenshot"]).size == (160, 500)
    assert (line["partial"], line["notes"]) == (False, [])  # that height was asked for


def test_a_version_1_dataset_opens_whole(out):
    shutil.copytree(SAMPLE / "dataset", out)
    before = verified(out)
    summary = capd.bulk(SAMPLE / "urls.csv", out, **SMALL)
    assert (summary["succeeded"], summary["failed"], summary["blank"]) == (1, 1, 1)
    assert colours_of(out, verified(out)[0]) == {GREEN}
    added = dict.fromkeys(["notes", "uncovered", "value", "netError"])
    assert verified(out) == [line | added for line in before]


def test_a_version_2_dataset_opens_whole(out):
    sample = SAMPLE.with_name("dataset-v2")
    shutil.copytree(sample / "dataset", out)
    summary = capd.bulk(sample / "urls.txt", out, headers={"X-Key": "1234"}, js="1 + 1", **SMALL)
    assert (summary["succeeded"], summary["failed"], summary["new"]) == (1, 1, 0)
    assert verified(out) == [line | {"uncovered": None} for line in verified(sample / "dataset")]
