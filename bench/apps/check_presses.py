"""1,000 clicks on a page that shifts at random reach no other element."""

import random
from pathlib import Path

import capd

from ..harness import daemon

PAGE = Path(__file__).parents[2] / "tests/cases/shifting-rows.html"
EVENTS = ("pointerdown", "mousedown", "mouseup", "click")

asked = [f"delete{row}" for row in random.Random(1).choices(range(8), k=1_000)]
with daemon() as socket, capd.Client(socket) as client:
    client.navigate(PAGE.as_uri(), wait_until="load")
    for name in asked:
        client.click(f"#{name}", wait_until="commit")
    reached = client.eval("reached")["value"]
assert reached == [f"{event} {name}" for name in asked for event in EVENTS], "a press went astray"
print(f"{len(asked):,} clicks each reached their element once, and no other")
