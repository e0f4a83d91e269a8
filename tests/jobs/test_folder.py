"""The job's folder and its journal."""

import hashlib
import re

import msgspec
import pytest

from capd import CapdError
from capd.client.page_options import PageOptions
from capd.jobs.bulk.upgrade import upgrade_record
from capd.jobs.folder import JobFolder
from capd.jobs.journal import Journal


def test_a_journal_cut_at_any_byte_keeps_its_whole_lines(tmp_path):
    path = tmp_path / "journal.jsonl"
    content = b'{"n":0}\n{"n":1}\n{"n":2}\n'
    for cut in range(len(content) + 1):
        path.write_bytes(content[:cut])
        with Journal(path) as journal:
            journal.append({"n": 9})
            assert [line["n"] for line in journal.read(dict)] == [*range(cut // 8), 9]


def test_a_long_torn_line_is_cut_too(tmp_path):
    path = tmp_path / "journal.jsonl"
    path.write_bytes(b"1\n" + b"x" * 200_000)
    with Journal(path):
        assert path.read_bytes() == b"1\n"


def test_a_second_job_is_refused_until_the_first_ends(tmp_path):
    first, second = (JobFolder(tmp_path, "test", 1) for _ in range(2))
    with first.lock(), pytest.raises(CapdError, match="another job") as refusal, second.lock():
        pass
    assert refusal.value.code == "BUSY"
    with second.lock():
        pass


@pytest.mark.parametrize(
    ("kind", "options", "input", "reason"),
    [
        (("test", 2), {"size": (1, 3)}, {"rows": 1}, r"options .*size was \[1,2\], and is now \[1,3\]"),
        (("test", 2), {"size": (1, 2)}, {"rows": 5}, r"input .*rows was 1, and is now 5"),
        (("test", 1), {"size": (1, 2)}, {"rows": 1}, "version 2 .* upgrade capd"),
        (("other", 2), {"size": (1, 2)}, {"rows": 1}, "holds a test"),
    ],
)
def test_another_job_is_refused_with_the_reason(tmp_path, kind, options, input, reason):
    for _ in range(2):
        JobFolder(tmp_path, "test", 2).begin({"size": (1, 2)}, {"rows": 1})
    with pytest.raises(CapdError, match=reason):
        JobFolder(tmp_path, *kind).begin(options, input)


def test_a_new_job_replaces_no_file_of_the_users(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(CapdError, match=r"holds index\.html"):
        JobFolder(tmp_path, "test", 1).begin({}, {}, writes=["index.html"])


def test_the_record_lists_browsers_and_holds_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("CAPD_HOME", str(tmp_path / "home"))
    headers, steps = {"Cookie": "secret", "X-Key": "secret"}, ({"kind": "type", "text": "secret"},)
    folder = JobFolder(tmp_path, "test", 1)
    folder.begin(PageOptions(headers=headers, steps=steps, auth="/secret").recorded(), {})
    for version in ("155", "156", "156"):
        folder.note_browser(version)
    assert folder.record().browsers == ["155", "156"]
    assert "secret" not in (tmp_path / "job.json").read_text()


def test_a_short_secret_cannot_be_guessed_from_the_record_and_a_change_still_shows(tmp_path, monkeypatch):
    def record(user, js="login('1234')", tenant="1234", key="1234"):
        monkeypatch.setenv("CAPD_HOME", str(tmp_path / user))
        return PageOptions(js=js, headers={"X-Tenant": tenant, "X-Api-Key": key}).recorded()

    folder = JobFolder(tmp_path / "job", "test", 1)
    folder.begin(own := record("ann"), {})
    guessed = record("bob")
    assert own["js"] != guessed["js"] and own["headers"] != guessed["headers"]
    assert "login(" not in (tmp_path / "job/job.json").read_text()
    assert folder.check(guessed) and folder.check(record("ann", key="renewed"))
    for changed in (
        record("ann", js="login('1235')"),
        record("ann", tenant="1"),
        record("bob", js="go('1234')"),
    ):
        with pytest.raises(CapdError, match="options have changed"):
            folder.check(changed)


def test_a_record_of_an_earlier_release_resumes_and_loses_its_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("CAPD_HOME", str(tmp_path / "home"))
    page = PageOptions(js="login('token')", headers={"X-Tenant": "k3y"}, steps=({"kind": "reload"},))
    old = page.recorded() | {
        "js": page.js,
        "headers": {"X-Tenant": "sha256:" + hashlib.sha256(b'"k3y"').hexdigest()[:16]},
        "steps": "sha256:" + hashlib.sha256(b'[{"kind":"reload"}]').hexdigest()[:16],
    }
    JobFolder(tmp_path, "capd-dataset", 1).begin(old, {})
    folder = JobFolder(tmp_path, "capd-dataset", 2, upgrade_record)
    with pytest.raises(CapdError, match="js was"):
        folder.check(msgspec.structs.replace(page, js="login('other')").recorded() | {"dialogs": "accept"})
    folder.begin(page.recorded() | {"dialogs": "accept"}, {})
    assert not re.search("token|sha256", (tmp_path / "job.json").read_text())
