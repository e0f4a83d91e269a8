"""Pairing pages, verdicts, causes and warnings, and the command."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import capd
from capd.cli import capd as command
from tests.diffs.datasets import dataset, verdicts
from tests.support.errors import fails

FORMATS = Path(__file__).parents[1] / "formats"
FAILED = {"status": "error", "code": "TIMEOUT", "error": "too slow"}


@pytest.fixture
def compared(tmp_path):
    def compare(before, after, **record):
        return capd.diff(
            dataset(tmp_path / "a", before), dataset(tmp_path / "b", after, "http://b:1", **record)
        )

    return compare


def noted(code, text="", **fields):
    return {"text": text, "notes": [{"code": code, "text": "why", **fields}]}


def test_rows_pair_by_output_then_label_then_path(compared):
    before = {
        "/?a": "1",
        "/x": {"output": "home"},
        "/y": {"meta": {"label": "Cart"}},
        "/gone": "",
        "/#1": "",
        "/#2": "2",
    }
    after = {
        "/#2": "2",
        "/new": "",
        "/z": {"meta": {"label": "Cart"}},
        "/w": {"output": "home"},
        "/?a": "2",
        "/#1": "",
    }
    assert verdicts(compared(before, after)) == {
        **dict.fromkeys(["/#1", "/#2", "Cart", "home.png"], "same"),
        "/?a": "changed",
        "/new": "added",
        "/gone": "removed",
    }


def test_several_hosts_are_in_the_keys_but_no_port(compared):
    before, after = ({f"http://a.test:{port}/": "", f"http://b.test:{port}/": port} for port in "12")
    assert verdicts(compared(before, after)) == {"a.test/": "same", "b.test/": "changed"}


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (noted("UNSETTLED"), "UNSETTLED: why"),
        (noted("WALL"), "WALL: why"),
        ({"httpStatus": 500}, "status 500"),
        ({"partial": True, "notes": None}, "UNSETTLED"),
        (noted("MOVING", boxes=[[0, 0, 200, 90]]), "most of the picture"),
        (FAILED, "TIMEOUT: too slow"),
    ],
)
def test_a_doubtful_page_is_never_the_same(compared, page, reason):
    result = compared({"/both": page, "/old": page, "/new": ""}, {"/both": page, "/old": "", "/new": page})
    assert [(each["verdict"], reason in each["reason"]) for each in result["pages"]] == [
        ("unjudged", True)
    ] * 3
    assert not result["passed"]


def test_a_failed_row_keeps_the_key_of_its_output(compared):
    assert verdicts(compared({"/": {"output": "home"}}, {"/": FAILED})) == {"home.png": "unjudged"}


def test_only_what_moves_is_left_out_and_that_is_said(compared):
    clock, elsewhere = (noted("MOVING", "12:01", boxes=[box]) for box in ([15, 15, 60, 25], [100, 60, 9, 9]))
    result = compared({"/clock": "12:00", "/other": "12:00"}, {"/clock": clock, "/other": elsewhere})
    assert verdicts(result) == {"/clock": "same", "/other": "changed"}
    assert result["pages"][0]["ignored"] == [[15, 15, 60, 25]]
    assert "(MOVING) were left out, on 2 pages" in result["warnings"][0]


def test_causes_are_gathered_across_pages(compared):
    result = compared(dict.fromkeys(["/1", "/2", "/3"], "Blog"), {"/1": "Log", "/2": "News", "/3": "News"})
    assert result["causes"] == [
        {"text": 'header > a changed its text from "Blog" to "News"', "pages": 2},
        {"text": 'header > a changed its text from "Blog" to "Log"', "pages": 1},
    ]


def test_another_browser_font_or_option_is_said(tmp_path):
    before = dataset(tmp_path / "a", {"/": ""}, browsers=["Chrome/1"], fonts="a", options={"robots": True})
    after = dataset(tmp_path / "b", {"/": ""}, browsers=["Chrome/2"], fonts="b", options={"dark": True})
    browser, fonts, option = capd.diff(before, after)["warnings"]
    assert ("was Chrome/1, and is Chrome/2" in browser, "fonts differ" in fonts) == (True, True)
    assert option == "the option dark differs: it was not set, and is true"
    assert capd.diff(before, before)["warnings"] == []


def test_an_unfinished_dataset_does_not_pass(compared):
    result = compared({"/": ""}, {"/": ""}, input={"rows": 2})
    assert (result["passed"], "has 1 of its 2 pages" in result["warnings"][0]) == (False, True)


def test_a_damaged_file_costs_its_own_page(tmp_path):
    before, after = (
        dataset(tmp_path / name, {"/1": name, "/2": name, "/3": name, "/4": ""}) for name in "ab"
    )
    (after / "screenshot/000/000/000000000.png").write_bytes(b"\x89PNG")
    (after / "screenshot/000/000/000000001.png").unlink()
    (after / "screenshot/000/000/000000002.elements.json").write_text("{")
    pages = capd.diff(before, after, tmp_path / "report")["pages"]
    assert [f"00000000{n}." in (page["reason"] or "") for n, page in enumerate(pages)] == [True] * 3 + [False]


def test_what_is_no_dataset_is_refused(tmp_path):
    good = dataset(tmp_path / "good", {"/": ""})
    for other, message in {
        tmp_path: "is no dataset",
        tmp_path / "none": "does not exist",
        good / "job.json": "is a file",
        dataset(tmp_path / "text", {"/": ""}, options={"capture": ["text"]}): "has no screenshots",
        dataset(tmp_path / "escape", {"/": {"output": "../x"}}): "a file outside it",
    }.items():
        with fails("BAD_REQUEST", message):
            capd.diff(good, other)


def test_a_dataset_of_an_earlier_release_compares(tmp_path):
    old = FORMATS / "dataset-v1-all-kinds/dataset"
    assert capd.approve(old, tmp_path)["passed"]
    assert capd.diff(tmp_path, old)["passed"]


def test_elements_without_selectors_still_explain(tmp_path):
    before, after = (dataset(tmp_path / name, {"/": name}) for name in "ab")
    listing = json.loads((file := before / "screenshot/000/000/000000000.elements.json").read_text())
    del listing["elements"][0]["selector"], listing["elements"][0]["style"]
    file.write_text(json.dumps(listing))
    [change] = capd.diff(before, after)["pages"][0]["changes"]
    assert (change["kind"], change["before"], change["after"]) == ("text", "a", "b")


def test_the_command_keeps_a_pages_text_as_text(tmp_path):
    before = dataset(tmp_path / "a", {"/": "Old"})
    after = dataset(tmp_path / "b", {"/": "\x1b[2J `<b>` | @all\n# x"})

    def run(*arguments):
        result = CliRunner().invoke(command, ["diff", *map(str, arguments)], color=True)
        return result.exit_code, result.stdout

    assert run(before, before) == (0, "1 page: 1 same\n")
    status, text = run(before, after)
    assert (status, "\x1b" in text, "changed: /\n" in text) == (1, False, True)
    assert (
        r"""| `` header > a changed its text from "Old" to "\x1b[2J `<b>` \| @all\n# x" `` | 1 |"""
        in run(before, after, "--markdown")[1]
    )
    assert json.loads(run(before, after, "--json")[1]) == capd.diff(before, after)
    assert run(before, tmp_path)[0] == 2
