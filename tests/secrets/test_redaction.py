"""The policy for secrets, without a browser."""

import html
import json
from base64 import b64decode, b64encode, urlsafe_b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capd.capture.network import har_entry
from capd.page.network.exchanges import Exchange
from capd.secrets import search
from capd.secrets.known import Secrets, is_credential
from capd.secrets.redaction import Redactor
from capd.wire.excerpts import excerpt

ESCAPINGS = [
    quote,
    quote_plus,
    html.escape,
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/").replace("<", "\\u003c"),
    lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    lambda text: "".join(f"&#{ord(character)};" for character in text),
]
passwords = st.tuples(*[st.text("\"'\\&<>%+;#= /né€😀41", max_size=6)] * 2).map("Zq7xK".join)


def knowing(password, **how):
    (secrets := Secrets()).learn_entered(password, **how)
    return Redactor(secrets)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(passwords, st.lists(st.sampled_from(ESCAPINGS), max_size=3))
def test_a_password_goes_under_any_layers_of_escaping_and_its_neighbours_stay(password, layers):
    parts = ["a<é (", password, ") z&"]
    for escape in layers:
        parts = [*map(escape, parts)]
    left = knowing(password).body("".join(parts).encode()).decode()
    assert left == f"{parts[0]}[hidden]{parts[2]}"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    passwords,
    st.text("ab", max_size=3),
    st.sampled_from([str, ESCAPINGS[1], ESCAPINGS[3]]),
    st.sampled_from([b64encode, urlsafe_b64encode]),
    st.sampled_from([str, *ESCAPINGS]),
)
def test_a_password_goes_wherever_it_stands_in_base64(password, before, inner, encode, outer):
    encoded = outer(encode(f"{before}{inner(password)}!".encode()).decode())
    left = knowing(password).text(encoded)
    assert "[hidden]" in left and len(left.replace("[hidden]", "")) <= len(outer("=")) * 12


@pytest.mark.parametrize("escape", [str, quote, quote_plus, lambda text: quote(quote(text))])
def test_a_password_goes_wherever_a_cut_went_through_it(escape):
    password = "Zq7xK +é&/€ and more"
    redactor, text = knowing(password), f"first… ?a={escape(password)}&b"
    for most in range(len("first… ?a=Zq7x…"), len(text)):
        assert redactor.text(excerpt(text, most)) == "first… ?a=[hidden]…"
    assert redactor.text("Zq7x is not cut… nor is Zq7xy…") == "Zq7x is not cut… nor is Zq7xy…"


def encode_uri(text):
    return quote(text, safe="!#$&'()*+,/:;=?@")


def js_escape(text):
    units = memoryview(text.encode("utf-16")).cast("H")[1:]
    return "".join(quote(bytes([unit]), safe="@*+/") if unit < 256 else f"%u{unit:04X}" for unit in units)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("&=+%#;/ ö€😀", max_size=5), st.sampled_from([encode_uri, js_escape, quote_plus]))
def test_no_part_of_a_password_in_a_url_stays_in_a_har_entry(middle, encode):
    password = f"Zq7xK{middle}Wv9jM"
    url, mark, fragment = f"https://a.test/?stays=a+b&x={encode(password)}".partition("#")
    request = {"method": "GET", "url": url, "urlFragment": mark + fragment}
    entry = har_entry.entry(Exchange(1, None, "1", "1", "Fetch", request, 0, 0, 0))
    left = knowing(password).redacted(entry | {"event": request})
    assert "Zq7" not in str(left) and "9jM" not in str(left)
    assert [each["value"] for each in left["request"]["queryString"]] == ["a b", "[hidden]"]


def test_only_the_password_of_an_http_login_goes_with_keep_secrets():
    (secrets := Secrets()).logins.add(("ann", "correct horse"))
    secrets.learn_entered("typed text")
    body = {"encoding": "base64", "text": b64encode(b"\xff correct horse, typed text").decode()}
    left = Redactor(secrets, keep_secrets=True).redacted({"content": body, "url": "ws://a:b@host/"})
    assert b64decode(left["content"]["text"]) == b"\xff [hidden], typed text" and left["url"] == "ws://host/"


def test_what_a_page_logs_after_each_key_goes_but_not_from_its_source():
    redactor = knowing("password1", by_keys=True)
    assert redactor.text("pas, passw, password, compass") == "[hidden], [hidden], [hidden], compass"
    assert redactor.body(b"<input type=password>") == b"<input type=password>"


def test_every_field_in_which_cdp_carries_a_secret_is_emptied():
    params = {
        "associatedCookies": [{"cookie": {"name": "a", "value": "s1"}}],
        "headersText": "Set-Cookie: a=s2",
        "request": {"headers": {"X-Api-Key": "s3", "Accept": "*/*"}, "postDataEntries": [{"bytes": "s4"}]},
        "response": {"payloadData": "s5", "requestHeaders": {"cookie": "a=s6", ":authority": "host"}},
    }
    left = json.dumps(Redactor(keep_posted=False).redacted(params))
    assert not any(f"s{number}" in left for number in range(7)) and "*/*" in left and "host" in left


def test_a_cookie_that_is_a_date_a_path_or_a_word_leaves_other_text_alone():
    redactor = Redactor()
    cookies = "a=2026-01-02; b=/shop/12; e=www.shop.example; c=container; sid=container2; d=x%2By-12345"
    redactor.learn({"headers": {"Cookie": cookies}})
    text = "2026-01-02 /shop/12 container www.shop.example"
    assert redactor.text(f"{text} container2 x+y-12345") == f"{text} [hidden] [hidden]"


@pytest.mark.parametrize(
    "posted",
    [
        "a=1&user%5Bpass%5D={}&b=2",
        '{{"author": "ann", "user_pass": "{}"}}',
        '{{"query": "mutation {{ login(name: \\"ann\\", pin: \\"{}\\") }}"}}',
        '--b\r\nContent-Disposition: form-data; name="pwd"\r\n\r\n{}\r\n--b--',
    ],
)
def test_a_posted_field_that_is_named_like_a_credential_loses_its_value(posted):
    assert Redactor().posted(posted.format("x1").encode()).decode() == posted.format("[hidden]")


def test_names():
    assert all(map(is_credential, ["Authorization", "Set-Cookie", "X-Key", "apiKey", "X-CSRF", "passwd"]))
    assert not any(map(is_credential, [":authority", "WWW-Authenticate", "author", "key", "shipping"]))


def test_a_text_is_searched_equally_often_for_one_secret_and_for_a_thousand(monkeypatch):
    searched = []
    matches = search._matches
    monkeypatch.setattr(search, "_matches", lambda *given: searched.append(given) or matches(*given))
    counts = []
    for posts in (1, 1000):
        redactor = Redactor(keep_posted=False)
        redactor.learn([{"postData": f"token=t-{number:08}"} for number in range(posts)])
        assert redactor.text("%20t-00000000") == "%20[hidden]"
        counts.append(len(searched) - sum(counts))
    assert counts[0] == counts[1]


def test_long_posts_and_tokens_do_not_multiply_what_is_searched_for(monkeypatch):
    sizes = []
    monkeypatch.setattr(search, "_automaton", lambda patterns: sizes.append(sum(map(len, patterns))))
    redactor, texts = Redactor(keep_posted=False), [f"{number:04}" * 1000 for number in range(2000)]
    redactor.learn([{"postData": f"a={text}", "headers": {"Cookie": f"id={text}"}} for text in texts])
    redactor.text("")
    assert sum(sizes) < 2 * sum(map(len, texts))
