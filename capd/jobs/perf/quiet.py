"""Watches a session until its page is quiet: no request, long task or larger paint for a while."""

import time
from typing import NamedTuple

import trio

from ...client.asynchronous import AsyncClient
from ...client.methods import operation
from ...wire import Json
from ...wire.errors import CapdError
from .traffic import EVENTS, Traffic

_POLL_SECONDS = 0.25
_BLANK_FACTOR = 3  # a page that has painted nothing yet gets this much longer

# It runs in a world of its own, where the page can neither see it nor replace what it calls.
_LOOK = """(() => {
  const note = entries => entries.forEach(entry => {
    self.busyUntil = Math.max(self.busyUntil, entry.startTime + entry.duration);
  });
  if (!self.observer) {
    self.busyUntil = 0;
    self.observer = new PerformanceObserver(list => note(list.getEntries()));
    for (const type of ["longtask", "paint", "largest-contentful-paint"])
      observer.observe({type, buffered: true});
  }
  note(observer.takeRecords());
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd ?? 0;
  return {
    now: performance.now(),
    busyUntil: Math.max(busyUntil, loadedAt),
    painted: performance.getEntriesByName("first-contentful-paint").length > 0,
  };
})()"""


class Settled(NamedTuple):
    frame: Json  # the main one, as `Page.getFrameTree` gives it
    at: float  # ms from the start of that frame's navigation
    quiet: bool  # or time ran out


class Watch:
    def __init__(self, client: AsyncClient, tab: Json, cursor: str, timeout: float) -> None:
        """`tab` is the result of `open`. Events count from `cursor`."""
        self.traffic = Traffic(tab["targetId"])
        self._client, self._tab, self._cursor, self._timeout = client, tab, cursor, timeout

    async def until_quiet(self, settle: float) -> Settled:
        """Takes `settle` seconds at the least, and at the most the timeout on top."""
        began = trio.current_time()
        deadline = began + settle + self._timeout
        await trio.sleep(settle)
        while True:
            try:
                frame, page = await self._look()
            except CapdError as error:
                # The document was replaced between two of the commands.
                if error.code != "CDP_ERROR" or trio.current_time() >= deadline:
                    raise
                await trio.sleep(_POLL_SECONDS)
                continue
            await self.catch_up()
            idle = min((page["now"] - page["busyUntil"]) / 1000, self.traffic.idle_seconds(time.time()))
            missing = settle * (1 if page["painted"] else _BLANK_FACTOR) - idle
            if missing <= 0 or trio.current_time() >= deadline:
                return Settled(frame, page["now"], quiet=missing <= 0)
            await trio.sleep_until(min(deadline, trio.current_time() + min(missing, settle)))

    async def catch_up(self) -> None:
        more = True
        while more:
            page = await self._client.replay(self._cursor, events=EVENTS, session=self._tab["session"])
            if page["lost"]:
                raise CapdError("SPOOL_QUOTA", "the page made more events than the spool keeps")
            for event in page["events"]:
                self.traffic.take(dict(event))
            self._cursor, more = page["next"], page["more"]

    async def _look(self) -> tuple[Json, Json]:
        def command(method: str, label: str, **params: object) -> Json:
            fields = {"session_id": self._tab["sessionId"], "timeout_ms": self._timeout * 1000}
            return operation("command", method=method, label=label, params=params, **fields)

        world = "{{world.result.executionContextId}}"
        try:
            reply = await self._client.run(
                [
                    command(
                        "Page.createIsolatedWorld", "world", frameId=self._tab["targetId"], worldName="capd"
                    ),
                    command("Page.getFrameTree", "tree"),
                    command(
                        "Runtime.evaluate", "look", expression=_LOOK, contextId=world, returnByValue=True
                    ),
                ]
            )
        except CapdError as error:
            if error.code != "TIMEOUT":
                raise
            raise CapdError("TIMEOUT", f"the page did not answer for {self._timeout:g} s") from None
        _, tree, look = (outcome["result"] for outcome in reply["results"])
        if "exceptionDetails" in look:
            raise CapdError("JS_ERROR", f"cannot observe the page: {look['result'].get('description')}")
        return tree["frameTree"]["frame"], look["result"]["value"]
