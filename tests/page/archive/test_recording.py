"""What capd's own files must say, for a replay to be true."""

import gzip
import json
import random
from base64 import b64decode

import pytest

from capd.secrets.search import Search
from tests.support.proxy import proxy_with_login


def test_a_proxys_address_is_not_given_as_the_servers(client, tmp_path):
    with proxy_with_login("ann:s3cret-word") as proxy:
        client.open(proxy=f"ann:s3cret-word@127.0.0.1:{proxy.port}", bodies=True)
        with client.har(tmp_path / "a.har"):
            client.run([{"kind": "job.warc.start", "path": tmp_path / "a.warc.gz"}])
            client.navigate(f"http://shop.test:{proxy.port}/page")
            client.run([{"kind": "job.warc.stop"}])
    har, warc = (tmp_path / "a.har").read_bytes(), gzip.decompress((tmp_path / "a.warc.gz").read_bytes())
    assert b"through the proxy" in har and b"serverIPAddress" not in har
    assert b"through the proxy" in warc and b"WARC-IP-Address" not in warc


def test_long_bodies_are_whole_and_a_failed_request_has_none(client, site, tmp_path):
    dice = random.Random(1)
    text, data = "".join(dice.choices('a"\\\né😀', k=600_000)), dice.randbytes(1_200_001)
    site.routes["/long.txt"] = lambda request: request.reply(text, content_type="text/plain; charset=utf-8")
    site.routes["/long.bin"] = lambda request: request.reply(data, content_type="application/octet-stream")
    site.routes["/hung-up"] = lambda request: setattr(request, "close_connection", True)
    client.open(bodies=True)
    client.navigate(site.page("Shop"))
    with client.har(tmp_path / "a.har"):
        for path in ("/long.txt", "/long.bin", "/hung-up"):
            client.eval(f"fetch('{path}').then(answer => answer.blob()).then(() => 0, () => 0)")
    entries = json.loads((tmp_path / "a.har").read_bytes())["log"]["entries"]
    as_text, as_base64, failed = (entry["response"]["content"] for entry in entries)
    assert (as_text["text"], as_text["size"]) == (text, len(text.encode()))
    assert (b64decode(as_base64["text"]), as_base64["encoding"]) == (data, "base64")
    assert failed["_file"] == "no-answer"  # which makes Playwright fail it, and not answer 200


@pytest.mark.parametrize("before_the_seam", [0, 1, 9, 20])
def test_a_secret_is_found_across_the_pieces_of_a_long_body(before_the_seam):
    start = (2 << 20) - before_the_seam
    body = b"." * start + b"hunter%32%32" + b"." * 500_000
    assert Search(["hunter22"], [], []).spans(body) == [(start, start + 12)]
