"""Waits until a page is quiet: no request, long task or larger paint for a while.

This rule decides what `capd perf` measures, so a change to it makes stored baselines incomparable.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import trio

from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.jobs import ENDLESS_KINDS, Quiet
from ..inpage.settle import activity
from ..network.exchanges import Exchange
from ..tabs.tab import Tab

_BLANK_FACTOR = 3  # a page that has painted nothing yet gets this much longer
_LONG_POLL_SECONDS = 5  # a request that is open and silent for this long is taken for one
_IN_MEMORY = ("data:", "blob:")


def counts_as_request(exchange: Exchange) -> bool:
    """Tell whether an exchange counts as one of a page's requests."""
    return exchange.kind != "WebSocket" and not exchange.url.startswith(_IN_MEMORY)


@contextmanager
def hearing_requests(tab: Tab, listener: Callable[[Exchange], object]) -> Iterator[None]:
    """Listen to the exchanges of a tab and its popups, also of those that open later."""
    with ExitStack() as listening:

        def listen(each: Tab) -> None:
            listening.enter_context(each.network.listeners.listening(listener))

        for each in tab.group.tabs:
            listen(each)
        with tab.group.opened.listening(listen):
            yield


class NetworkActivity:
    """How long the network has been idle. Times are seconds of the browser's wall clock. No I/O."""

    def __init__(self) -> None:
        self._open: set[Exchange] = set()
        self._last_ended = 0.0

    def take(self, exchange: Exchange) -> None:
        if not counts_as_request(exchange) or exchange.kind in ENDLESS_KINDS:
            return
        if exchange.finished:
            self._open.discard(exchange)
            self._last_ended = max(self._last_ended, _last_heard(exchange))
        else:
            self._open.add(exchange)

    def idle_seconds(self, now: float) -> float:
        silence = now - max(map(_last_heard, self._open), default=0)
        return 0 if silence < _LONG_POLL_SECONDS else min(silence, now - self._last_ended)


def _last_heard(exchange: Exchange) -> float:
    return exchange.wall_time + exchange.last_heard - exchange.began


async def wait_until_quiet(tab: Tab, operation: Quiet) -> Json:
    settle, timeout = operation.ms / 1000, operation.timeout_ms / 1000
    deadline = trio.current_time() + settle + timeout
    network = NetworkActivity()
    for exchange in (exchange for each in tab.group.tabs for exchange in each.network.open):
        network.take(exchange)
    with hearing_requests(tab, network.take):
        await trio.sleep(settle)
        while True:
            frame, page = await _frame_and_activity(tab, timeout)
            idle = min((page["now"] - page["busyUntil"]) / 1000, network.idle_seconds(page["wallTime"]))
            missing = settle * (1 if page["painted"] else _BLANK_FACTOR) - max(idle, 0)
            if missing <= 0 or trio.current_time() >= deadline:
                status = tab.loading.document.http_status
                document: Json = {
                    name: frame[name] for name in ("url", "loaderId", "unreachableUrl") if name in frame
                }
                return {"quiet": missing <= 0, "ms": page["now"], "httpStatus": status, **document}
            await trio.sleep_until(min(deadline, trio.current_time() + min(missing, settle)))


async def _frame_and_activity(tab: Tab, seconds: float) -> tuple[Json, Json]:
    """Return the main frame and what its document has been doing, both of one and the same document."""

    async def attempt() -> tuple[Json, Json]:
        page = await activity(tab.channel)
        return (await tab.channel.call("Page.getFrameTree"))["frameTree"]["frame"], page

    with trio.move_on_after(seconds):
        return await tab.loading.of_one_document(attempt)
    raise CapdError("TIMEOUT", f"the page did not answer for {seconds:g} s")
