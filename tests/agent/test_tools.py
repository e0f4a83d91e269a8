"""The tools as plain callables, on a real page."""

import base64
import gzip
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import capd
from capd.agent.output import ANSWER_BYTES, Output
from tests.support.home import eventually
from tests.support.pictures import GREEN, colours, near, picture

GREEN_PAGE = "<title>Green</title><body style='margin:0;background:#0f0'>"
OPEN = {"kind": "open", "label": "tab"}
IN_TAB = {"kind": "command", "sessionId": "{{tab.result.sessionId}}"}


@pytest.fixture
def tools(daemon, monkeypatch):
    monkeypatch.setenv("CAPD_HOME", str(daemon.path))
    with capd.Tools(chrome=True) as tools:
        yield tools


def done(answer):
    assert answer["status"] == "success", answer
    text = {key: value for key, value in answer.items() if key != "images"}
    assert len(json.dumps(text, separators=(",", ":"), ensure_ascii=False).encode()) <= ANSWER_BYTES
    return answer


def attached(answer):
    return [picture(io.BytesIO(base64.b64decode(image["data"]))) for image in answer.get("images", ())]


def test_an_agent_can_fill_in_a_form_from_its_snapshot(tools, site):
    thanks = site.page("<title>Thanks</title><a href='#again'>Again</a>")
    done(tools["browser_navigate"](url=site.page(f"<form action='{thanks}'><input name=q value=old></form>")))
    (field,) = re.findall(r"\[capd=\w+\]", done(tools["browser_snapshot"]())["text"])
    typed = done(tools["browser_type"](selector=field, text="{{a.result}}", clear=True, submit=True))
    assert (typed["url"], typed["title"]) == (f"{thanks}?q=%7B%7Ba.result%7D%7D", "Thanks")
    done(tools["browser_wait"](selector="text=Again"))
    assert done(tools["browser_click"](selector="text=Again"))["url"].endswith("#again")
    done(
        tools["browser_eval"](
            expression="onkeydown = e => key = e.key; document.body.style.height = '9000px'"
        )
    )
    done(tools["browser_press"](key="Escape"))
    assert done(tools["browser_scroll"](to=500))["y"] == 500
    assert done(tools["browser_eval"](expression="key"))["value"] == "Escape"


@pytest.mark.parametrize(
    ("name", "keywords", "words"),
    [
        ("browser_navigate", {}, "missing required field `url`"),
        ("browser_screenshot", {"full_page": True}, "did you mean `fullPage`"),
        ("browser_screenshot", {"attach": "yes"}, "attach"),
        ("browser_clik", {}, "did you mean `browser_click`"),
        ("browser_eval", {"expression": "nothing"}, "ReferenceError"),
        ("browser_events", {"cursor": "nonsense"}, "cursor"),
        ("browser_video", {"action": "stop"}, "no video"),
        ("chrome_cdp", {"operations": [{"kind": ["x"]}]}, "operation 0"),
    ],
)
def test_a_mistake_is_an_answer(tools, name, keywords, words):
    answer = tools.call(name, keywords)
    assert answer["status"] == "error" and words in answer["error"]


def test_a_screenshot_is_attached_only_on_request_and_only_if_a_model_can_take_it(tools, site):
    done(tools["browser_navigate"](url=site.page(GREEN_PAGE + "<p style='height:9000px'>")))
    shot = done(tools["browser_screenshot"]())
    assert shot["id"] and picture(shot).size == (1280, 720) and not attached(shot)
    assert [colours(image) for image in attached(tools["browser_screenshot"](attach=True))] == [{GREEN}]
    tall = done(tools["browser_screenshot"](attach=True, fullPage=True))
    assert not attached(tall) and "8,000 px" in tall["note"] and picture(tall).height > 9000


def test_a_raw_screenshots_response_attaches_and_a_frame_event_never_does(tools, site):
    done(tools["browser_navigate"](url=site.page(GREEN_PAGE)))
    capture = IN_TAB | {"method": "Page.captureScreenshot", "params": {"format": "jpeg"}}
    answer = tools["chrome_cdp"](operations=[OPEN, capture, {"kind": "eval", "expression": "nothing"}])
    assert answer["failedOperation"]["operation"] == 2 and answer["results"][1]["result"] == {
        "attached": True
    }
    assert answer["images"][0]["mimeType"] == "image/jpeg" and near(
        attached(answer)[0].getpixel((9, 9)), GREEN
    )

    cast = [
        OPEN,
        IN_TAB | {"method": "Page.startScreencast"},
        {"kind": "wait", "event": "Page.screencastFrame"},
    ]
    waited = done(tools["chrome_cdp"](operations=cast))
    replayed = done(tools["browser_events"](events=["Page.screencastFrame"]))
    for answer, frame in ((waited, waited["results"][2]["result"]), (replayed, replayed["events"][0])):
        assert not attached(answer) and "data" not in frame["params"] and colours(picture(frame)) == {GREEN}


@pytest.mark.parametrize("character", ["x", "é", "😀", '"', "\x01"])
def test_what_does_not_fit_goes_to_a_file(tools, character):
    answer = done(tools["browser_eval"](expression=f"{json.dumps(character)}.repeat(100000)"))
    assert answer["truncated"] and answer["preview"].startswith('{"value":"')
    assert json.loads(Path(answer["path"]).read_bytes())["value"] == character * 100_000


def test_a_long_snapshot_gives_its_start_and_a_text_file(tools, docs):
    done(tools["browser_navigate"](url=docs.url("library/re.html")))
    answer = done(tools["browser_snapshot"]())
    whole = Path(answer["path"]).read_text()
    assert answer["truncated"] and whole.startswith(answer["text"] + "\n") and "Writing a Tokenizer" in whole


def test_the_oldest_files_make_way(tmp_path, monkeypatch):
    monkeypatch.setattr("capd.agent.output._KEPT_BYTES", 250)
    last = [Output(tmp_path).save(b"x" * 100, ".txt") for _ in range(5)][-1]
    assert len(list(tmp_path.iterdir())) == 2 and Path(last).exists()


def logged(tools, **keywords):
    answers = [done(tools["browser_events"](**keywords))]
    while answers[-1]["more"]:
        answers.append(done(tools["browser_events"]()))
    events = [event for answer in answers for event in answer["events"]]
    return [e["params"]["args"][0] for e in events if e["method"] == "Runtime.consoleAPICalled"], answers


def test_events_are_only_ones_own_and_only_the_new(tools, client, site):
    done(tools["browser_navigate"](url=site.page("<script>console.log('first'); nothing</script>")))
    client.eval("console.log('from somebody else')")
    first, (answer,) = logged(tools)
    briefs = {event["method"]: event["params"] for event in answer["events"]}
    assert first == ["first"] and briefs["Network.responseReceived"]["status"] in (200, 204)
    assert "ReferenceError" in briefs["Runtime.exceptionThrown"]["exception"]

    done(tools["browser_eval"](expression="for (let i = 0; i < 300; i++) console.log(i, 'x'.repeat(200))"))
    assert logged(tools)[0] == list(range(300))
    assert logged(tools)[0] == []
    assert logged(tools, cursor=answer["cursor"])[0] == list(range(300))

    done(tools["browser_eval"](expression="console.log('y'.repeat(50000))"))
    (long,) = done(tools["browser_events"]())["events"]
    assert json.loads(Path(long["path"]).read_text())["params"]["args"][0]["value"] == "y" * 50_000


def test_a_failure_has_its_url_though_its_request_was_in_an_earlier_answer(tools, site):
    done(tools["browser_navigate"](url=site.page("<script>abort = new AbortController()</script>")))
    done(tools["browser_eval"](expression="void fetch('/never', {signal: abort.signal}).catch(() => {})"))

    def is_told(method):
        events = done(tools["browser_events"]())["events"]
        return any(e["method"] == method and e["params"].get("url") == site.url("never") for e in events)

    eventually(lambda: is_told("Network.requestWillBeSent"))
    done(tools["browser_eval"](expression="abort.abort()"))
    eventually(lambda: is_told("Network.loadingFailed"))


def test_an_agent_is_told_of_gaps(home):
    home.configure(spoolQuotaMiB=1)
    home.serve()
    with capd.Tools() as tools:
        done(tools["browser_eval"](expression="for (let i = 0; i < 500; i++) console.log('x'.repeat(4000))"))
        answer = done(tools["browser_events"]())
        assert answer["lost"] and answer["gaps"][0]["reason"] == "evicted"
        assert answer["events"][0]["seq"] == answer["gaps"][-1]["to"] + 1
        assert not done(tools["browser_events"]())["lost"]


def test_it_records_a_video_and_a_trace(tools, site, tmp_path):
    done(tools["browser_trace"](action="start"))
    done(tools["browser_navigate"](url=site.page(GREEN_PAGE + "<script>performance.mark('here')</script>")))
    trace = Path(done(tools["browser_trace"](action="stop"))["path"])
    assert b'"here"' in (gzip.decompress(trace.read_bytes()) if trace.suffix == ".gz" else trace.read_bytes())
    done(tools["browser_video"](action="start"))
    video = done(tools["browser_video"](action="stop"))["path"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, "-frames:v", "1", tmp_path / "1.png"], check=True)
    assert near(picture(tmp_path / "1.png").getpixel((600, 300)), GREEN, 16)


def test_a_lost_tab_is_never_replaced_by_a_blank_one_and_its_successor_is_cleaned_up_too(home, site):
    home.serve()
    with home.client() as client:
        tools = capd.Tools()
        assert done(tools["browser_events"]())["events"] == [] and not client.status()["chrome"]["running"]
        done(tools["browser_navigate"](url=site.page(GREEN_PAGE)))
        client.close_browser()
        assert tools["browser_screenshot"]()["code"] == "TARGET_GONE"
        assert done(tools["browser_navigate"](url=site.page(GREEN_PAGE)))["title"] == "Green"
        tools._session._calls.close()  # as when the program dies
        eventually(lambda: client.status()["sessions"] == [])


def test_the_profiles_logins_are_shared_only_on_request(tools, daemon, site):
    url = site.page("")
    with daemon.client() as user, capd.Tools(logins=True) as trusted:
        user.navigate(url)
        user.eval("document.cookie = 'login=1; path=' + location.pathname")
        for each, cookie in ((tools, ""), (trusted, "login=1")):
            done(each["browser_navigate"](url=url))
            assert done(each["browser_eval"](expression="document.cookie"))["value"] == cookie
        user.session_close()


def test_the_documented_program_runs(daemon):
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text()
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    ran = subprocess.run([sys.executable, "-c", example], env=daemon.env, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("[capd=e1] button: Hello\n", "")
    assert set(re.findall(r"^\| `((?:browser|chrome)_\w+)", page, re.MULTILINE)) == set(
        capd.Tools(daemon.socket, chrome=True)
    )
