"""Events, round trips and a large result, beside Playwright's async API on a raw CDP session."""

import asyncio
import statistics
import threading
import time

import psutil
from playwright.async_api import async_playwright

from capd import Client

from .harness import CHROME, alternate, cpu_seconds, daemon, table

EVENTS = 100_000
CALLS = 2_000
LARGE = 32 << 20
EMITTED = "Runtime.bindingCalled"
SMALL_CALL = ("Runtime.evaluate", {"expression": "1"})
LARGE_VALUE = f"({{text: 'x'.repeat({LARGE}), next: '1'}})"


def flood(count):
    return f"for (let i = 0; i < {count}; i++) emit(String(i).padEnd(200))"


def open_emitter(client):
    session_id = client.open()["sessionId"]
    client.command("Runtime.addBinding", {"name": "emit"}, session_id=session_id)
    return session_id


class Meter:
    """The time of a block, and the CPU time that some processes spent in it."""

    def __init__(self, *processes):
        self._processes = processes

    def __enter__(self):
        self.seconds, self.cpu = -time.perf_counter(), -sum(map(cpu_seconds, self._processes))
        return self

    def __exit__(self, *exception):
        self.seconds += time.perf_counter()
        self.cpu += sum(map(cpu_seconds, self._processes))


def deliver(client, count):
    """From the page through the spool to a follower that decodes each event. A gap is a failure."""
    process = psutil.Process(client.status()["pid"])
    follower = client.follow(events=[EMITTED])
    emitter = threading.Thread(target=client.eval, args=(flood(count),), kwargs={"timeout_ms": 600_000})
    with Meter(process) as meter:
        emitter.start()
        for number, event in zip(range(count), follower, strict=False):
            assert "gap" not in event and int(event["params"]["payload"]) == number, event
    emitter.join()
    follower.close()
    return meter


def figures(events, trips, large):
    return {
        "rate": EVENTS / events.seconds,
        "cpu": events.cpu / EVENTS * 1e6,
        "trip": statistics.median(trip.seconds for trip in trips) * 1e6,
        "large": large.seconds * 1e3,
    }


def with_capd():
    with daemon() as socket, Client(socket) as client:
        session_id, trips = open_emitter(client), []
        for _ in range(CALLS):
            with Meter() as trip:
                client.command(*SMALL_CALL, session_id=session_id)
            trips.append(trip)
        events = deliver(client, EVENTS)
        labelled = {"kind": "eval", "label": "large", "expression": LARGE_VALUE}
        # A reference into the result makes the daemon find its way through all of it.
        use = {"kind": "command", "method": "Runtime.evaluate", "sessionId": session_id}
        with Meter() as large:
            reply = client.run([labelled, use | {"params": {"expression": "{{large.result.value.next}}"}}])
        assert len(reply["results"][0]["result"]["value"]["text"]) == LARGE
        assert reply["results"][1]["result"]["result"]["value"] == 1
        return figures(events, trips, large)


async def with_playwright():
    async with async_playwright() as playwright:
        (node,) = psutil.Process().children()
        browser = await playwright.chromium.launch(executable_path=CHROME)
        page = await browser.new_page()
        session, trips = await page.context.new_cdp_session(page), []
        await session.send("Runtime.enable")
        await session.send("Runtime.addBinding", {"name": "emit"})
        for _ in range(CALLS):
            with Meter() as trip:
                await session.send(*SMALL_CALL)
            trips.append(trip)
        numbers = []
        session.on(EMITTED, lambda event: numbers.append(int(event["payload"])))
        with Meter(psutil.Process(), node) as events:
            await session.send("Runtime.evaluate", {"expression": flood(EVENTS)})
        assert numbers == list(range(EVENTS))
        with Meter() as large:
            value = await page.evaluate(LARGE_VALUE)
            await page.evaluate(value["next"])
        assert len(value["text"]) == LARGE
        await browser.close()
        return figures(events, trips, large)


def main():
    runs = alternate({"capd": with_capd, "peer": lambda: asyncio.run(with_playwright())})
    with table("events") as results:
        for key, work, unit, target in (
            ("rate", "100,000 events to a follower", "events/s", {"at_least": 2}),
            ("cpu", "CPU an event", "µs", {"at_most": 0.2}),
            ("trip", "One command's round trip", "µs", {"at_most": 1}),
            ("large", "A 32 MiB result, inline, then referenced", "ms", {"at_most": 1}),
        ):
            ours, theirs = ([run[key] for run in runs[name]] for name in ("capd", "peer"))
            results.ratio(work, unit, ours, "Playwright", theirs, **target)


if __name__ == "__main__":
    main()
