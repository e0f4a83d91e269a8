"""The pytest plugin, in a suite of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from capd.diffs.assertion import PictureAssertion
from tests.diffs.datasets import contents, png

TAB = """
import os

def test_price(capd_client, assert_picture):
    capd_client.navigate("data:text/html,<p id=price>" + os.environ["PRICE"])
    assert_picture("price", selector="#price")
"""
BYTES = """
from pathlib import Path
import pytest

@pytest.mark.parametrize("name", ["a", "A", "b/c"])
def test_bytes(assert_picture, name):
    assert_picture(Path("one.png").read_bytes())
    assert_picture(Path("two.png" if name == "a" else "one.png"))
"""


def run(folder, *arguments, env=os.environ, expect):
    plugins = ["--disable-plugin-autoload", "-p", "capd.pytest_plugin", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "pytest", "-q", *plugins, *arguments]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout


def test_a_changed_tab_fails_by_name_and_leaves_a_report_and_a_rewind(daemon, tmp_path):
    (tmp_path / "test_shop.py").write_text(TAB)
    run(tmp_path, "--capd-approve", env=daemon.env | {"PRICE": "30 days"}, expect=0)
    assert not (tmp_path / "capd-results").exists()
    output = run(tmp_path, env=daemon.env | {"PRICE": "60 days"}, expect=1)
    assert '#price changed its text from "30 days" to "60 days"' in output
    for start in ("  Report: ", "capd saved a rewind: "):
        assert "60 days" in Path(output.partition(start)[2].splitlines()[0]).read_text()


@pytest.mark.parametrize("code", ["HTTP_ERROR", "WALL", "UNSETTLED"])
def test_a_page_that_cannot_be_judged_is_approved_only_if_that_is_allowed(client, site, tmp_path, code):
    site.routes["/HTTP_ERROR"] = lambda request: request.reply("Not found", status=404)
    site.routes["/WALL"] = lambda request: request.reply(
        "Just a moment", headers={"cf-mitigated": "challenge"}
    )
    site.routes["/UNSETTLED"] = lambda request: request.reply("Wait<script>fetch('/late')</script>")
    client.open(viewport="320x240", routes=[{"url": "/late", "delayMs": 60_000}])
    client.navigate(site.url(code), timeout_ms=2_000 if code == "UNSETTLED" else None)
    baseline = tmp_path / "baseline"
    approve = PictureAssertion(
        baseline=baseline, test="a", output=tmp_path, client=lambda: client, approves=True
    )
    with pytest.raises(AssertionError, match=f"cannot be judged.*\n  {code}"):
        approve()
    assert not list(baseline.glob("*.png"))
    approve(allow=code)
    assert len(list(baseline.glob("*.png"))) == 1


def test_a_missing_baseline_fails_until_it_is_approved_also_under_xdist(tmp_path):
    (tmp_path / "test_bytes.py").write_text(BYTES)
    for name in ("one", "two"):
        (tmp_path / f"{name}.png").write_bytes(png(name))
    assert "has no approved picture yet" in run(tmp_path, expect=1)
    assert not (tmp_path / "__pictures__").exists()
    run(tmp_path, "--capd-approve", "-p", "xdist", "-n", "2", expect=0)
    approved = contents(tmp_path / "__pictures__/test_bytes")
    assert sum(name.endswith(".png") for name in approved) == 6
    (tmp_path / "two.png").write_bytes(png("too"))
    output = run(tmp_path, expect=1)
    assert ("test_bytes[a] (2) has changed" in output, "1 failed, 2 passed" in output) == (True, True)
    assert contents(tmp_path / "__pictures__/test_bytes") == approved


def test_other_suites_import_nothing_for_it():
    code = "import sys, pytest; had = {*sys.modules}; import capd.pytest_plugin; print(*{*sys.modules} - had)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert sorted(imported) == ["capd", "capd.pytest_plugin"]
