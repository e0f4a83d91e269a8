"""`capd explain` beside DevTools' trace engine on the same traces: do they agree, and how long do they take?

    python -m bench.explain [record | agree | time | large]

`record` leaves the traces in bench/.peers/traces for the other parts.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import capd
from bench.apps import servers
from bench.harness import PEERS, alternate, daemon, npm_peer, table
from tests.support.site import CASES, serving
from tests.traces.planted import PAGES, plant

TRACES = PEERS / "traces"
ENGINE = ["node", Path(__file__).with_name("explain_engine.mjs"), npm_peer("lighthouse@12").resolve()]
# A name, its server, its path, and what to click.
APPLICATIONS = [
    ("JupyterLab", "jupyterlab", "/lab", ".lm-MenuBar-item"),
    ("Streamlit", "streamlit", "/", "h1"),
    ("Django's admin", "django", "/admin/", "#id_username"),
    ("AdminLTE", "adminlte", "/index.html", "[data-widget=pushmenu]"),
    ("Swagger UI", "libraries", "/swagger.html", ".opblock-summary"),
    ("reveal.js", "libraries", "/reveal.html", "body"),
]
GROUPS = {"planted pages": list(PAGES), "real applications": [name for name, *_ in APPLICATIONS]}
LARGE_BYTES = 500 * 10**6


def path_of(name):
    return TRACES / f"{name}.json.gz"


def record():
    def trace(name, url, ready, target):
        with capd.Client(socket, session=name) as client:
            client.open(ephemeral=True)
            with client.trace(path_of(name), screenshots=True, timeout_ms=120_000):
                client.navigate(url, timeout_ms=120_000)
                client.wait(selector=ready, timeout_ms=120_000)
                client.wait(ms=2_000)
                client.click(target)
                client.wait(ms=500)

    TRACES.mkdir(exist_ok=True)
    with daemon([servers.LOOPBACK_ONLY]) as socket:
        with serving(CASES) as site:
            plant(site)
            for name in PAGES:
                trace(name, site.url(f"/planted/{name}"), "#done", "#buy" if name == "held" else "body")
        for name, server, path, target in APPLICATIONS:
            with servers.serving(server) as origin:
                trace(name, origin + path, target, target)


def run(command):
    """Returns the answer, the seconds and the peak MiB of a whole process."""
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        answer = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    return answer, time.monotonic() - began, usage.ru_maxrss / 1024


def ours(path):
    return run([sys.executable, "-m", "capd", "explain", path, "--json"])


def theirs(path):
    return run([*ENGINE, path])


def facts(found):
    """What both tools say: names that must be equal, and the load's and INP's times, which must be close."""
    lcp, inp = found["lcp"], found["inp"]
    tasks = sorted(found["tasks"], key=lambda task: task["ms"])
    blocking = sorted(found["blocking"], key=lambda request: request["url"])
    shifts = [shift for shift in found["shifts"] if not shift.get("afterInput")]
    names = {
        "element": (lcp["element"], lcp["url"]),
        "blocking": [request["url"] for request in blocking],
        "counts": (len(tasks), len(shifts)),
    } | {f"task {number}": task["url"] for number, task in enumerate(tasks)}
    times = [lcp["ms"], *lcp["parts"].values()]
    times += [each["duration"] for each in (*blocking, *tasks)] + [each["ms"] for each in (*shifts, *tasks)]
    return names, times, [inp["ms"], *inp["parts"].values()]


def agree(results):
    for group, pages in GROUPS.items():
        compared, differing, gaps, inp_gaps = 0, 0, [], []
        for page in pages:
            both = (facts(tool(path_of(page))[0]) for tool in (ours, theirs))
            (names, their_names), times, inp_times = zip(*both, strict=True)
            compared += len(names)
            for key in (key for key in names if names[key] != their_names.get(key)):
                differing += 1
                print(f"  {page}, {key}: capd has {names[key]}, the engine {their_names.get(key)}")
            gaps += [abs(a - b) for a, b in zip(*times, strict=False)]
            inp_gaps.append(max(abs(a - b) for a, b in zip(*inp_times, strict=True)))
        what = f"{len(pages)} {group}"
        results.figure(
            f"{what}: elements, scripts and lists that differ", f"of {compared}", [differing], at_most=0
        )
        results.figure(f"{what}: the largest difference in {len(gaps)} times", "ms", [max(gaps)], at_most=5)
        apart = sum(gap > 5 for gap in inp_gaps)
        results.figure(f"{what}: slowest interactions with a part over 5 ms off", "pages", [apart], at_most=0)


def duration(results):
    for name, title in (("held", "a planted page"), ("AdminLTE", "AdminLTE"), ("JupyterLab", "JupyterLab")):
        runs = alternate({tool: partial(tool, path_of(name)) for tool in (ours, theirs)})
        seconds = [[each[1] for each in runs[tool]] for tool in (ours, theirs)]
        size = len(gzip.decompress(path_of(name).read_bytes())) / 1e6
        work = f"Explaining {size:.1f} MB of {title}"
        results.ratio(work, "s", seconds[0], "DevTools' engine", seconds[1], at_most=0.5)


def large(results):
    """JupyterLab's events again and again, each time later."""
    with tempfile.NamedTemporaryFile("w") as file:
        # In a process of its own, or this one's memory would count towards its child's peak.
        subprocess.run([sys.executable, "-m", "bench.explain", "repeat"], stdout=file, check=True)
        found, seconds, peak = ours(file.name)
    assert found["lcp"] and len(found["tasks"]) > 10
    results.figure("Explaining 500 MB", "s", [seconds])
    results.figure("Explaining 500 MB", "MiB", [peak], at_most=300)


def repeat():
    events = json.loads(gzip.decompress(path_of("JupyterLab").read_bytes()))["traceEvents"]
    times = [event.pop("ts") for event in events]
    heads = [json.dumps(event, separators=(",", ":"))[:-1] for event in events]
    written = later = 0
    print('{"traceEvents":[')
    while written < LARGE_BYTES:
        lines = (f'{head},"ts":{ts + later}}},\n' for head, ts in zip(heads, times, strict=True))
        written, later = written + sys.stdout.write("".join(lines)), later + 10**8
    print("{}]}")


def main():
    for part in sys.argv[1:] or ["record", "agree", "time", "large"]:
        if step := {"record": record, "repeat": repeat}.get(part):
            step()
        else:
            with table(f"explain_{part}") as results:
                {"agree": agree, "time": duration, "large": large}[part](results)


if __name__ == "__main__":
    main()
