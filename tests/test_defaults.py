"""With no options, nothing is wrong in silence, and nothing is agreed to on the user's behalf."""

import json

import pytest

import capd
from tests.support.pictures import GREEN, colours, picture

LATE = """<body style=margin:0><button onclick=work()>Loading…</button><script>
const work = () => fetch('/green.svg?seconds=0.4').then(() => {
  document.body.innerHTML = '<div style="height:100vh;background:#0f0"></div>';
});</script>"""
FADING = """<body style=margin:0><style>@keyframes in { from { opacity: 0 } }</style>
<div style="height:100vh;background:#0f0;animation:in 600s"></div>"""
ASKING = """<button id=ask onclick="answer = confirm('Delete all 400 records?')">Delete</button>
<button id=name onclick="answer = prompt('Name?', 'offered')">Name</button>"""


def codes(result):
    return [note["code"] for note in result["notes"]]


def test_a_picture_after_a_navigation_shows_the_finished_page(client, site):
    assert client.navigate(site.page(f"{LATE}<script>work()</script>"))["notes"] == []
    assert colours(picture(client.screenshot())) == {GREEN}


def test_a_picture_after_an_action_shows_what_it_led_to(client, site):
    client.navigate(site.page(LATE.replace("Loading…", "Go")))
    client.click("button")
    assert colours(picture(client.screenshot())) == {GREEN}


def test_a_picture_shows_animations_finished_unless_it_is_told_to_leave_them(client, site):
    client.navigate(site.page(FADING), wait_until="load")
    assert GREEN not in colours(picture(client.screenshot(animations="leave")))
    assert colours(picture(client.screenshot())) == {GREEN}


def test_a_question_is_dismissed_and_the_result_says_how_to_accept(client, site):
    client.navigate(site.page(ASKING))
    result = client.click("#ask")
    assert client.eval("answer")["value"] is False
    assert result["dialogs"] == [
        {"type": "confirm", "message": "Delete all 400 records?", "answer": "dismiss"}
    ]
    assert codes(result) == ["DISMISSED"] and "`dialog`" in result["notes"][0]["text"]
    assert codes(client.navigate(site.page("<script>confirm('Of age?')</script>"))) == ["DISMISSED"]


@pytest.mark.parametrize(
    ("button", "fields", "answer"),
    [
        ("#ask", {"dialog": "accept"}, True),
        ("#ask", {"dialog": "dismiss"}, False),
        ("#name", {"dialog": "accept"}, "offered"),
        ("#name", {"prompt_text": "Ada"}, "Ada"),
    ],
)
def test_an_action_answers_its_own_dialog_and_no_later_one(client, site, button, fields, answer):
    client.navigate(site.page(ASKING))
    assert client.click(button, **fields)["notes"] == []
    assert client.eval("[answer, confirm()]")["value"] == [answer, False]


def test_an_agent_accepts_a_question_only_when_it_says_so(daemon, site):
    with capd.Tools(daemon.socket) as tools:
        tools["browser_navigate"](url=site.page(ASKING))
        assert codes(tools["browser_click"](selector="#ask")) == ["DISMISSED"]
        assert tools["browser_eval"](expression="answer")["value"] is False
        tools["browser_click"](selector="#name", dialog="accept", promptText="Ada")
        assert tools["browser_eval"](expression="answer")["value"] == "Ada"


def test_an_error_page_has_a_note_and_fails_a_strict_command(daemon, site):
    missing = site.page("Nothing here", status=404)
    assert codes(json.loads(daemon.capd("shot", missing, "--json").stdout)) == ["HTTP_ERROR"]
    done = daemon.capd("shot", missing, "--strict", "-o", "strict.png", expect=1)
    assert "HTTP 404" in done.stderr and picture(daemon.cwd / "strict.png").size == (1280, 720)
    daemon.capd("shot", site.page("Rain"), "--strict")


def test_an_error_that_quotes_a_page_cannot_command_the_terminal(daemon, site):
    url = site.page(
        """<button>Go</button><div id="a\x1b]0;owned\x07" style="position:fixed;inset:0"></div>"""
    )
    (daemon.cwd / "click.json").write_text('[{"kind": "click", "selector": "button", "timeoutMs": 1500}]')
    done = daemon.capd("shot", url, "--steps", "click.json", expect=1)
    assert "owned" in done.stderr and "\x1b" not in done.stderr


def test_a_row_that_times_out_while_its_text_is_read_has_its_own_error(client, site):
    client.navigate(site.page("Rain"))
    client.eval("void setTimeout(() => { for (const end = Date.now() + 2000; Date.now() < end; ); })")
    with pytest.raises(capd.CapdError) as caught:
        client.run([{"kind": "wait", "ms": 100}, {"kind": "job.content", "text": True, "timeoutMs": 200}])
    assert caught.value.code == "TIMEOUT"
