"""What an editor or a type checker knows of the clients."""

import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from capd.client.stub import stub
from capd.wire import results

ROOT = Path(__file__).parents[2]

PROGRAM = """
import capd

def blocking(client: capd.Client) -> int:
    client.open(viewport={"width": 800, "height": 600}, hide=[".ad"])
    client.open(viewport={"width": 800})  # wrong
    client.screenshot(fullpage=True)  # wrong
    client.navigate("example.com", wait_until="soon")  # wrong
    client.navigate("example.com")["http_status"]  # wrong
    with client.har(timeout_ms=5) as har:
        client.trace_start(buffer_mib=64)
    return client.screenshot("a.png", full_page=True)["width"] + har["entries"]

async def with_trio(client: capd.AsyncClient) -> str:
    async with client.screencast(max_fps=5) as cast:
        await client.pdf(paper="a9")  # wrong
    (await client.status())["chrome"]["pdi"]  # wrong
    return (await client.navigate("example.com"))["title"] + cast["manifest"]
"""


def test_the_stub_is_up_to_date():
    assert (ROOT / "capd/client/typed.pyi").read_text() == stub(), "run `make docs`"


@pytest.mark.slow
def test_a_type_checker_finds_wrong_keywords_and_keys():
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "--follow-imports=silent"]
    command.append("--cache-dir=.mypy_cache/as-a-user")
    said = subprocess.run([*command, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"<string>:(\d+): error", said))) == wrong, said


PAGE = """<title>Shop</title><body style="height:2000px"><input id=name><input type=checkbox><input type=file>
<input type=range><select><option>A<option>B</select><button onclick="alert('Hi')">Ask</button>
<a href="/solid.html" target=_blank>Open</a> <a href="data:,hello" download=a.txt>Save</a>"""


@pytest.mark.slow
def test_results_are_as_they_are_declared(client, site, tmp_path):
    """A TypedDict drops the keys that it lacks, and refuses a wrong type or a missing key."""
    unchecked = {name for name in vars(results) if name.endswith("Result")} - {"DashboardResult"}

    def check(method, *arguments, **fields):
        result, name = (
            getattr(client, method)(*arguments, **fields),
            f"{method.title()}Result".replace("_", ""),
        )
        assert msgspec.convert(result, getattr(results, name)) == result, name
        unchecked.discard(name)
        return result

    cursor = client.run([])["cursor"]
    check("open", rewind=5, viewport={"width": 400, "height": 300})
    client.navigate(site.url("solid.html"))
    for recording in ("har", "trace", "screencast"):
        check(f"{recording}_start")
    check("video_start", subtitles=True)
    check("navigate", site.page(PAGE), wait_until="settled")
    for recording in ("har", "trace", "screencast", "video"):
        check(f"{recording}_stop")
    for call in (
        ("eval", "1"),
        ("snapshot",),
        ("hover", "button"),
        ("drag", "[type=range]", "#name"),
        ("fill", "#name", "Ann"),
        ("type", "#name", "e"),
        ("press", "Tab"),
        ("select", "select", "B"),
        ("check", "[type=checkbox]"),
        ("upload", "[type=file]", __file__),
        ("click", "text=Ask"),
        ("click", "text=Save"),
        ("pdf",),
        ("auth_save", tmp_path / "auth.json"),
        ("rewind_save",),
        ("status",),
    ):
        check(*call)
    check("screenshot", max_height=500, full_page=True, elements=True)
    check("tab_select", check("click", "text=Open", wait_until="settled")["opened"][0]["tab"])
    check("tabs")
    check("tab_close")
    check("scroll", "bottom")
    check("request", check("requests", cursor, session=client.session)["requests"][0]["requestId"])
    check("replay", cursor, session=client.session)
    check("har_export", replay_from=cursor, session=client.session)
    for method in ("reload", "back", "session_close"):
        check(method)
    assert unchecked == set()
