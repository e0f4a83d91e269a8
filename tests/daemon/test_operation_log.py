"""`capd.operation`."""

import json

import pytest

from capd import CapdError
from capd.daemon.events.operation_log import discreet_message
from capd.wire.operations import KINDS
from tests.support.errors import fails


def test_each_page_operation_is_spooled_without_its_text_script_or_login(client, site):
    url = site.page("<input id=name>")
    start = client.run([{"kind": "status"}])["cursor"]
    client.navigate(url.replace("//", "//ann:hunter2@"))
    client.type("#name", "hunter2")
    client.wait(ms=50)
    client.replay(start)
    with fails("JS_ERROR", r"\[hidden\] is not defined"):
        client.eval("hunter2.length")
    with fails("NOT_FOUND", "#absent"):
        client.click("#absent", timeout_ms=300)
    events = client.replay(start, events=["capd.operation"], session=client.session)["events"]
    navigate, typed, wait, evaluated, click = (event["params"] for event in events)
    assert "hunter2" not in json.dumps(events)
    assert navigate == {"kind": "navigate", "url": url, "ms": navigate["ms"]}
    assert typed == {"kind": "type", "selector": "#name", "ms": typed["ms"]}
    assert wait["ms"] >= 50
    assert (evaluated["code"], evaluated["error"]) == ("JS_ERROR", "ReferenceError: [hidden] is not defined")
    assert (click["selector"], click["code"]) == ("#absent", "NOT_FOUND") and "#absent" in click["error"]


@pytest.mark.parametrize(
    ("kind", "fields", "message", "left"),
    [
        ("eval", {"expression": "throw Error('p@$$ w!')"}, "Error: p@$$ w!\n    at <anonymous>", "Error: …"),
        ("eval", {"expression": "app.pay()"}, "Error: card declined", "Error: card declined"),
        ("wait", {"expression": "pin == 4711"}, "ReferenceError: pin is not", "ReferenceError: … is not"),
        ("type", {"text": "hunter2", "selector": "#a"}, "'#a' holds 'HUNT'", "'#a' holds …"),
        ("navigate", {"url": "x"}, "cannot load http://a:b@c@host/d@e", "cannot load http://host/d@e"),
    ],
)
def test_an_error_keeps_its_own_words_only(kind, fields, message, left):
    assert discreet_message(KINDS[kind](**fields), CapdError("JS_ERROR", message)) == left
