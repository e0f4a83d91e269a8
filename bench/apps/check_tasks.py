"""An agent's tasks, through `capd mcp`. Name some to do only those."""

import sys

from .agents import capd_agent
from .tasks import ALL_TASKS, perform

for name in sys.argv[1:] or ALL_TASKS:
    agent = perform(name, capd_agent)
    print(f"{name}: done in {agent.calls} calls, with {agent.bytes:,} bytes of answers")
