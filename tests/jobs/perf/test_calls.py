"""What is settled before any browser starts: pages, conditions and limits."""

import pytest

import capd
from capd.client.page_options import PageOptions
from capd.jobs.perf.conditions import Network, find_network, resolve
from capd.jobs.perf.folder import read_collection
from capd.jobs.perf.metrics import read_limits
from capd.jobs.perf.pages import read_pages
from capd.jobs.perf.records import Page
from capd.jobs.perf.summary import summarize
from capd.wire.notes import Note
from tests.jobs.perf.folders import write_collection


def conditions(page=None, **given):
    unset = dict.fromkeys(("preset", "cpu_slowdown", "network", "settle"))
    return resolve(page or PageOptions(), **{"cache": "cold", **unset, **given})


def test_presets_and_what_overrides_them():
    plain, mobile = conditions(), conditions(preset="mobile")
    assert (plain.network, plain.cpu_slowdown, plain.settle) == (None, 1, 2)
    assert (mobile.network, mobile.cpu_slowdown, mobile.settle) == (Network(562.5, 1474.56, 675), 4, 5)
    assert conditions(preset="desktop").page.viewport == (1350, 940)
    changed = conditions(PageOptions(device="Pixel 7"), preset="mobile", network="none")
    assert (changed.network, changed.cpu_slowdown, changed.page.device) == (None, 4, "Pixel 7")
    assert find_network("Slow 4G") == find_network("mobile") == mobile.network
    assert find_network("100/5000/1000") == Network(100, 5000, 1000)


def test_limits_as_people_type_them():
    typed = {"LCP ": "2.5 s", "tbt": "200ms", "bytes": "1.5MB", "cls": ".1", "requests": 50}
    amounts = [limit.amount for limit in read_limits(typed).values()]
    assert amounts == [2500, 200, 1_500_000, 0.1, 50]


def test_a_sitemap_and_a_json_array_are_lists(tmp_path):
    (tmp_path / "sitemap.xml").write_text("<urlset><url><loc>https://a.test/</loc></url></urlset>")
    (tmp_path / "pages.json").write_text('["b.test"]')
    pages = read_pages([tmp_path / "sitemap.xml", tmp_path / "pages.json", "c.test/feed.xml"])
    assert [page.url for page in pages] == ["https://a.test/", "https://b.test", "https://c.test/feed.xml"]


def test_pages_come_from_urls_lists_and_mappings(tmp_path):
    listed = tmp_path / "pages.csv"
    listed.write_bytes(b"\xef\xbb\xbfLabel,URL\r\nhome,a.test\r\n,a.test/b\r\n")
    given = [listed, "a.test/robots.txt", "a.test/robots.txt", {"url": "c.test", "label": "c"}]
    assert [page.label for page in read_pages(given)] == [
        "home",
        "https://a.test/b",
        "https://a.test/robots.txt",
        "c",
    ]
    assert read_pages(["localhost:1/x"], ["x"]) == {Page("x", "http://localhost:1/x"): None}
    typed = read_pages(["ada:a@b@localhost:1/@me", "localhost:1?to=a@b"])
    assert [(page.url, login and login.password) for page, login in typed.items()] == [
        ("http://localhost:1/@me", "a@b"),
        ("http://localhost:1?to=a@b", None),
    ]


@pytest.mark.parametrize(
    ("wrong", "expected"),
    [
        ({"urls": []}, "no URL"),
        ({"urls": "missing.txt"}, "cannot read the list"),
        ({"urls": (f"a.test/{n}" for n in range(10**9))}, "limit is 1,000"),
        ({"urls": ["a.test", "b.test"], "labels": ["x"]}, "a label for each page"),
        ({"urls": ["a.test", "b.test"], "labels": ["x", "x"]}, "is on both"),
        ({"runs": 0}, "`runs`"),
        ({"preset": "tablet"}, "unknown preset"),
        ({"network": "5g"}, "unknown network"),
        ({"cache": "hot"}, "cache"),
        ({"cpu_slowdown": 0.5}, "cpu_slowdown"),
        ({"budget": {"speed": 1}}, "unknown metric"),
        ({"budget": {"lcp": "10%"}}, "lcp=10%"),
        ({"budget": {"lcp": float("nan")}}, "lcp=nan"),
        ({"budget": {"buy.inp": 200}}, "no step has a `label`"),
        ({"budget": {"Buy.inp": 1}, "steps": [{"kind": "wait", "ms": 1, "label": "buy"}]}, "labels are buy"),
        ({"budget": {"buy.fcp": 200}}, "A step's metrics are duration"),
        ({"urls": "http://ada:hunter/2@a.test/"}, "'http://a.test/' is no valid URL"),
        ({"urls": ["http://a:1@a.test/", "http://b:2@a.test/"]}, "two logins"),
        ({"urls": ["a.test", "b.test"], "http_auth": "a:b"}, "one origin"),
        ({"steps": [{"kind": "clik"}]}, "did you mean `click`"),
        ({"device": "Nokia"}, "unknown `device`"),
        ({"auth": "missing.json"}, "missing.json"),
        ({"viewprot": (1, 1)}, "viewprot"),
    ],
)
def test_a_wrong_call_is_named_and_makes_no_folder(tmp_path, wrong, expected):
    with pytest.raises(capd.CapdError, match=expected) as raised:
        capd.perf(**{"urls": "localhost:1", "output": tmp_path / "out", **wrong})
    assert raised.value.code == "BAD_REQUEST"
    assert not list(tmp_path.iterdir())


def test_statistics_and_budgets(tmp_path):
    page = {"lcp": [100, 500, 200, None, 400, 300], "inp": [None] * 6}
    collection = read_collection(write_collection(tmp_path, {"home": page}))
    summary = summarize(collection, read_limits({"lcp": 300}))
    lcp = summary.pages[0].metrics["lcp"]
    assert (lcp.n, lcp.min, lcp.p25, lcp.median, lcp.p75, lcp.max, lcp.iqr) == (
        5,
        100,
        200,
        300,
        400,
        500,
        200,
    )
    assert summary.passed and summary.warnings == ["home: lcp occurred in only 5 of 6 runs"]
    assert not summarize(collection, read_limits({"lcp": 299})).passed
    assert not summarize(collection, read_limits({"inp": 200})).passed


def test_a_budget_on_a_step_or_on_every_step(tmp_path):
    flow = {"lcp": [900], "open.inp": [40], "Buy now.inp": [300], "Buy now.duration": [700], "pause.tbt": [0]}
    collection = read_collection(write_collection(tmp_path, {"shop": flow}))

    def verdicts(**typed):
        return [budget.verdict() for budget in summarize(collection, read_limits(typed)).budgets]

    assert verdicts(**{"Buy now:INP": 299.9}) == ["Buy now.inp is 300.0 ms, over 299.9 ms"]
    assert verdicts(**{"*.inp": 100, "Buy now.inp": 500}) == [
        "Buy now.inp is 300 ms, within 500 ms",
        "open.inp is 40 ms, within 100 ms",
    ]
    assert verdicts(duration="0.5s") == ["Buy now.duration is 700 ms, over 500 ms"]
    assert (
        "not measured" in verdicts(**{"pause.inp": 100})[0] and "not measured" in verdicts(**{"*.lcp": 1})[0]
    )


def test_a_bot_check_passes_no_budget(tmp_path):
    page = {"lcp": [100], "notes": [[Note("WALL", "a bot check")]]}
    collection = read_collection(write_collection(tmp_path, {"home": page}))
    assert summarize(collection, read_limits({})).passed
    assert not summarize(collection, read_limits({"lcp": 2500})).passed
