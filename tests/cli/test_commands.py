"""The basic commands, as a person at a prompt uses them."""

import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from capd.cli import capd
from tests.support.pictures import BLUE, GREEN, colours, picture

CARD = """<!doctype html><link rel=stylesheet href="card.css"><h1>Cookies</h1>
<script>setTimeout(() => document.body.className = "ready", 200)</script>"""


def test_a_card_from_a_local_file(daemon):
    (daemon.cwd / "my card.html").write_text(CARD)
    (daemon.cwd / "card.css").write_text(".ready { background: var(--colour) }")
    js = "Promise.resolve(window).then(loop => (document.body.style.setProperty('--colour', '#0f0'), loop))"
    options = ["--viewport", "1200X630", "--scale", "2", "--hide", "h1", "--wait-for", ".ready", "--js", js]
    done = daemon.capd("shot", "my card.html", "-o", "og.png", *options)
    assert (done.stdout, done.stderr) == (f"{daemon.cwd / 'og.png'}\n", "")
    image = picture(daemon.cwd / "og.png")
    assert (image.size, colours(image)) == ((2400, 1260), {GREEN})


def test_a_login_is_saved_and_used(daemon, site):
    site.routes["/account"] = lambda request: request.reply(
        "<body bgcolor=#00ff00>" if request.headers["Cookie"] == "user=ada" else "<body bgcolor=red>"
    )
    login = site.page(
        """<form action=/account onsubmit="document.cookie = 'user=' + user.value"><input id=user></form>"""
    )
    steps = [{"kind": "type", "selector": "#user", "text": "ada"}, {"kind": "press", "key": "Enter"}]
    (daemon.cwd / "login.json").write_text(json.dumps(steps, indent=2), encoding="utf-8-sig", newline="\r\n")
    daemon.capd("auth", login, "--steps", "login.json", "-o", "auth.json")
    shot = daemon.capd(
        "shot", site.url("account"), "--auth", "auth.json", "--header", "X-Team: a:b", "--json"
    )
    assert colours(picture(json.loads(shot.stdout))) == {GREEN}
    assert [headers["X-Team"] for path, headers in site.requests if path == "/account"][-1] == "a:b"


def test_a_live_session_is_captured_as_it_is(daemon, client):
    client.open(viewport={"width": 300, "height": 200})
    client.eval("document.body.style.background = '#00f'")
    image = picture(json.loads(daemon.capd("shot", "--session", client.session, "--json").stdout))
    assert (image.size, colours(image)) == ((300, 200), {BLUE})
    assert client.eval("innerWidth") == {"value": 300}


def test_a_device_and_a_pdf(daemon, site):
    shot = json.loads(daemon.capd("shot", site.url("solid.html"), "--device", "iphone se", "--json").stdout)
    assert (shot["width"], shot["height"]) == (750, 1334)
    daemon.capd("shot", site.page("On paper"), "-o", "page.pdf")
    assert "On paper" in subprocess.check_output(["pdftotext", daemon.cwd / "page.pdf", "-"], text=True)


def test_an_error_page_is_captured_with_a_warning_but_a_failure_is_not(daemon, site):
    assert "HTTP 404" in daemon.capd("shot", site.url("missing"), "-o", "missing.png").stderr
    assert (
        "NAVIGATION_FAILED"
        in daemon.capd("shot", site.url("status?code=204"), "-o", "none.png", expect=1).stderr
    )
    assert not (daemon.cwd / "none.png").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("shot", "give a URL"),
        ("shot crad.html", "no such file"),
        ("shot localhost --viewport big", "WIDTHxHEIGHT"),
        ("shot localhost --viewport 99999x5", "viewport"),
        ("shot localhost --device Nokia", "iPhone"),
        ("shot localhost -o a.gif", ".png"),
        ("shot localhost -o new/", "name of a file"),
        ("shot localhost --header oops", "Name: value"),
        ("shot localhost --full-page --selector p", "not both"),
        ("shot localhost --auth absent.json", "absent.json"),
        ("shot localhost --steps broken.json", "broken.json"),
        ("shot localhost --steps mistyped.json", "did you mean `click`"),
        ("shot --session nobody", "live --session"),
        ("record localhost --seconds 0", "--seconds"),
        ("run broken.json", "not JSON"),
        ("run mistyped.json", "did you mean `click`"),
        ("shto", "No such command"),
    ],
)
def test_a_wrong_call_exits_2_and_names_its_cause(daemon, arguments, cause):
    (daemon.cwd / "broken.json").write_text("[{")
    (daemon.cwd / "mistyped.json").write_text('[{"kind": "clik"}]')
    assert cause in daemon.capd(*arguments.split(), expect=2).stderr


def test_run_prints_the_reply_and_exits_by_it(daemon, client):
    request = {"id": 5, "session": client.session, "operations": [{"kind": "screenshot", "path": "run.png"}]}
    reply = json.loads(daemon.capd("run", "-", input=json.dumps(request)).stdout)
    assert (reply["id"], reply["results"][0]["result"]["path"]) == (5, str(daemon.cwd / "run.png"))
    failed = daemon.capd(
        "run", "-", "--session", client.session, input='[{"kind": "eval", "expression": "x"}]', expect=1
    )
    assert json.loads(failed.stdout)["code"] == "JS_ERROR"


def test_status_and_stop_start_nothing(home):
    assert "no daemon" in home.capd("status", expect=1).stderr
    assert "no daemon" in home.capd("stop").stderr
    assert not home.processes()


def test_a_shot_imports_nothing_that_it_does_not_use(daemon, site):
    command = [sys.executable, "-X", "importtime", "-m", "capd", "shot", site.url("solid.html")]
    log = subprocess.run(command, env=daemon.env, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "capd.client.blocking" in imported
    assert not imported & {
        "trio",
        "rich",
        "PIL",
        "psutil",
        "jinja2",
        "subprocess",
        "capd.daemon",
        "capd.jobs",
    }


def test_the_help_groups_the_commands_and_cuts_no_summary_off():
    text = CliRunner().invoke(capd, ["--help"]).output
    assert "\nCapture a page:\n  shot " in text and "Commands:" not in text
    summaries = re.split(r"\n  (?=\w)|\n\n.*:", text.partition("Capture a page:")[2])
    summaries = {summary.split()[0]: summary.strip() for summary in summaries if summary.strip()}
    assert list(summaries) == capd.list_commands(None)
    assert all(summary.endswith(".") and not summary.endswith("...") for summary in summaries.values())
