"""`capd browse`: the tools as commands."""

import json
import shutil
from pathlib import Path

import pytest

import capd
from capd.agent.lasting import memory_file
from capd.cli.browse import browse
from capd.settings.places import find_places

SAMPLE = Path(__file__).parents[1] / "formats/browse-session-v1/memory.json"


def test_every_tool_is_a_command_that_the_skill_teaches(home):
    tools = {name.removeprefix("browser_") for name in capd.Tools()}
    assert set(browse.commands) == tools | {"skill", "close"}
    skill = home.capd("browse", "skill").stdout
    assert skill.startswith("---\nname: ") and all(f"- `{name}" in skill for name in tools)


@pytest.mark.slow
def test_commands_share_a_session_that_lasts(daemon, site):
    def run(*words, **options):
        return daemon.capd("browse", "--session", "shell", *words, **options)

    assert "`capd browse navigate`" in run("snapshot", expect=1).stderr
    url = site.page("""<title>Form</title><input id=a><input id=b type=checkbox checked><pre>\x1b[2J</pre>
        <select multiple><option>1<option>2</select><script>console.error("first")</script>""")
    assert json.loads(run("navigate", url).stdout)["title"] == "Form"
    run("fill", "--fields", '{"#a": "007", "#b": false}')
    run("select", "select", "1", "2")
    assert daemon.capd("browse", "snapshot", "--session", "shell").stdout.splitlines()[1:] == [
        "title: Form",
        "[capd=e1] textbox (value: 007)",
        "[capd=e2] checkbox",
        r"\x1b[2J",
        "[capd=e3] select (value: 1 | 2; options: 1 | 2)",
    ]
    assert ["first" in run("events").stdout for _ in range(2)] == [True, False]
    assert json.loads(run("check", "#a", "--json", expect=2).stdout)["code"] == "BAD_REQUEST"
    run("eval", "a.onchange = () => a.value = 'kept'; 0")
    assert "(value: 'kept')" in run("fill", "#a", "new", expect=1).stderr
    assert "other flags" in run("snapshot", "--public-only", expect=2).stderr
    assert json.loads(run("close").stdout)["closed"]


def test_a_stored_session_keeps_its_limits(home):
    file = memory_file(find_places(), "browse")
    file.parent.mkdir(parents=True)
    shutil.copy(SAMPLE, file)
    assert "only web pages" in home.capd("browse", "navigate", __file__, expect=1).stderr
