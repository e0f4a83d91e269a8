"""Requests are checked, and references replaced, with no daemon."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw

from capd.client.page_options import page_url
from capd.wire import manual
from capd.wire.lines import Splitter
from capd.wire.references import Results
from capd.wire.requests import parse_request
from capd.wire.steps import admit
from tests.support.errors import fails

SEEDED = settings(derandomize=True, max_examples=100, deadline=None, database=None)
FIRST = {"kind": "status", "label": "a"}


def steps(*operations):
    return admit(parse_request(json.dumps({"operations": operations}).encode()).operations)


def resolved(operation, result):
    results = Results(0)
    results.add("a", Raw(json.dumps(result).encode()))
    return steps(FIRST, operation)[1].operation(results)


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"kind": "screnshot"}, "did you mean `screenshot`"),
        ({"kind": "screenshot", "fullpage": True}, r"\(screenshot\).*`fullpage`; did you mean `fullPage`"),
        ({"kind": "navigate"}, r"\(navigate\).*`url`"),
        ({"kind": "navigate", "url": 7}, r"\(navigate\).*Expected `str`.*url"),
        ({"kind": "open", "viewport": {"width": 0, "height": 5}}, "viewport.width"),
        ({"kind": "open", "device": "Nokia"}, "iPhone 15"),
        ({"kind": "command", "method": "A.b", "params": []}, "`params` must be an object"),
        ({"kind": "wait"}, "exactly one of"),
        ({"kind": "wait", "ms": 1, "match": {}}, "`match` needs `event`"),
        ({"kind": "screenshot", "path": "a.gif"}, "must end in"),
        ({"kind": "screenshot", "path": "a.jpg", "transparent": True}, "png or webp"),
        ({"kind": "status", "timeoutMs": 0}, "timeoutMs"),
        ({"kind": "status", "label": "a"}, "duplicate `label`"),
        ({"kind": "close"}, "alone"),
        ({"kind": "shutdown"}, "alone"),
        ("status", "Expected `object`"),
        ({"kind": "navigate", "url": "{{a.result}}", "waitUntil": 3}, "`waitUntil`"),
        ({"kind": "navigate", "url": "{{a.result}}", "wait": 3}, "unknown field `wait`"),
        ({"kind": "type", "selector": "{{a.result}}"}, "`text`"),
        ({"kind": "open", "viewport": {"width": "{{a.result}}", "hight": 5}}, "`hight`"),
    ],
)
def test_a_refusal_names_the_operation_and_the_field(operation, cause):
    with fails("BAD_REQUEST", f"operation 1.*{cause}") as caught:
        steps(FIRST, operation)
    assert caught.value.details["failedOperation"]["operation"] == 1


@pytest.mark.parametrize(
    "operation",
    [
        {"kind": "eval", "expression": "{{b.result}}"},
        {"kind": "eval", "expression": "{{own.result}}", "label": "own"},
        {"kind": "command", "method": "A.b", "params": {"deep": [{"er": "{{b.result.x}}"}]}},
        {"kind": "wait", "event": "A.b", "after": "b"},
    ],
)
def test_a_reference_needs_an_earlier_label(operation):
    with fails("BAD_REFERENCE", "no earlier operation"):
        steps(FIRST, operation)


def test_a_reference_keeps_its_type_at_any_depth():
    result = {"size": [{"w": 640}], "on": True}
    viewport = {"width": "{{a.result.size.0.w}}", "height": 5, "mobile": "{{a.result.on}}"}
    opened = resolved({"kind": "open", "viewport": viewport}, result)
    assert (opened.viewport.width, opened.viewport.mobile) == (640, True)
    command = resolved({"kind": "command", "method": "A.b", "params": "{{a.result}}"}, result)
    assert json.loads(bytes(command.params)) == result


@pytest.mark.parametrize("text", ["see {{a.result}}", "{{a.result}} ", "{{a}}", "{{a.results}}", "{{}}"])
def test_other_strings_are_text(text):
    assert resolved({"kind": "eval", "expression": text}, 1).expression == text


def test_keys_results_and_opted_out_operations_are_never_references():
    assert (
        resolved({"kind": "eval", "expression": "{{b.result}}", "references": False}, 1).expression
        == "{{b.result}}"
    )
    command = {"kind": "command", "method": "A.b", "params": {"{{a.result}}": "{{a.result}}"}}
    assert json.loads(bytes(resolved(command, "{{a.result}}").params)) == {"{{a.result}}": "{{a.result}}"}


def test_a_reference_that_leads_nowhere_or_to_the_wrong_type_fails_at_its_turn():
    with fails("BAD_REFERENCE", "no `z`.*holds x, y"):
        resolved({"kind": "eval", "expression": "{{a.result.z}}"}, {"x": 1, "y": 2})
    with fails("BAD_REFERENCE", "Expected `str`.*expression"):
        resolved({"kind": "eval", "expression": "{{a.result}}"}, 5)


def test_references_cannot_multiply_a_request_past_its_limit():
    with fails("TOO_LARGE", "64 MiB"):
        resolved({"kind": "command", "method": "A.b", "params": {"a": ["{{a.result}}"] * 70}}, "x" * 2**20)


@SEEDED
@given(st.integers(190, 205), st.text('[]{}"\\a', max_size=300), st.booleans())
def test_depth_counts_brackets_and_not_text(depth, text, with_siblings):
    value = text
    for level in range(depth - 1):
        value = {text: value} if level % 2 else [[], value] if with_siblings and level else [value]
    line = json.dumps({"operations": [], "id": value}).encode()
    if depth <= 200:
        assert json.loads(bytes(parse_request(line).id)) == value
    else:
        with fails("TOO_LARGE", "200"):
            parse_request(line)


@SEEDED
@given(st.lists(st.binary(max_size=20).map(lambda data: data.replace(b"\x01", b"\n"))))
def test_messages_are_the_same_however_they_are_cut(chunks):
    splitter = Splitter(b"\n")
    assert [line for chunk in chunks for line in splitter.feed(chunk)] == b"".join(chunks).split(b"\n")[:-1]


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com/a.html", "https://example.com/a.html"),
        (" HTTP://example.com ", "HTTP://example.com"),
        ("example.com:8000/a", "http://example.com:8000/a"),
        ("example.com/at:80", "https://example.com/at:80"),
        ("localhost", "http://localhost"),
        ("localhost.example.com", "https://localhost.example.com"),
        ("127.0.0.1/a", "http://127.0.0.1/a"),
        ("[::1]:80", "http://[::1]:80"),
        ("about:blank", "about:blank"),
        ("data:text/html,<p>a.html", "data:text/html,<p>a.html"),
    ],
)
def test_urls_as_people_type_them(typed, url):
    assert page_url(typed) == url


def test_a_local_file_is_a_url_and_a_missing_one_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my #1 card.html").touch()
    Path("card.html").touch()
    assert page_url("my #1 card.html") == f"{tmp_path.as_uri()}/my%20%231%20card.html"
    assert page_url("card.html?title=a#b") == f"{tmp_path.as_uri()}/card.html?title=a#b"
    for missing in ("crad.html", "./card", "docs/card.html"):
        with pytest.raises(ValueError, match="no such file"):
            page_url(missing)


def test_the_reference_of_operations_is_current():
    assert (Path(__file__).parents[2] / "docs/operations.md").read_text() == manual.markdown(), (
        "run `make docs`"
    )
