"""Archives and routes in `shot`, `bulk`, `perf` and the agents' tools."""

import json

import capd
from capd.agent.tools import Tools
from capd.common.archive_files import archive_digest
from tests.jobs.perf.folders import around, write_collection
from tests.support.hars import entry, write_har
from tests.support.site import CASES, serving

SHOP = "https://shop.test/"


def lines_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def test_a_dataset_replays_each_page_as_it_was(home, tmp_path):
    """Both pages ask for one URL, and got different answers."""
    with serving(CASES) as site:
        site.routes["/word"] = lambda request: request.reply(request.headers["Referer"][-9:])
        page = (
            "<img src=/green.svg><p id=p></p><script>fetch('/word').then(async r => p.append(await r.text()))"
        )
        urls = [site.page(f"{page}</script>") for _ in range(2)]
        capd.bulk(urls, tmp_path / "live", capture="screenshot,warc")
    capd.bulk(urls, tmp_path / "again", archive=tmp_path / "live")
    live, again = (lines_of(tmp_path / name / "manifest.jsonl") for name in ("live", "again"))
    pictures = [
        [(tmp_path / name / line["files"]["screenshot"]).read_bytes() for line in lines]
        for name, lines in (("live", live), ("again", again))
    ]
    assert pictures[0] == pictures[1] and len(set(pictures[0])) == 2
    assert [line["notes"] for line in again] == [[], []]


def test_a_list_of_shots_under_the_default_guard(home, site, tmp_path):
    """A stranger's page is guarded, so even a live URL of a private host stays out of its reach."""
    private = site.url("/green.svg?guarded")
    page = f"<script src=title.js></script><img src=gone.png><img src={private}>"
    write_har(tmp_path / "a.har", entry("http://shop.example/", page))
    (tmp_path / "title.js").write_text("document.title = 'Routed'")
    (tmp_path / "routes.json").write_text('[{"url": "title.js", "file": "title.js"}]')
    (tmp_path / "shots.toml").write_text(
        """[defaults]\narchive = "a.har"\nroutes = "routes.json"\nlive = "127.0.0.1"
        [[shot]]\nurl = "http://shop.example/"\n[[shot]]\nurl = "http://shop.example/other"\n"""
    )
    home.capd("bulk", tmp_path / "shots.toml", "-o", "out")
    good, missing = lines_of(home.cwd / "out/manifest.jsonl")
    assert good["title"] == "Routed" and "it is not in the archive" in missing["error"]
    assert {"code": "NOT_ARCHIVED", "text": "http://shop.example/gone.png is not in the archive"} in good[
        "notes"
    ]
    assert "/green.svg?guarded" not in [path for path, _ in site.requests]


def test_a_job_stops_at_a_damaged_archive(home):
    (home.cwd / "a.har").write_text('{"log": {')
    done = home.capd("bulk", "-", "-o", "out", "--archive", "a.har", input="shop.example\n", expect=2)
    assert "a.har is damaged" in done.stderr


def test_shot_tells_each_miss_once(daemon, tmp_path):
    har = write_har(tmp_path / "a.har", entry(SHOP, "<h1>Shop</h1><img src=a.png>"))
    flags = ["--archive", har, "--js", "fetch('/b').catch(() => {})", "-o", tmp_path / "a.png", "--strict"]
    done = daemon.capd("shot", SHOP, *flags, expect=1)
    assert (done.stderr.count("a.png is not in"), done.stderr.count("/b is not in")) == (1, 1)


def test_perf_measures_a_live_page_in_recorded_surroundings(home, site, tmp_path):
    script = entry(
        "https://ads.test/ad.js", "// " + "ad " * 50_000, kind="text/javascript", _transferSize=40_000
    )
    har = write_har(tmp_path / "a.har", script)
    url = site.page(
        "<script src=https://ads.test/ad.js></script><h1>Shop</h1><img src=https://ads.test/gone>"
    )
    options = {
        "archive": har,
        "live": [f"127.0.0.1:{site.port}/*"],
        "routes": [{"url": "ad.js", "delayMs": 300}],
    }
    summary = capd.perf(url, tmp_path / "runs", runs=1, settle=0.2, network="100/1600/0", **options)
    [run] = lines_of(tmp_path / "runs/runs.jsonl")
    assert abs(run["parts"]["bytes"]["Script"] - 40_000) < 50
    assert run["metrics"]["lcp"] >= 100 + 300 + 100 + 180
    assert run["notes"] == [{"code": "NOT_ARCHIVED", "text": "https://ads.test/gone is not in the archive"}]
    assert summary["settings"]["archive"] == archive_digest(str(har))


def test_compare_warns_of_another_archive(tmp_path):
    folders = [
        write_collection(tmp_path / n, {"a": {"lcp": around(100)}}, archive=f"sha256:{n}") for n in "ab"
    ]
    assert capd.compare(*folders)["warnings"] == [
        'the archives differ: the digest was "sha256:a", then "sha256:b"'
    ]


def test_an_agent_routes_within_its_limit_on_files(daemon, site, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    for file in ("work/own.txt", "private.txt"):
        (tmp_path / file).write_text(file)
    monkeypatch.chdir(tmp_path / "work")
    with Tools(daemon.socket, rewind=False) as tools:

        def fetched(path):
            script = f"fetch('{path}').then(async r => [r.headers.get('content-type'), await r.text()])"
            return tools["browser_eval"](expression=script)["value"]

        route = tools["browser_route"]
        route(url="/status", body='{"a": 1}')
        assert route(url="/file", file="own.txt")["routes"] == ["/file", "/status"]
        assert "is not in" in route(url="/file", file="../private.txt")["error"]
        tools["browser_navigate"](url=site.page("Shop"))
        assert fetched("/status") == ["application/json", '{"a": 1}']
        assert fetched("/file") == ["text/plain", "work/own.txt"]
        route(url="/status")
        assert fetched("/status?code=200&body=real")[1] == "real"
