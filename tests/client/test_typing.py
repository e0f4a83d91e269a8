"""What an editor or a type checker knows of the clients."""

import re
import subprocess
import sys
from pathlib import Path

from capd.client.stub import stub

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


def test_a_type_checker_finds_wrong_keywords_and_keys():
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "--follow-imports=silent"]
    command.append("--cache-dir=.mypy_cache/as-a-user")
    said = subprocess.run([*command, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"<string>:(\d+): error", said))) == wrong, said
