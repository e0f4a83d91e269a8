"""Collections with chosen values, written without a browser."""

import msgspec

from capd.jobs.journal import Journal
from capd.jobs.perf.folder import job_folder
from capd.jobs.perf.records import RUNS, Machine, Page, Run, Step

MACHINE = Machine("Linux x86_64", "Some CPU", 4, 16)


def write_collection(path, pages, *, browser="Chrome/156", machine=MACHINE, **settings):
    """`pages` maps a label to {metric: [a value for each run]}, or to None for a page that failed.

    A metric can be a step's, as in `buy.inp`, or another field of a run, such as `parts`.
    """
    folder = job_folder(path)
    with folder.lock(), Journal(path / RUNS) as journal:
        folder.begin(
            {"cache": "cold", **settings}, {"pages": [Page(name, "http://a.test/") for name in pages]}
        )
        for label, metrics in pages.items():
            run = Run(label=label, url="http://a.test/", run=1, time="", browser=browser, machine=machine)
            if metrics is None:
                journal.append(msgspec.structs.replace(run, status="error", error="it broke"))
                continue
            for number, values in enumerate(zip(*metrics.values(), strict=True), 1):
                measured = _fields(dict(zip(metrics, values, strict=True)))
                journal.append(msgspec.structs.replace(run, run=number, **measured))
    return path


def _fields(values):
    fields, steps = {"metrics": {}}, {}
    for name, value in values.items():
        label, _, metric = name.rpartition(".")
        if label:
            setattr(steps.setdefault(label, Step(label=label)), metric, value)
        else:
            (fields if name in Run.__struct_fields__ else fields["metrics"])[name] = value
    return fields | {"steps": list(steps.values())}


def around(middle, runs=7):
    return [middle + step - runs // 2 for step in range(runs)]
