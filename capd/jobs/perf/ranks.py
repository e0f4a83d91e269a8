"""The statistics of a comparison. Only this module needs scipy."""

from collections.abc import Sequence
from functools import cache
from math import comb

import numpy
from scipy import stats

ALPHA = 0.05

Sample = Sequence[float]


def rank_test(before: Sample, after: Sample) -> float:
    """The two-sided p of the Mann-Whitney U test."""
    # With ties scipy approximates, and for a few runs that can beat the best that any order could show.
    return max(float(stats.mannwhitneyu(before, after).pvalue), lowest_p(len(before), len(after)))


@cache
def lowest_p(before: int, after: int) -> float:
    """For samples of these sizes that do not overlap."""
    apart = stats.mannwhitneyu(range(before), range(before, before + after))
    return max(float(apart.pvalue), 2 / comb(before + after, before))


def runs_needed(tests: int) -> int:
    """On each side, for one change among so many tests to be significant."""
    return next(runs for runs in range(2, 1000) if lowest_p(runs, runs) * tests <= ALPHA)


def adjusted(ps: Sample) -> list[float]:
    """By Benjamini and Hochberg: if nothing changed, the chance of any p under ALPHA is ALPHA at most."""
    return [float(p) for p in stats.false_discovery_control(ps)]


def interval(before: Sample, after: Sample) -> tuple[float, float] | None:
    """Of the change of the median, by a seeded bootstrap."""
    if min(len(before), len(after)) < 2:
        return None
    low, high = stats.bootstrap(
        (before, after),
        lambda old, new, axis: numpy.median(new, axis) - numpy.median(old, axis),
        n_resamples=4_000,
        confidence_level=1 - ALPHA,
        method="percentile",
        rng=0,
    ).confidence_interval
    return round(float(low), 6), round(float(high), 6)
