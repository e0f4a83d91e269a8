"""The metrics: their names and units, how to show a value, and how to read a limit that a user typed."""

import re
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from ...wire.suggestions import did_you_mean

Unit = Literal["ms", "score", "count", "bytes"]
Values = dict[str, float | None]  # by metric; None where it did not occur
Parts = dict[str, dict[str, float]]  # by metric: what it is the sum of


class Metric(NamedTuple):
    title: str
    unit: Unit


METRICS = {
    "ttfb": Metric("Time to First Byte", "ms"),
    "fcp": Metric("First Contentful Paint", "ms"),
    "lcp": Metric("Largest Contentful Paint", "ms"),
    "tbt": Metric("Total Blocking Time", "ms"),
    "cls": Metric("Cumulative Layout Shift", "score"),
    "inp": Metric("Interaction to Next Paint", "ms"),
    "load": Metric("Load event", "ms"),
    "requests": Metric("Requests", "count"),
    "bytes": Metric("Bytes transferred", "bytes"),
}

STEP_METRICS = {
    "duration": Metric("Duration", "ms"),
    **{name: METRICS[name] for name in ("inp", "cls", "tbt", "lcp")},
}

ABSENT = "-"
EVERY_STEP = "*"

_UNITS = {name: metric.unit for name, metric in (METRICS | STEP_METRICS).items()}

_SUFFIXES: dict[Unit, dict[str, int]] = {
    "ms": {"ms": 1, "s": 1000},
    "bytes": {"b": 1, "kb": 10**3, "mb": 10**6, "kib": 2**10, "mib": 2**20},
}
_AMOUNT = re.compile(r"\s*\+?(\d{1,15}(?:\.\d*)?|\.\d+)\s*([a-z%]*)\s*")


class Limit(NamedTuple):
    amount: float
    is_percent: bool = False


class Limits(dict[tuple[str | None, str], Limit]):
    """Limits by step and metric. The step is None for a limit on the page as a whole."""

    def of(self, step: str | None, metric: str) -> Limit | None:
        return self.get((step, metric)) or (None if step is None else self.get((EVERY_STEP, metric)))

    def check_steps(self, labels: Collection[str]) -> None:
        """Raise ValueError for a limit on a step that the flow lacks, since that could never fail."""
        for step, metric in self:
            if step is not None and not labels:
                raise ValueError(f"{step}.{metric} is a limit on a step, but no step has a `label`")
            if step not in (None, EVERY_STEP, *labels):
                raise ValueError(f"no step has the label {step!r}; the labels are {', '.join(labels)}")


def rounded(values: Mapping[str, float | None]) -> dict[str, Any]:
    return {
        name: None if value is None else round(value, 1 if _UNITS[name] == "ms" else 5)
        for name, value in values.items()
    }


def shown(metric: str, value: float | None, *, signed: bool = False, more_digits: int = 0) -> str:
    if value is None:
        return ABSENT
    sign = "+z" if signed else ""
    match _UNITS[metric]:
        case "ms":
            return f"{value:{sign},.{more_digits}f} ms"
        case "score":
            return f"{value:{sign}.{3 + more_digits}f}"
        case "bytes" if abs(value) >= 1000:
            return f"{value / 1000:{sign},.{1 + more_digits}f} kB"
        case "bytes":
            return f"{value:{sign}.{more_digits}f} B"
        case "count":
            return f"{value:{sign},.10g}"


def shown_apart(metric: str, first: float, second: float) -> tuple[str, str]:
    """Show two values with enough digits to tell them apart."""
    for digits in range(9):
        pair = shown(metric, first, more_digits=digits), shown(metric, second, more_digits=digits)
        if first == second or pair[0] != pair[1]:
            break
    return pair


def limit_name(step: str | None, metric: str) -> str:
    return metric if step is None else f"{step}.{metric}"


def read_limits(typed: Mapping[str, float | str], *, percent: bool = False) -> Limits:
    """Read such as `{"LCP": "2.5s", "checkout.inp": 200}`, and with `percent` `"10%"`. Raises ValueError."""
    limits = Limits()
    for name, amount in typed.items():
        *labels, metric = (part.strip() for part in re.split(r"[.:](?=[^.:]*$)", name))
        metric = metric.lower()
        step = labels[0] if labels else EVERY_STEP if metric == "duration" else None
        known = METRICS if step is None else STEP_METRICS
        if metric not in known:
            hint = did_you_mean(metric, known) or "."
            whose = "The metrics" if step is None else "A step's metrics"
            raise ValueError(f"unknown metric {name!r}{hint} {whose} are {', '.join(known)}")
        limit = _limit(metric, str(amount), percent)
        if limits.setdefault((step, metric), limit) != limit:
            raise ValueError(f"{name} has two limits")
    return limits


def _limit(metric: str, typed: str, percent: bool) -> Limit:
    suffixes = _SUFFIXES.get(_UNITS[metric], {}) | ({"%": 1} if percent else {})
    found = _AMOUNT.fullmatch(typed.lower())
    if not found or (found[2] and found[2] not in suffixes):
        units = f", alone or with one of {', '.join(suffixes)}" if suffixes else ""
        raise ValueError(f"{metric}={typed}: give a number of 0 or more{units}")
    return Limit(float(found[1]) * suffixes.get(found[2], 1), found[2] == "%")
