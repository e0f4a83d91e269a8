"""The capture commands settle by default, and pass on every note."""

import json

from tests.support.pictures import GREEN, picture


def test_shot_settles_unless_it_is_told_to_wait_for_load(daemon, site):
    done = daemon.capd("shot", site.url("late-render.html"), "--json")
    result = json.loads(done.stdout)
    assert (picture(result).getpixel((400, 300)), result["notes"], done.stderr) == (GREEN, [], "")
    done = daemon.capd("shot", site.page("<progress></progress>"), "--wait-until", "load", "--json")
    assert json.loads(done.stdout)["notes"] == []


def test_shot_settles_again_after_the_steps(daemon, site):
    js = "void fetch('/green.svg?seconds=0.5').then(() => document.body.bgColor = '#00ff00')"
    done = daemon.capd("shot", site.page("Rain"), "--js", js, "--json")
    assert picture(json.loads(done.stdout)).getpixel((400, 300)) == GREEN


def test_notes_are_printed_once_and_name_flags(daemon, site):
    first = site.page("", status=302, headers={"Location": site.page("<progress></progress>")})
    done = daemon.capd("shot", first, "--timeout", "4", "--json")
    result = json.loads(done.stdout)
    assert result["partial"]
    assert [note["code"] for note in result["notes"]] == ["UNSETTLED", "REDIRECTED"]
    assert done.stderr.splitlines() == [f"Warning: {n['code']}: {n['text']}" for n in result["notes"]]
    assert "raise --timeout" in done.stderr


def test_a_page_that_the_steps_bring_to_rest_has_no_note(daemon, site):
    url, js = site.page("Rain <progress></progress>"), "document.querySelector('progress').remove()"
    assert daemon.capd("shot", url, "--timeout", "4", "--js", js).stderr == ""


def test_a_trace_holds_the_whole_load(daemon, site):
    daemon.capd("trace", site.url("late-render.html"), "-o", "late.json")
    events = json.loads((daemon.cwd / "late.json").read_text())["traceEvents"]
    [late] = [event for event in events if event["name"] == "TimerFire" and event.get("dur", 0) > 390_000]
    assert any(event["name"] == "Paint" and event["ts"] > late["ts"] for event in events)
