"""Each parser that capd wrote gives an answer or its own clear error, whatever the text. Seeded."""

import gzip
import json
import random
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
import pytest

from capd import CapdError
from capd.client.page_options import page_url
from capd.jobs.bulk.faults import retry_after
from capd.jobs.bulk.names import slug
from capd.jobs.lists import open_list
from capd.page.actions.keys import key_events
from capd.settings.places import home_places
from capd.settings.values import resolve
from capd.spool.cursors import Cursors
from capd.wire import limits, urls
from capd.wire.addresses import is_spelled_private
from capd.wire.arrival_notes import redirected
from capd.wire.devices import find_device
from capd.wire.hosts import read_allowed_host
from capd.wire.networks import Network, find_network
from capd.wire.operations import KINDS
from capd.wire.requests import parse_request
from capd.wire.steps import admit
from capd.wire.url_globs import matches_url

PIECES = [
    *"\0\t\r\n \"'\\/:@?#%[]{}<>,;|*+-.=0é²İ٣😀\u2028\ufeff",
    *("//", "::", "..", "%00", "%zz", "xn--", "1e999", "nan", "-1", "65536", "9" * 5_000, "a" * 300),
    *("{{a.result}}", "null", "```", "<![CDATA[", "&amp;", "&#0;", "[" * 2_000),
]


def mutants(samples, count=800):
    """The samples, each with a few pieces put in, put in the place of others, or cut out."""
    dice = random.Random(1)
    for _ in range(count):
        text = dice.choice(samples)
        for _ in range(dice.randint(1, 3)):
            at = dice.randint(0, len(text))
            piece = dice.choice(PIECES) if dice.random() < 0.8 else ""
            text = text[:at] + piece + text[at + dice.choice((0, 0, 1, 5, 50)) :]
        yield text


URLS = [
    "https://ann:pw@shop.example:8443/a/b?c=d#e",
    "localhost:8000/x",
    "http://[::1]:80/",
    "bücher.example",
]
LOGIN, LOCAL, IPV6, UMLAUT = URLS
# For each parser: its own error, and what it must make of the samples that are then mutated.
PARSERS = {
    "origin": (
        urls.origin_of,
        ValueError,
        {LOGIN: "https://shop.example:8443", IPV6: "http://[::1]", UMLAUT: "https://xn--bcher-kva.example"},
    ),
    "endpoint": (
        urls.endpoint_of,
        ValueError,
        {LOGIN: ("shop.example", 8443), LOCAL: ("localhost", 8000), IPV6: ("::1", 80)},
    ),
    "host": (
        urls.read_host,
        ValueError,
        {"example.com:80": ("example.com", 80), "::1": ("::1", None), "[::1]:8000": ("::1", 8000)},
    ),
    "host glob": (
        read_allowed_host,
        ValueError,
        {"*.Example.com": ("*", "*.example.com", "*"), "10.*:80": ("*", "10.*", "80")},
    ),
    "private": (is_spelled_private, (), {LOGIN: False, f"http://{LOCAL}": True, IPV6: True}),
    "proxy": (
        urls.read_proxy,
        ValueError,
        {
            "socks5://127.0.0.1:1080": ("socks5://127.0.0.1:1080", None),
            "ann:pw@proxy.example:3128": ("http://proxy.example:3128", ("ann", "pw")),
        },
    ),
    "page": (page_url, ValueError, {LOGIN: LOGIN, LOCAL: f"http://{LOCAL}", UMLAUT: f"https://{UMLAUT}"}),
    "redirect": (
        lambda url: len(redirected("http://xn--bcher-kva.example/", url, url)),
        (),
        {LOGIN: 1, IPV6: 1, f"http://{UMLAUT}/": 0},
    ),
    "block": (
        lambda glob: matches_url([glob], LOGIN),
        (),
        {"*/*/*.woff2": False, "shop": True, "*/a/*": True},
    ),
    "device": (
        lambda name: find_device(name).name,
        ValueError,
        {"iphone 15": "iPhone 15", "Pixel 7": "Pixel 7"},
    ),
    "network": (find_network, ValueError, {"none": None, "100/5000/1000": Network(100, 5000, 1000)}),
    "key": (lambda keys: len(key_events(keys)), CapdError, {"Control+Shift+a": 6, "Enter": 2, "+": 2}),
    "cursor": (lambda text: Cursors("5a3b1e00").position(text, 99), CapdError, {"5a3b1e00:42": 42}),
    "retry": (retry_after, (), {"120": 120, "Wed, 21 Oct 2015 07:28:00 GMT": 0, "soon": None}),
    "slug": (slug, (), {LOCAL: "localhost-8000-x", UMLAUT: "b-cher-example"}),
}


@pytest.mark.parametrize("name", PARSERS)
def test_a_short_text_is_read_or_refused(name):
    parse, refusal, answers = PARSERS[name]
    assert {sample: parse(sample) for sample in answers} == answers
    texts, read = set(mutants(list(answers))) - set(answers), 0
    for text in texts:
        with suppress(refusal):
            parse(text)
            read += 1
    assert 0 < read < len(texts) if refusal else read == len(texts)


def test_no_login_is_left_in_a_url_that_was_stripped_of_it():
    assert urls.without_login(LOGIN) == ("https://shop.example:8443/a/b?c=d#e", ("ann", "pw"))
    for text in mutants(URLS):
        bare, _ = urls.without_login(urls.with_scheme(text))
        with suppress(ValueError):
            # To Chrome a backslash is a slash.
            parts = urlsplit(bare.replace("\\", "/"))
            assert not parts.password or parts.scheme not in ("http", "https"), text


def test_any_field_of_any_operation_is_admitted_or_refused():
    texts = list(mutants([*URLS, "de-DE", "Asia/Tokyo", "2026-01-01T09:00:00Z", "a.webm", "#id"], 200))
    dice, outcomes = random.Random(1), Counter()
    for kind, struct in KINDS.items():
        required = {field.encode_name: "a" for field in msgspec.structs.fields(struct) if field.required}
        for name in struct.__struct_encode_fields__:
            for text in dice.sample(texts, 6):
                login = {"username": text, "password": text, "origin": text}
                for value in (text, [text], {text: text}, login, dice.choice((0, -1, 1e300, True, [], {}))):
                    line = json.dumps({"operations": [{"kind": kind, **required, name: value}]})
                    try:
                        admit(parse_request(line.encode()).operations)
                        outcomes["admitted"] += 1
                    except CapdError as error:
                        outcomes[error.code] += 1
    assert outcomes["BAD_REQUEST"] > outcomes["admitted"] > outcomes.total() / 50, outcomes


def test_a_huge_batch_is_counted_exactly_whatever_its_strings_hold(monkeypatch):
    monkeypatch.setattr(limits, "MIB", 0)
    monkeypatch.setattr(limits, "OPERATIONS", 3)
    for index, text in enumerate(mutants(['a,"],[{\\'], 300)):
        operations = [{text: [text, [], {}]}, text, [0] * 150, 0, 0][: 3 + index % 2]
        line = json.dumps({"id": [text, text], "operations": operations}).encode()
        try:
            assert len(parse_request(line).operations) == 3
        except CapdError as error:
            assert (error.code, len(operations)) == ("TOO_LARGE", 4)


LISTS = {
    "txt": "# shops\nhttps://a.example/\nb.example/x\n",
    "csv": 'name,url,output\n"Ann, Ltd",https://a.example/,a.png\nBo,b.example,\n',
    "tsv": "url\tnote\nhttps://a.example/\tfirst\n",
    "json": '[{"url": "https://a.example/", "n": 1}, "b.example"]',
    "jsonl": '{"url": "https://a.example/", "n": [1]}\n{"url": "b.example"}\n',
    "xml": '<?xml version="1.0"?><urlset><url><loc>https://a.example/</loc></url></urlset>',
}


@pytest.mark.parametrize("ending", LISTS)
def test_a_list_gives_numbered_rows_or_is_refused(tmp_path, ending):
    (file := tmp_path / f"list.{ending}").write_text(LISTS[ending])
    with open_list(file) as rows:
        first = next(rows)
    assert (first.url, first.problem) == ("https://a.example/", None)
    survivals = 0
    for index, text in enumerate(mutants([LISTS[ending]], 600)):
        file.write_bytes(text.encode() if index % 10 else gzip.compress(text.encode())[: 10 + index % 150])
        try:
            with open_list(file) as rows:
                rows = list(rows)
        except CapdError as error:
            assert error.code == "BAD_REQUEST"
            continue
        assert [row.index for row in rows] == list(range(len(rows)))
        assert all(row.problem or row.url.startswith(("http://", "https://")) for row in rows), text
        json.loads(msgspec.json.encode(rows), parse_int=str)
        survivals += any(row.url == first.url and not row.problem for row in rows)
    assert survivals > 20


def test_a_settings_file_gives_values_or_errors_that_name_it(tmp_path):
    places = home_places(tmp_path)
    sample = (
        'profile = "work"\nendpoint = "ws://a:1/"\nflags = ["--a"]\nartifactDir = "~/a"\nspoolQuotaMiB = 4'
    )
    places.config.write_text(sample)
    clean = resolve(places, {})
    assert (clean.errors, clean.values.profile, clean.values.spool_quota_mi_b) == ({}, "work", 4)
    faulty = 0
    for text in mutants([sample], 600):
        places.config.write_text(text)
        errors = resolve(places, {}).errors
        assert all(str(places.config) in error for error in errors.values())
        faulty += bool(errors)
    assert 100 < faulty < 580
