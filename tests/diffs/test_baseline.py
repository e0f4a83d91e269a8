"""`capd approve`, and the baseline as a stored format."""

import json
import shutil
from pathlib import Path

import capd
from tests.diffs.datasets import contents, dataset, verdicts
from tests.support.errors import fails

SAMPLE = Path(__file__).parents[1] / "formats/baseline-v1"
PAGES = {"/": "Home", "/a": "A", "/A": "Capital"}


def test_a_baseline_depends_on_no_port_or_order(tmp_path):
    capd.approve(dataset(tmp_path / "a", PAGES), tmp_path / "one")
    capd.approve(
        dataset(tmp_path / "b", dict(reversed(PAGES.items())), "http://localhost:9"), tmp_path / "two"
    )
    one, two = (
        {name: data for name, (data, _) in contents(tmp_path / each).items()} for each in ("one", "two")
    )
    assert one == two
    assert len({name.lower() for name in one}) == 1 + 3 * len(PAGES)
    assert not any(b"4711" in data for name, data in one.items() if name.endswith(".json"))
    assert capd.diff(tmp_path / "one", tmp_path / "b")["passed"]


def test_approving_touches_only_the_pages_that_differ(tmp_path):
    capd.approve(dataset(tmp_path / "a", PAGES), baseline := tmp_path / "baseline")
    new = dataset(tmp_path / "b", {"/": "Home", "/a": "Changed", "/new": "New"}, browsers=["Chrome/2"])
    before = contents(baseline)
    assert verdicts(capd.approve(new, baseline, "/a", "/")) == {"/a": "changed", "/": "same"}
    touched = {name.partition(".")[0] for name, _ in before.items() ^ contents(baseline).items()}
    assert len(touched) == 1
    assert verdicts(capd.approve(new, baseline)) == {
        "/": "same",
        "/a": "same",
        "/new": "added",
        "/A": "removed",
    }
    assert (capd.diff(baseline, new)["passed"], len(contents(baseline))) == (True, len(before))


def test_what_cannot_be_judged_is_not_approved(tmp_path):
    capd.approve(dataset(tmp_path / "a", PAGES), baseline := tmp_path / "baseline")
    before = contents(baseline)
    wall, failed = {"notes": [{"code": "WALL", "text": "a login"}]}, {"status": "error", "code": "TIMEOUT"}
    new = dataset(tmp_path / "b", {"/": "Damaged", "/a": wall, "/A": failed})
    (file := new / "screenshot/000/000/000000000.png").write_bytes(file.read_bytes()[:-100])
    result = capd.approve(new, baseline)
    assert (result["passed"], {*verdicts(result).values()}) == (False, {"unjudged"})
    with fails("BAD_REQUEST", "has 1 of its 3 pages"):
        capd.approve(dataset(tmp_path / "half", {"/": ""}, input={"rows": 3}), baseline)
    with fails("BAD_REQUEST", "no page has the key '/aa'; did you mean '/a'"):
        capd.approve(tmp_path / "a", baseline, "/", "/aa")
    assert contents(baseline) == before


def test_approving_mends_a_damaged_baseline(tmp_path):
    capd.approve(new := dataset(tmp_path / "a", PAGES), baseline := tmp_path / "baseline")
    first, second, _ = baseline.glob("*.png")
    first.unlink()
    second.write_bytes(b"")
    assert sorted(verdicts(capd.diff(baseline, new)).values()) == ["same", "unjudged", "unjudged"]
    assert capd.approve(new, baseline)["passed"] and capd.diff(baseline, new)["passed"]


def test_another_folder_is_not_made_a_baseline(tmp_path):
    new = dataset(tmp_path / "a", PAGES)
    with fails("BAD_REQUEST", "is not empty, and is no baseline"):
        capd.approve(new, new)


def test_the_stored_sample_opens_and_a_newer_one_is_refused(tmp_path):
    new = dataset(tmp_path / "new", {"/pricing": "60 days"}, browsers=["Chrome/2"])
    result = capd.diff(SAMPLE, new)
    [change] = result["pages"][0]["changes"]
    assert (change["selector"], change["before"], change["after"]) == ("header > a", "30 days", "60 days")
    assert (result["pages"][0]["ignored"], "was Chrome/1" in result["warnings"][0]) == (
        [[150, 70, 20, 10]],
        True,
    )
    newer = shutil.copytree(SAMPLE, tmp_path / "newer")
    (newer / "baseline.json").write_text(json.dumps({"format": "capd-baseline", "version": 2}))
    with fails("BAD_REQUEST", "upgrade capd"):
        capd.diff(newer, new)
