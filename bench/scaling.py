"""Ten times the events, sessions or operations should take about ten times as long."""

from functools import partial

from capd import Client

from .events import SMALL_CALL, Meter, deliver, open_emitter
from .harness import alternate, daemon, table


def events(client, count):
    open_emitter(client)
    return deliver(client, count).seconds


def sessions(client, count):
    client.open()
    with Meter() as meter:
        for number in range(count):
            client.run([{"kind": "eval", "expression": "1"}], session=f"s{number}")
    client.close_browser()
    return meter.seconds


def operations(client, count):
    """Each is labelled and has a reference."""
    method, params = SMALL_CALL
    call = {"kind": "command", "method": method, "params": params, "sessionId": "{{tab.result.sessionId}}"}
    client.open()
    with Meter() as meter:
        client.run([{"kind": "open", "label": "tab"}, *(call | {"label": str(n)} for n in range(1, count))])
    return meter.seconds


def mean_of_ten(work, client, count):
    """So that both sides take as long, and meet as much of the machine's drift."""
    return sum(work(client, count) for _ in range(10)) / 10


def main():
    with daemon() as socket, Client(socket) as client, table("scaling") as results:
        for work, count in ((events, 20_000), (operations, 1_000), (sessions, 4)):
            sizes = {
                "few": partial(mean_of_ten, work, client, count),
                "many": partial(work, client, 10 * count),
            }
            few, many = alternate(sizes).values()
            title = f"{10 * count:,} {work.__name__}"
            results.ratio(title, "s", many, f"capd with {count:,}", few, at_most=13)


if __name__ == "__main__":
    main()
