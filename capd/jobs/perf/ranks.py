"""The statistics of a comparison. Only this module needs scipy."""

from collections.abc import Sequence
from functools import cache

import numpy
from scipy import stats

ALPHA = 0.05

_MOST_EXACT_PAIRS = 10_000  # beyond this the exact test is slow, and its approximation good

Sample = Sequence[float]


def rank_test(before: Sample, after: Sample) -> float:
    """Return the two-sided p of the Mann-Whitney U test.

    Left to itself, scipy approximates at any tie or past eight runs, and then cannot give the small p that
    a family of tests needs. With ties the exact distribution errs on the side of "no change".
    """
    method = "exact" if len(before) * len(after) <= _MOST_EXACT_PAIRS else "asymptotic"
    return float(stats.mannwhitneyu(before, after, method=method).pvalue)


@cache
def lowest_p(before: int, after: int) -> float:
    """Return the p of samples of these sizes that do not overlap."""
    return rank_test(range(before), range(before, before + after))


def runs_needed(tests: int) -> int:
    """Return the runs on each side with which one change among so many tests can be significant."""
    return next(runs for runs in range(2, 1000) if lowest_p(runs, runs) * tests <= ALPHA)


def adjusted(ps: Sample) -> list[float]:
    """Adjust by Benjamini and Hochberg: if nothing changed, any p is under ALPHA only ALPHA of the time."""
    return [float(p) for p in stats.false_discovery_control(ps)]


def interval(before: Sample, after: Sample) -> tuple[float, float] | None:
    """Return the confidence interval of the median's change, by a seeded bootstrap."""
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
