"""Chooses the runs that explain a page: each broken budget is explained by one that is typical of it."""

from collections.abc import Iterator, Sequence

from ...traces.findings import findings
from ...traces.results import Explanation
from .metrics import limit_name
from .records import Run, median_run, typical

Broken = Sequence[tuple[str | None, str]]  # each budget's step, if it has one, and its metric

# The parts of an explanation that are about each metric.
_ABOUT = {
    "ttfb": ("lcp",),
    "fcp": ("blocking",),
    "lcp": ("lcp", "waited"),
    "tbt": ("tasks",),
    "cls": ("shifts",),
    "inp": ("inp",),
    "load": ("heaviest",),
    "requests": ("heaviest",),
    "bytes": ("heaviest",),
    "duration": ("waited", "tasks"),
}


def example_run(runs: list[Run], broken: Broken) -> tuple[Run | None, str]:
    """Return the run to draw in full, and the name of the metric whose median it has."""
    for step, metric in sorted(broken, key=lambda budget: budget != (None, "lcp")):
        if run := _typical_run(runs, step, metric):
            return run, limit_name(step, metric)
    return median_run(runs), "lcp"


def page_findings(runs: list[Run], broken: Broken) -> list[str]:
    """Return what explains the broken budgets, and then the example's findings about the rest."""
    example, _ = example_run(runs, broken)
    if example is None or example.findings is None:
        return []
    explained = {part for step, metric in broken if step is None for part in _ABOUT[metric]}
    others = [part for parts in _ABOUT.values() for part in parts if part not in explained]
    causes = (cause for step, metric in broken for cause in _causes(runs, step, metric, example))
    return list(dict.fromkeys([*causes, *findings(_only(example.findings, others))]))


def _causes(runs: list[Run], step: str | None, metric: str, example: Run) -> Iterator[str]:
    if (run := _typical_run(runs, step, metric)) is None:
        return
    measured = next((each for each in run.steps or () if each.label == step), run)
    places = [*([f"run {run.run}"] if run is not example else []), *([f"step {step}"] if step else [])]
    for sentence in findings(_only(measured.findings or Explanation(), _ABOUT[metric])):
        yield f"In {', '.join(places)}: {sentence}" if places else sentence


def _typical_run(runs: list[Run], step: str | None, metric: str) -> Run | None:
    if step is None:
        return typical(runs, metric)
    chosen = typical([each for run in runs for each in run.steps or () if each.label == step], metric)
    return next((run for run in runs if any(each is chosen for each in run.steps or ())), None)


def _only(found: Explanation, parts: Sequence[str]) -> Explanation:
    return Explanation(url=found.url, **{part: getattr(found, part) for part in parts})
