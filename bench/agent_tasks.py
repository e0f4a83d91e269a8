"""An agent's four tasks through `capd mcp` and through `@playwright/mcp`: calls, and bytes of answers."""

from .apps.agents import capd_agent, playwright_agent
from .apps.tasks import TASKS, perform
from .harness import table

PEER = "Playwright MCP"

with table("tasks") as results:
    ours = {name: perform(name, capd_agent) for name in TASKS}
    theirs = {name: perform(name, playwright_agent) for name in TASKS}
    for count, unit, most in (("calls", "calls", 1), ("bytes", "bytes of answers", 0.5)):
        mine, peers = ({name: getattr(side[name], count) for name in TASKS} for side in (ours, theirs))
        results.ratio(
            "An agent's four tasks", unit, [sum(mine.values())], PEER, [sum(peers.values())], at_most=most
        )
        for name in TASKS:
            results.ratio(name, unit, [mine[name]], PEER, [peers[name]])
