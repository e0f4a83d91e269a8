"""Work that capd can still see when the patience of `settling_rule.py` has run out.

The rule gives up on whatever may be a stream or a habit. This has the last word, and looks for evidence that
it is neither: a body with bytes to come, a worker's unanswered request, a worker that is computing.
"""

from contextlib import suppress

import trio

from ...common.waiting import plain_nursery
from ...wire.errors import CapdError
from ..inpage.settle import Sample
from ..network.exchanges import Exchange
from ..tabs.tab import Tab
from ..tabs.targets import Target
from ..tabs.traffic import Report, is_long_poll, path_of

_ANSWER_SECONDS = 0.25  # a worker that takes longer is computing


class OpenWork:
    """The requests of one wait."""

    def __init__(self, tab: Tab, *, is_new_page: bool) -> None:
        self._tab = tab
        self._earlier = set() if is_new_page else set(tab.network.open)
        self._followed: dict[Exchange, None] = {}

    def take(self, network: Report) -> None:
        """Follow what is open while there is new work. What an earlier wait has left is not awaited again."""
        if network.awaited:
            for exchange in self._tab.network.open:
                if exchange not in self._earlier or path_of(exchange.url) == network.oldest:
                    self._followed[exchange] = None

    async def objection(self, sample: Sample) -> str | None:
        for exchange in self._still_open():
            if self._is_owed(exchange, sample):
                return f"it was still waiting for {path_of(exchange.url)}"
        if sample.awaits_worker and await self._has_busy_worker():
            return "a worker was still computing its answer"
        return None

    def lacks_font(self) -> bool:
        return any(exchange.kind == "Font" and self._is_of_page(exchange) for exchange in self._still_open())

    def _still_open(self) -> list[Exchange]:
        return [exchange for exchange in self._followed if not exchange.finished]

    def _workers(self) -> list[Target]:
        """Not a service worker, which fills its cache for a later visit."""
        return [child for child in self._tab.children.values() if child.kind == "worker"]

    def _is_of_page(self, exchange: Exchange) -> bool:
        return exchange.loader_id == self._tab.loading.document.loader_id

    def _is_owed(self, exchange: Exchange, sample: Sample) -> bool:
        if exchange.kind not in ("Fetch", "XHR", "Script", "Other") or is_long_poll(exchange.url):
            return False
        is_of_worker = any(worker.channel.id == exchange.channel_id for worker in self._workers())
        if not exchange.response:
            return is_of_worker
        if is_of_worker:
            return _lacks_bytes(exchange)
        url = exchange.url[:2000]  # a body that the page does not read stalls for ever
        is_awaited = url in sample.read_whole or (url in sample.read_in_parts and _lacks_bytes(exchange))
        return is_awaited and self._is_of_page(exchange)

    async def _has_busy_worker(self) -> bool:
        async def ask(worker: Target) -> None:
            with suppress(CapdError):  # it has just ended
                await worker.channel.call("Runtime.evaluate", expression="0", silent=True)

        with trio.move_on_after(_ANSWER_SECONDS) as asking:
            async with plain_nursery() as questions:
                for worker in self._workers():
                    questions.start_soon(ask, worker)
        return asking.cancelled_caught


def _lacks_bytes(exchange: Exchange) -> bool:
    """Whether a body has begun and is short of its stated length."""
    headers = exchange.response_headers
    length = headers.get("content-length", "")
    so_far = exchange.wire_bytes_so_far if "content-encoding" in headers else exchange.body_bytes
    return length.isdecimal() and len(length) < 20 and exchange.body_bytes > 0 and so_far < int(length)
