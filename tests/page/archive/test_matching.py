"""Which recording answers a request."""

import json

import pytest

from capd.page.network.archive.matching import Asked, match, request_key
from capd.wire.url_globs import is_live


def asked(text):
    """`/path`, or `/path BODY` for a POST."""
    path, _, body = text.partition(" ")
    return Asked.of("POST" if body else "GET", f"https://a.test{path}", body.encode())


def graphql(query, **variables):
    return "/graphql " + json.dumps({"query": query, "variables": variables})


def multipart(boundary):
    return f'/up --{boundary}\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--{boundary}--'


EXACT, LOOSE, NEAR = "exact", "without busters", "near"
TABLE = [
    ("/a?x=1", ["/b?x=1", "/a?x=2", "/a?x=1"], (EXACT, [2])),
    ("/a#top", ["/a"], (EXACT, [0])),
    ("/poll", ["/poll", "/other", "/poll"], (EXACT, [0, 2])),
    ("/a", ["/a x=1"], None),
    ("/a", ["/a/"], None),
    (multipart("----WebKitFormBoundaryAAAA"), [multipart("----WebKitFormBoundaryBBBB")], (EXACT, [0])),
    ("/a?x=1&_=1767225600000", ["/a?x=2&_=1767225600000", "/a?x=1&_=5"], (LOOSE, [1])),
    ("/a?t=1767225600000", ["/a?t=1667225600000", "/a?t=1667225609999"], (LOOSE, [0, 1])),
    ("/a?0.5371829301", ["/a?0.1111829301"], (LOOSE, [0])),
    ("/a?utm_source=mail", ["/a"], (LOOSE, [0])),
    ("/a?x=1&y=2", ["/a?y=2&x=1"], (LOOSE, [0])),
    ('/a {"x":1,"y":2}', ['/a {"y": 2, "x": 1}'], (LOOSE, [0])),
    ("/a?t=shoes", ["/a?t=hats"], None),
    ("/a?since=1767225600", ["/a?since=1667225600"], None),
    ("/a?id=1", ["/a?id=2"], None),
    ("/a?x=%FF", ["/a?x=%FE"], None),
    ("/app.js?v=2", ["/app.js?v=1"], (NEAR, [0])),
    ("/s?q=a&page=2&lang=en", ["/s?q=b&page=1&lang=en", "/s?q=a&page=1&lang=en"], (NEAR, [1])),
    ("/s?q=a&page=3", ["/s?q=a&page=1", "/s?q=a&page=2"], (NEAR, [0])),
    ("/s?q=a&page=2&lang=en", ["/s?q=b&page=1&lang=en"], None),
    (graphql("{cart}"), [graphql("{user}"), graphql("{cart}")], (EXACT, [1])),
    (graphql("{cart}", a=1, b=2, c=3), [graphql("{user}", a=1, b=2, c=3)], None),
    (graphql("{cart}", a=1, b=2), [graphql("{user}", a=1, b=2), graphql("{cart}", a=1, b=3)], (NEAR, [1])),
    ("/a?key=s3cr3t&x=1", ["/a?key=[hidden]&x=2", "/a?key=[hidden]&x=1"], (LOOSE, [1])),
    ("/a?key=%5Bhidden%5D", ["/a?key=[hidden]"], (EXACT, [0])),
    ("/u/s3cr3t/feed", ["/u/[hidden]/likes", "/u/[hidden]/feed"], (LOOSE, [1])),
    (
        "/login user=ann&pwd=s3cr3t",
        ["/login user=bob&pwd=[hidden]", "/login user=ann&pwd=[hidden]"],
        (LOOSE, [1]),
    ),
    ('/login {"password":"s3cr3t"}', ['/login {"password":"[hidden]"}'], (LOOSE, [0])),
    ("/big " + "a" * 100_000, ["/big " + "a" * 99_999 + "b"], None),
]


@pytest.mark.parametrize(("request_", "recorded", "expected"), TABLE, ids=[row[0][:40] for row in TABLE])
def test_matching(request_, recorded, expected):
    assert match(asked(request_), [asked(each) for each in recorded]) == expected
    if expected and expected[0] != NEAR and "hidden" not in recorded[0]:
        assert request_key(asked(request_)) == request_key(asked(recorded[expected[1][0]]))


def test_a_posted_file_that_was_not_recorded_is_near():
    assert match(asked("/up bytes"), [Asked("POST", "https://a.test/up", None)]) == (NEAR, [0])


def test_a_recorded_range_answers_only_that_range():
    whole, part = Asked("GET", "https://a.test/v"), Asked("GET", "https://a.test/v", range="bytes=5-9")
    assert match(whole, [part]) is None
    assert match(part, [Asked("GET", "https://a.test/v", range="bytes=0-4"), part]).positions == [1]


@pytest.mark.parametrize(
    ("glob", "url", "expected"),
    [
        ("localhost:8000/*", "http://localhost:8000/", True),
        ("localhost:8000/*", "ws://localhost:8000/hot", True),
        ("localhost:8000/*", "https://ads.test/?from=http://localhost:8000/", False),
        ("localhost:8000/*", "http://notlocalhost:8000/", False),
        ("localhost", "http://localhost:8000/a", True),
        ("a.test", "https://a.test.evil.test/", False),
        ("http://a.test/", "http://a.test/b?c", True),
        ("https://a.test/*", "http://a.test/", False),
        ("*/api/*", "https://a.test/v1/api/b", True),
        ("/api", "https://a.test/api/b", True),
        ("*.js", "https://a.test/app.js?v=1", True),
        ("*?live=1", "https://a.test/b?live=1", True),
    ],
)
def test_what_is_live(glob, url, expected):
    assert is_live([glob], url) is expected
