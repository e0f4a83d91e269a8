"""The operations with which `capd perf` watches a load."""

from typing import Annotated

from .base import DAY_MS, Operation, doc

ENDLESS_KINDS = ("EventSource", "Media", "Ping")  # of requests that a quiet page may still have open


class Quiet(Operation, tag="quiet", kw_only=True):
    """Wait until the page has had no request, long task or larger paint for `ms`, as `capd perf` does.

    It takes `ms` at least, and `timeoutMs` more at most. Returns whether the page became `quiet`, and its
    document's `url`, `httpStatus`, `loaderId` and age in `ms`, with `unreachableUrl` for Chrome's error page.
    """

    ms: Annotated[float, doc("Three times as long if nothing is painted yet.", ge=0, le=DAY_MS)] = 2_000

    @property
    def seconds(self) -> float:
        """The last look at the page may begin at the deadline, and has a timeout of its own."""
        return (self.ms + 2 * self.timeout_ms) / 1000 + 1


class StartWaterfall(Operation, tag="waterfall.start", kw_only=True):
    """Start noting the times and sizes of the session's requests."""


class StopWaterfall(Operation, tag="waterfall.stop", kw_only=True):
    """Return those `requests`, with times in ms on the clock of traces, and whether they are `truncated`."""
