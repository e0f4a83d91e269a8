"""capd's own scripts run in a world of their own, in the document that the tab shows now."""

from pathlib import Path

import msgspec
import pytest

import capd
from capd.browser.connection import Connection
from capd.page.inpage import loader
from capd.page.inpage.read import ping
from capd.page.waiting.settling import settle
from capd.wire.errors import CapdError
from tests.support.errors import fails
from tests.support.fake_chrome import fake_tab


async def test_a_world_is_asked_for_once_a_document_and_again_after_a_failure(tmp_path):
    async with fake_tab(tmp_path) as (chrome, tab):
        worlds = iter(range(1, 9))
        chrome.answers["Page.createIsolatedWorld"] = lambda _: {"executionContextId": next(worlds)}
        for _ in range(2):
            await chrome.emit(tab.channel, "Page.frameStartedLoading", frameId=tab.target_id)
            await ping(tab.channel)
            await ping(tab.channel)
        chrome.fail_at = len(chrome.commands)
        with pytest.raises(CapdError):
            await ping(tab.channel)
        await ping(tab.channel)
        assert [params["contextId"] for params in chrome.sent("Runtime.evaluate")] == [1, 1, 2, 2, 2, 3]


async def test_a_module_is_sent_once_a_document(tmp_path):
    async with fake_tab(tmp_path) as (chrome, tab):
        for frame_id in (tab.target_id, "a child", tab.target_id):
            await chrome.emit(tab.channel, "Page.frameStartedLoading", frameId=frame_id)
            await ping(tab.channel)
        sent = [params["expression"] for params in chrome.sent("Runtime.evaluate")]
        assert ["const ping" in each for each in sent] == [True, False, True]


async def test_a_script_that_throws_is_logged_and_is_no_settled_page(tmp_path, caplog):
    async with fake_tab(tmp_path) as (chrome, tab):
        thrown = {"description": "TypeError: oops\n at capd:///settle/plain.js:3"}
        chrome.answers["Runtime.evaluate"] = {
            "result": {},
            "exceptionDetails": {"text": "", "exception": thrown},
        }
        (note,) = await settle(tab, 5)
    assert (note.code, "oops" in note.text) == ("UNSETTLED", True)
    assert "Traceback" in caplog.text and "settle/plain.js" in caplog.text


async def test_an_error_names_its_module_and_line(home, site, monkeypatch):
    source = loader._source
    monkeypatch.setattr(loader, "_source", lambda name: source(name).replace("=> [location.href", "=> [oops"))
    lines = (Path(loader.__file__).parent / "read/facts.js").read_text().partition("[location.href")[0]
    async with capd.Runtime() as runtime:
        with fails("JS_ERROR", f"capd:///read/facts.js:{len(lines.splitlines())}:"):
            await runtime.run([{"kind": "navigate", "url": site.page("Words")}, {"kind": "snapshot"}])


@pytest.mark.parametrize(
    ("module", "fault"),
    [
        ("act/gate.js", "oops;"),
        ("read/facts.js", "queueMicrotask(() => oops);"),
        ("read/facts.js", "Promise.resolve().then(() => oops);"),
        ("main_world/listeners.js", "if (location.host) oops;"),
        (None, None),
    ],
)
async def test_an_error_that_no_call_awaits_is_logged_but_not_the_pages_own(
    home, site, monkeypatch, caplog, module, fault
):
    source = loader._source
    monkeypatch.setattr(loader, "_source", lambda name: (fault if name == module else "") + source(name))
    page = site.page("Words<script>setTimeout(() => own); matchMedia()</script>")
    async with capd.Runtime() as runtime:
        await runtime.run([{"kind": "navigate", "url": page}, {"kind": "snapshot"}])
    logged = [record.getMessage() for record in caplog.records if "Traceback" in record.getMessage()]
    assert [f"capd:///{module}" in each and "oops" in each for each in logged] == [True] * bool(module)


@pytest.mark.parametrize("policy", ["script-src 'none'; require-trusted-types-for 'script'", "sandbox"])
def test_no_policy_keeps_the_modules_out(client, site, policy):
    client.navigate(site.page("<input type=checkbox>", headers={"Content-Security-Policy": policy}))
    client.check("input")
    assert "(checked)" in client.snapshot()["text"]


NAMES = """children matches labels nodeType localName closest getAttribute getBoundingClientRect
    checkVisibility id name role title type value style hidden inert control length childNodes firstChild
    nextSibling parentNode parentElement assignedSlot shadowRoot contentDocument contains"""


def test_a_forms_field_names_and_a_pages_own_math_do_not_reach_the_library(client, site):
    fields = "".join(f"<input name={name} size=1>" for name in NAMES.split())
    page = f"""<form>{fields}<label>Gift <input type=checkbox></label><button type=button>Pay</button></form>
        <p style=margin-top:2000px>End<script>Math = null; class Map {{}}
        setTimeout(() => document.body.append("late"), 200)</script>"""
    assert client.navigate(site.page(page), wait_until="settled")["notes"] == []
    client.check("text=Gift")
    client.click("text=Pay")
    text = client.snapshot()["text"]
    assert "checkbox: Gift (checked)" in text and "late" in text
    assert client.screenshot(full_page=True, elements=True)["notes"] == []
    assert client.screenshot(selector="form")["notes"] == []
    with fails("NOT_FOUND", "text=Pay"):
        client.click("text=Pey", timeout_ms=300)


def test_a_secret_stays_out_of_every_reading_after_its_field_is_revealed(client, site):
    page = """<input id=p type=password value=hunter2><input autocomplete=one-time-code value=hunter2>
        <p contenteditable style=-webkit-text-security:disc>hunter2</p>
        <button onclick="p.type='text'">Show</button>"""
    client.navigate(site.page(page))
    client.click("button")
    content = {"kind": "job.content", "html": True, "text": True, "markdown": True}
    listing = Path(client.screenshot(elements=True)["elements"]).read_text()
    for reading in (str(client.snapshot()), str(client.run([content])), listing):
        assert "Show" in reading and "hunter2" not in reading


async def test_a_plain_bulk_row_makes_four_small_script_calls(home, site, tmp_path, monkeypatch):
    sizes, post = [], Connection.post

    def counting(connection, method, params, session_id):
        if method in ("Runtime.evaluate", "Runtime.callFunctionOn", "Page.addScriptToEvaluateOnNewDocument"):
            sizes.append(len(msgspec.json.encode(params)))
        return post(connection, method, params, session_id)

    monkeypatch.setattr(Connection, "post", counting)
    row = [
        {"kind": "navigate", "url": site.page("<title>Plain</title><p>" + "Some words. " * 100)},
        {"kind": "job.content", "screenshot": {"kind": "screenshot", "path": str(tmp_path / "row.png")}},
        {"kind": "job.leave"},
    ]
    async with capd.Runtime() as runtime:
        await runtime.run(row)  # a job sets its tab up once
        sizes.clear()
        reply = await runtime.run(row)
    assert reply["results"][1]["result"]["title"] == "Plain"
    assert len(sizes) <= 4 and 0 < sum(sizes) <= 30_000, sizes
