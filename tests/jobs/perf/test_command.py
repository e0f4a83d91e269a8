"""`capd perf` from outside: its folder, its exit codes, resuming, and logins."""

import base64
import gzip
import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import capd
from capd.jobs.perf import visit
from tests.support.home import eventually

FORMATS = Path(__file__).parents[2] / "formats"
QUICK = ("-o", "out", "--settle", "0")


def lines(folder):
    path = folder / "runs.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


@pytest.mark.slow
def test_an_interrupted_collection_goes_on_in_turns_and_budgets_decide_the_exit(home, site):
    first, second, out = site.page("<p>One"), site.page("<p>Two"), home.cwd / "out"
    (home.cwd / "pages.csv").write_text(f"label,url\none,{first}\ntwo,{second}\n")
    command = ("perf", "pages.csv", *QUICK, "--header", "Authorization: hunter2")
    job = home.spawn(*command, "--runs", 50, stderr=subprocess.PIPE, text=True)
    eventually(lambda: lines(out), 60)
    job.send_signal(signal.SIGINT)
    stderr = job.communicate(timeout=60)[1]
    assert job.returncode == 130 and "same command goes on" in stderr, stderr
    kept = lines(out)
    runs = len(kept) // 2 + 2

    result = home.capd(*command, "--runs", runs, "--budget", "requests=1")
    assert lines(out)[: len(kept)] == kept
    order = [(line["run"], line["label"]) for line in lines(out)]
    assert order == [(run, label) for run in range(1, runs + 1) for label in ("one", "two")]
    assert f"one ({runs} good runs)" in result.stdout and "p75" in result.stdout
    assert all(
        "hunter2" not in (out / name).read_text() for name in ("job.json", "summary.json", "report.html")
    )

    result = home.capd(*command, "--runs", runs, "--budget", "bytes=10", "--json", expect=1)
    assert json.loads(result.stdout) == json.loads((out / "summary.json").read_text())
    assert "Budget broken: one: bytes is" in result.stderr and "in the folder already" in result.stderr
    assert "cache was" in home.capd(*command, "--cache", "warm", expect=2).stderr


@pytest.mark.slow
def test_failed_runs_are_recorded_left_out_and_made_again(home, site):
    answers = [200, 200, 503, 200, 200]  # the warm-up comes first, each time
    site.routes["/flaky"] = lambda request: request.reply("<p>Text", answers.pop(0))
    out, gone = home.cwd / "out", home.cwd / "gone.html"
    urls = site.url("/flaky"), gone.as_uri()
    result = home.capd("perf", *urls, *QUICK, "--runs", 2, "--json", expect=1)
    assert [(line["status"], bool(line["metrics"])) for line in lines(out)] == [
        ("success", True),
        *[("error", False)] * 3,
    ]
    assert "1 of 2 runs failed" in result.stderr and "HTTP 503" in result.stderr
    flaky, missing = json.loads(result.stdout)["pages"]
    assert (flaky["runs"], flaky["failed"], flaky["metrics"]["ttfb"]["n"]) == (1, 1, 1)
    assert set(missing["metrics"].values()) == {None}

    gone.write_text("<p>Back")
    summary = capd.perf(urls, out, runs=2, settle=0)
    assert [(page["runs"], page["failed"]) for page in summary["pages"]] == [(2, 0), (2, 0)]
    assert [(line["status"], line["run"]) for line in lines(out)] == [("success", n) for n in (1, 1, 2, 2)]


@pytest.mark.slow
def test_refresh_measures_again_and_strict_fails_for_a_note(home, site):
    out, moving = home.cwd / "out", site.url("moving")
    site.routes["/moving"] = lambda request: request.reply(status=302, headers={"Location": "/solid.html"})
    assert capd.perf(site.page("<p>Old"), out, runs=1, settle=0, strict=True)["passed"]
    home.capd("perf", moving, *QUICK, "--runs", 1, "--refresh", "--strict", expect=1)
    (line,) = lines(out)
    assert (line["url"], line["notes"][0]["code"]) == (moving, "REDIRECTED")
    assert {f"traces/{path.name}" for path in out.glob("traces/*")} == {line["trace"], line["details"]}
    again = capd.perf(moving, out, runs=1, settle=0)
    assert again["passed"] and "--refresh" in again["warnings"][-1]


def test_a_trace_with_data_loss_is_kept_but_not_counted(home, site, tmp_path, monkeypatch):
    monkeypatch.setattr(visit, "_TRACE_BUFFER_MIB", 1)
    url = site.page(
        "<p>Marks<script>for (let n = 0; n < 6000; n++) performance.mark('m'.repeat(999) + n)</script>"
    )
    summary = capd.perf(url, tmp_path, runs=1, settle=0)
    (line,) = lines(tmp_path)
    assert (line["dataLoss"], line["metrics"], summary["passed"]) == (True, None, False)
    assert (tmp_path / line["trace"]).exists()


def test_a_browser_that_cannot_start_ends_the_job_and_records_no_run(home, tmp_path):
    home.configure(executablePath="/bin/false")
    with pytest.raises(capd.CapdError) as raised:
        capd.perf("localhost:1", tmp_path)
    assert (raised.value.code, lines(tmp_path)) == ("LAUNCH_FAILED", [])


def test_a_folder_that_the_first_release_left_half_made_resumes_and_compares(home, site):
    site.routes["/half"] = lambda request: request.reply("<h1>Half")
    out = shutil.copytree(FORMATS / "perf-v1-half-made", home.cwd / "out")
    for name in ("job.json", "runs.jsonl"):
        (out / name).write_text((out / name).read_text().replace(":8765/", f":{site.port}/"))
    (home.cwd / "steps.json").write_text('[{"kind": "click", "selector": "h1", "label": "press"}]')
    (old,) = lines(out)
    options = "--runs", 2, "--network", "10/0/0", "--cpu-slowdown", 2, "--steps", "steps.json"
    result = home.capd("perf", site.url("/half").replace("//", "//ada:hunter2@"), *QUICK, *options, "--json")
    first, second = lines(out)
    assert (first["metrics"], first["notes"], first["steps"]) == (old["metrics"], [], None)
    assert (second["run"], second["notes"], second["steps"][0]["label"]) == (2, [], "press")
    assert json.loads(result.stdout)["pages"][0]["runs"] == 2
    assert not any("hunter2" in path.read_text() for path in out.glob("*.*") if path.is_file())
    assert capd.compare(out, out)["pages"][0]["metrics"]["ttfb"]["runs"] == [2, 2]


def test_a_password_in_a_list_logs_in_and_reaches_no_file(home, site):
    login = base64.b64encode(b"ada:hunter@2").decode()

    def guarded(request):
        if request.headers["Authorization"] == f"Basic {login}":
            request.reply("<h1>Inside</h1><img src=/green.svg>")
        else:
            request.reply("<p>Who?", 401, {"WWW-Authenticate": 'Basic realm="test"'})

    site.routes["/guarded"] = guarded
    url = site.url("/guarded")
    (home.cwd / "pages.txt").write_text(f"{url.replace('//', '//ada:hunter%402@')}\n{url}?stranger\n")
    result = home.capd("perf", "pages.txt", *QUICK, "--runs", 1, expect=1)
    inside, stranger = lines(home.cwd / "out")
    assert (inside["url"], inside["error"], inside["notes"]) == (url, None, []) and "401" in stranger["error"]
    files = [path for path in (home.cwd / "out").rglob("*") if path.is_file()]
    contents = [gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files]
    written = b"".join(contents).decode() + str(files) + result.stdout + result.stderr
    assert "hunter" not in written and login not in written


def test_a_version_2_collection_opens_whole(tmp_path):
    sample = FORMATS / "perf-v2"
    shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
    options = {"viewport": (160, 120), "headers": {"X-Key": "1234"}, "js": "1 + 1"}
    summary = capd.perf("http://site.test/solid.html", tmp_path, runs=1, settle=0, **options)
    assert (
        summary["pages"][0]["metrics"]
        == json.loads((sample / "summary.json").read_text())["pages"][0]["metrics"]
    )
    assert lines(tmp_path) == lines(sample)
