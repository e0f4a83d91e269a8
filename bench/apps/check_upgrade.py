"""Both promises, against the last release itself, which comes from git.

What that release stores opens in this one, and the examples of its manual still run.
"""

import io
import json
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.jobs.bulk.datasets import colour, line_count, solids, verified, write_list
from tests.support.home import eventually, fresh_home
from tests.support.pictures import colours, picture
from tests.support.site import CASES, serving
from tests.test_manual import EXAMPLE, ROOT, run_examples

RELEASE = "ffa0a6b"  # 1.1.0
ROWS, RUNS = 40, 3


@contextmanager
def released():
    """Yield a folder with the release's package and manual."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "capd", "docs", "README.md"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def interrupt(job, once):
    eventually(once, 60)
    job.send_signal(signal.SIGINT)
    assert job.wait(30), "the job ended before it could be interrupted"


def spool_and_profile(home, site, old):
    home.configure(profile="work")
    login = "document.cookie = 'user=ada'; localStorage.theme = 'dark'; console.log('from the release')"
    steps = [{"kind": "navigate", "url": site.url("solid.html")}, {"kind": "eval", "expression": login}]
    start = json.loads(home.capd("run", "-", input='{"kind": "status"}', env=old).stdout)
    assert start["results"][0]["result"]["version"] == "1.1.0"
    home.capd("run", "-", input=json.dumps(steps), env=old)
    home.capd("stop")
    home.serve()
    with home.client() as client:
        missed = client.replay(start["cursor"], events=["Runtime.consoleAPICalled"])
        assert (missed["lost"], missed["events"][0]["params"]["args"][0]["value"]) == (
            False,
            "from the release",
        )
        client.navigate(site.url("solid.html"))
        assert client.eval("[document.cookie, localStorage.theme]")["value"] == ["user=ada", "dark"]


def half_made_dataset(home, site, old):
    out = home.cwd / "dataset"
    command = ("bulk", write_list(home.cwd, solids(site, ROWS)), "-o", out, "--js", "1", "--tabs", "1")
    interrupt(home.spawn(*command, env=old, stderr=subprocess.DEVNULL), lambda: line_count(out) >= 3)
    summary = json.loads(home.capd(*command, "--json").stdout)
    assert summary["reused"] >= 3 and summary["new"] == ROWS - summary["reused"] > 0
    shown = [colours(picture(out / line["files"]["screenshot"])) for line in verified(out)]
    assert shown == [{colour(row)} for row in range(ROWS)]


def half_made_perf_folder(home, site, old):
    runs = home.cwd / "runs/runs.jsonl"
    command = ("perf", site.url("solid.html"), "-o", runs.parent, "--runs", RUNS, "--header", "X-Mode: a")
    job = home.spawn(*command, env=old, stderr=subprocess.DEVNULL)
    interrupt(job, lambda: runs.exists() and runs.read_bytes().endswith(b"\n"))
    first = json.loads(runs.read_bytes().splitlines()[0])
    home.capd(*command)
    lines = [json.loads(line) for line in runs.read_bytes().splitlines()]
    assert [line["status"] for line in lines] == ["success"] * RUNS and lines[0]["metrics"] == first[
        "metrics"
    ]


def main():
    with released() as release, serving(CASES) as site:
        for stored in (spool_and_profile, half_made_dataset, half_made_perf_folder):
            with fresh_home("shell") as home:
                stored(home, site, home.env | {"PYTHONPATH": os.fspath(release)})
        for page in [release / "README.md", *sorted(release.glob("docs/*.md"))]:
            if EXAMPLE.search(page.read_text()):
                with fresh_home("shell") as home:
                    run_examples(page, home, site)
    print("upgrade: what 1.1.0 stored opens, and its manual's examples run", file=sys.stderr)


if __name__ == "__main__":
    main()
