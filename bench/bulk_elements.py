"""What `--capture elements` costs: on Python's documentation, and on pages of 10,000 and 100,000 nodes.

Arguments choose between `rates` and `scaling`. PLAYWRIGHT_TABS names the numbers of tabs that the peer tries.
"""

import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import capd

from .bulk import measure, playwright, tuned
from .bulk_site import DOCS, capd_bulk, documentation, nginx
from .harness import alternate, daemon, table

PAGES = 40
CELL = "<span><a href=/{0}>{0}</a><b>x</b></span>"  # five nodes
CELLS_A_PARAGRAPH = {"in paragraphs of 250": 50, "in one paragraph": 20_000}


def capd_with_elements(urls, out):
    return capd_bulk(urls, out, "--capture", "screenshot,elements")


def rates(results):
    with nginx(DOCS) as address:
        pages = documentation(address, PAGES)
        peer, command = tuned(pages, playwright, "2,3,4")
        commands = {
            "elements": capd_with_elements,
            "alone": capd_bulk,
            "peer": lambda urls, out: [*command(urls, out), "elements"],
        }
        runs = alternate({name: partial(measure, pages, command) for name, command in commands.items()})
    ours, alone, theirs = ([run.rate for run in runs[name]] for name in commands)
    work = "Bulk screenshots with elements"
    results.ratio(work, "pages/s", ours, "screenshots alone", alone, at_least=0.5)
    results.ratio(work, "pages/s", ours, peer, theirs, at_least=1.5)


def measure_huge_page(socket, folder, nodes, per_paragraph):
    """Return the seconds for a full page with all its elements, and another client's longest wait in ms."""
    page = folder / f"{nodes}.html"
    style = "<style>body { font: 4px monospace } span { display: inline-block; width: 24px }</style>"
    cells = ("<p>" * (n % per_paragraph == 0) + CELL.format(n) for n in range(nodes // 5))
    page.write_text(f"<!doctype html>{style}{''.join(cells)}")
    waits, done = [], threading.Event()

    def ask_for_status():
        with capd.Client(socket) as other:
            while not done.wait(0.01):
                began = time.perf_counter()
                other.status()
                waits.append(time.perf_counter() - began)

    with capd.Client(socket, session="huge") as client:
        client.navigate(page.as_uri())
        (asking := threading.Thread(target=ask_for_status)).start()
        began = time.perf_counter()
        try:
            client.screenshot(
                folder / "page.png", full_page=True, elements=folder / "page.json", timeout_ms=120_000
            )
            seconds = time.perf_counter() - began
        finally:
            done.set()
            asking.join()
        client.session_close()
    assert (folder / "page.json").read_text().count('"link"') == nodes // 5
    return seconds, max(waits) * 1000


def scaling(results):
    waits = []
    for shape, per_paragraph in CELLS_A_PARAGRAPH.items():
        with daemon() as socket, tempfile.TemporaryDirectory() as folder:
            timed = partial(measure_huge_page, socket, Path(folder), per_paragraph=per_paragraph)
            runs = alternate({nodes: partial(timed, nodes) for nodes in (10_000, 100_000)})
        small, large = ([seconds for seconds, _ in each] for each in runs.values())
        results.ratio(f"Elements of 100,000 nodes {shape}", "s", large, "capd with 10,000", small, at_most=13)
        waits += [wait for _, wait in runs[100_000]]
    results.figure("Another client's longest wait meanwhile", "ms", waits, at_most=250)


def main():
    for part in (rates, scaling):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with table(part.__name__) as results:
                part(results)


if __name__ == "__main__":
    main()
