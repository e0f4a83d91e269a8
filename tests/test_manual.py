"""The manual is true: its examples run, its links lead somewhere, and every command shows an example."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from capd.cli import capd

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text())]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
HOME_PAGE = (
    "<!doctype html><title>Shop</title><h1>Shop</h1><a href=/>Home</a><div style='height:1500px'></div>"
)


def run_examples(page, home, site):
    site.routes["/"] = lambda request: request.reply(HOME_PAGE)
    env = home.env | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env["HF_HOME"] = str(home.cwd / "huggingface")
    for language, code in EXAMPLE.findall(page.read_text()):
        command = [*RUNNERS[language], code.replace("127.0.0.1:8000", f"127.0.0.1:{site.port}")]
        done = subprocess.run(
            command, env=env, cwd=home.cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
@pytest.mark.timeout(240)
@pytest.mark.every_case
def test_the_examples_run(page, home, site):
    run_examples(page, home, site)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("name", capd.list_commands(None))
def test_every_command_shows_an_example(name):
    assert re.search(
        rf"Example:\n.*capd {name}", CliRunner().invoke(capd, [name, "--help"]).output, re.DOTALL
    )


def test_the_shell_completes_commands_and_options(home):
    def completions(*words):
        asking = {
            "_CAPD_COMPLETE": "bash_complete",
            "COMP_WORDS": " ".join(words),
            "COMP_CWORD": str(len(words) - 1),
        }
        return home.capd(env=home.env | asking).stdout.split()

    assert completions("capd", "sho") == ["plain,shot"]
    assert completions("capd", "shot", "--full") == ["plain,--full-page"]
