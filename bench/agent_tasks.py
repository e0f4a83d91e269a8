"""An agent's four tasks through `capd mcp` and through `@playwright/mcp`: calls, and bytes of answers."""

from .apps.agents import capd_agent, playwright_agent
from .apps.tasks import TASKS, perform
from .harness import table

PEER = "Playwright MCP"

with table("tasks") as results:
    pairs = {name: (perform(name, capd_agent), perform(name, playwright_agent)) for name in TASKS}
    for name, (ours, theirs) in pairs.items():
        results.ratio(name, "calls", [ours.calls], PEER, [theirs.calls], at_most=1)
        results.ratio(name, "bytes of answers", [ours.bytes], PEER, [theirs.bytes], at_most=0.5)
