"""The one URL fetcher, against loopback servers."""

import gzip
import socket

import pytest

from capd.common.fetching import NO_PROXY, fetch
from tests.support.site import CASES, serving


@pytest.fixture
def own_site():
    with serving(CASES) as site:
        yield site


def get(url, **options):
    return fetch(url, **{"seconds": 20, "proxy": NO_PROXY, **options})


def test_a_login_is_sent_but_does_not_follow_a_redirect_to_another_origin(own_site):
    target = own_site.url("status?code=503&body=later", "localhost")
    own_site.routes["/away"] = lambda request: request.reply(status=302, headers={"Location": target})
    answer = get(own_site.url("away", "ann:p%40ss@127.0.0.1"), headers={"X-Team": "blue"})
    assert (answer.url, answer.status, answer.body) == (target, 503, b"later")
    sent = [(headers["Authorization"], headers["X-Team"]) for _, headers in own_site.requests]
    assert sent == [("Basic YW5uOnBAc3M=", "blue"), (None, "blue")]


def test_a_body_is_unpacked_only_as_far_as_its_limit(own_site):
    packed = gzip.compress(b"x" * (8 << 20))
    own_site.routes["/big"] = lambda request: request.reply(packed, headers={"Content-Encoding": "gzip"})
    assert get(own_site.url("big"), most_bytes=1000)[3:] == (b"x" * 1000, True)
    assert get(own_site.url("big"), most_bytes=8 << 20)[3:] == (b"x" * (8 << 20), False)


def test_a_proxy_gets_its_own_login_whatever_the_environment_exempts(own_site, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    url = own_site.url("status?code=200", "localhost")
    get(url, proxy=own_site.url("", "ann:secret@127.0.0.1"))
    ((path, headers),) = own_site.requests
    assert (path, headers["Proxy-Authorization"]) == (url, "Basic YW5uOnNlY3JldA==")


def test_no_answer_is_an_oserror_that_gives_the_cause_and_not_the_url(own_site, tmp_path):
    own_site.routes["/loop"] = lambda request: request.reply(status=302, headers={"Location": "/loop"})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url, cause in (
            (f"http://127.0.0.1:{closed.getsockname()[1]}/", "refused"),
            (own_site.url("never"), "timed out"),
            (own_site.url("stream"), "no whole answer|timed out"),
            (own_site.url("loop"), "redirects|timed out"),
            ((tmp_path / "a").as_uri(), "host"),
        ):
            with pytest.raises(OSError, match=cause) as caught:
                get(f"{url}?key=s3cret", seconds=0.3)
            assert "s3cret" not in str(caught.value)
