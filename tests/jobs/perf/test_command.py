"""`capd perf` from outside: its folder, its exit codes, going on, and the report in a browser."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import msgspec
import pytest

import capd
from capd.jobs.perf import visit
from capd.jobs.perf.records import read_collection
from capd.jobs.perf.report import render_report
from capd.jobs.perf.summary import summarize
from tests.support.home import eventually

SAMPLE = Path(__file__).parents[2] / "formats" / "perf-v1"
QUICK = ("-o", "out", "--settle", "0")


def lines(folder):
    path = folder / "runs.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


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


def test_the_report_draws_a_collection_and_keeps_text_as_text(client, tmp_path):
    markup = "\"'><script>document.title = 'ran'</script><b id=made>{{ 7 * 7 }}"
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    collection = read_collection(tmp_path)
    collection.pages = [msgspec.structs.replace(collection.pages[0], label=markup)]
    for run in collection.runs:
        run.label = markup
        details = json.loads((tmp_path / run.details).read_text())
        details["requests"][0] |= {"url": markup, "error": markup}
        (tmp_path / run.details).write_text(json.dumps(details))
    good = len(collection.runs)
    collection.runs.append(msgspec.structs.replace(run, run=9, metrics=None, error=markup, trace=None))
    (tmp_path / "report.html").write_text(render_report(tmp_path, collection, summarize(collection, {})))

    client.navigate((tmp_path / "report.html").as_uri())
    page = client.eval("""(() => {
        const all = css => [...document.querySelectorAll(css)];
        return {
            made: all("script, #made").length,
            texts: ["h2", "td.url", "td[colspan]"].map(css => all(css)[0].textContent),
            dots: all(".plot")[2].querySelectorAll("circle").length,
            frames: all(".filmstrip img").map(image => image.naturalWidth),
            bars: all(".track i").map(bar => bar.offsetWidth),
            links: all("a[download]").map(link => link.getAttribute("href")),
            fetched: performance.getEntriesByType("resource").length,
        };
    })()""")["value"]
    assert (page["made"], page["fetched"], page["texts"], page["dots"]) == (0, 0, [markup] * 3, good)
    assert page["frames"] and all(page["frames"]) and max(page["bars"]) > 50
    assert page["links"] == [run.trace for run in collection.runs[:good]]
