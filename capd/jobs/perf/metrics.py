"""The metrics: their names and units, how to show a value, and how to read a limit that a user typed."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from ...wire.suggestions import did_you_mean

Unit = Literal["ms", "score", "count", "bytes"]
Values = dict[str, float | None]  # by metric; None where it did not occur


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

ABSENT = "-"

_SUFFIXES: dict[Unit, dict[str, int]] = {
    "ms": {"ms": 1, "s": 1000},
    "bytes": {"b": 1, "kb": 10**3, "mb": 10**6, "kib": 2**10, "mib": 2**20},
}
_AMOUNT = re.compile(r"\s*\+?(\d{1,15}(?:\.\d*)?|\.\d+)\s*([a-z%]*)\s*")


class Limit(NamedTuple):
    amount: float
    is_percent: bool = False


def shown(metric: str, value: float | None, *, signed: bool = False) -> str:
    if value is None:
        return ABSENT
    sign = "+z" if signed else ""
    match METRICS[metric].unit:
        case "ms":
            return f"{value:{sign},.0f} ms"
        case "score":
            return f"{value:{sign}.3f}"
        case "bytes" if abs(value) >= 1000:
            return f"{value / 1000:{sign},.1f} kB"
        case "bytes":
            return f"{value:{sign}.0f} B"
        case "count":
            return f"{value:{sign},g}"


def read_limits(typed: Mapping[str, float | str], *, percent: bool = False) -> dict[str, Limit]:
    """From such as `{"LCP": "2.5s"}`, with `percent` also `"10%"`. Raises ValueError."""
    limits = {}
    for name, amount in typed.items():
        metric = name.strip().lower()
        if metric not in METRICS:
            hint = did_you_mean(metric, METRICS) or "."
            raise ValueError(f"unknown metric {name!r}{hint} The metrics are {', '.join(METRICS)}")
        limits[metric] = _limit(metric, str(amount), percent)
    return limits


def _limit(metric: str, typed: str, percent: bool) -> Limit:
    suffixes = _SUFFIXES.get(METRICS[metric].unit, {}) | ({"%": 1} if percent else {})
    found = _AMOUNT.fullmatch(typed.lower())
    if not found or (found[2] and found[2] not in suffixes):
        units = f", alone or with one of {', '.join(suffixes)}" if suffixes else ""
        raise ValueError(f"{metric}={typed}: give a number of 0 or more{units}")
    return Limit(float(found[1]) * suffixes.get(found[2], 1), found[2] == "%")
