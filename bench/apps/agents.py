"""Two MCP servers behind one set of verbs, each with its fewest calls, and a count of what they answer.

As a model would, an agent knows an element only by a line of a snapshot that it has read.
"""

import json
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from unittest.mock import patch

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from ..harness import CHROME, daemon, npm_peer
from .servers import LOOPBACK_ONLY

PLAYWRIGHT_MCP = "@playwright/mcp@0.0.86"


class Agent:
    reference: str  # a pattern for the name that a snapshot's line gives its element

    def __init__(self, client, folder):
        self.folder = folder
        self.calls = self.bytes = 0
        self.transcript = []
        self._client, self._page = client, ""

    async def call(self, tool, **arguments):
        result = await self._client.call_tool(f"browser_{tool}", arguments)
        answer = "".join(part.text for part in result.content)
        self.calls, self.bytes = self.calls + 1, self.bytes + len(answer.encode())
        self.transcript.append(f"{tool} {arguments}\n{answer}")
        assert not result.is_error, self.transcript[-1]
        return answer

    def seen(self, words):
        """The element on the first line that matches this pattern, in what was last read."""
        lines = [line for line in self._page.splitlines() if re.search(words, line)]
        found = [match[0] for line in lines if (match := re.search(self.reference, line))]
        assert found, f"nothing like {words!r} in:\n{self._page}"
        return found[0]


class Capd(Agent):
    reference = r"\[capd=e\d+\]"

    async def ask(self, tool, **arguments):
        return json.loads(await self.call(tool, **arguments))

    async def go(self, url, *, ready_when=None):
        if (await self.ask("navigate", url=url)).get("partial"):
            await self.ask("wait")

    async def look(self, words=None):
        self._page = (await self.ask("snapshot", **({"find": words} if words else {})))["text"]
        return self._page

    async def wait_for(self, words):
        await self.ask("wait", selector=f"text={words}")

    async def click(self, element):
        return await self.ask("click", selector=element)

    async def press(self, key):
        await self.ask("press", key=key)

    async def fill(self, fields, *, submit=None):
        await self.ask("fill", fields={element: value for element, _, value in fields}, submit=bool(submit))

    async def choose(self, element, option):
        await self.ask("select", selector=element, option=option)

    async def upload(self, element, file):
        await self.ask("upload", selector=element, files=[str(file)])

    async def download(self, element):
        (download,) = (await self.click(element))["downloads"]
        return Path(download["path"])

    async def enter_popup(self, element):
        (popup,) = (await self.click(element))["opened"]
        await self.ask("tabs", action="select", tab=popup["tab"])

    async def failed_calls_body(self, path):
        failed = (await self.ask("requests", failed=True))["requests"]
        (request,) = [each for each in failed if each["url"].endswith(path)]
        return (await self.ask("requests", id=request["id"]))["body"]


class Playwright(Agent):
    """Its actions link to a snapshot in a file. Reading that costs a call, as `browser_snapshot` does."""

    reference = r"(?<=\[ref=)\w+"

    async def go(self, url, *, ready_when=None):
        await self.call("navigate", url=url)
        if ready_when:
            await self.wait_for(ready_when)

    async def look(self, words=None):
        self._page = await (self.call("find", text=words) if words else self.call("snapshot"))
        return self._page

    async def wait_for(self, words):
        await self.call("wait_for", text=words)

    async def click(self, element):
        return await self.call("click", target=element)

    async def press(self, key):
        await self.call("press_key", key=key)

    async def fill(self, fields, *, submit=None):
        if len(fields) == 1:
            await self.call("type", target=fields[0][0], text=fields[0][2], submit=bool(submit))
            return
        form = [
            {
                "target": element,
                "name": kind,
                "type": kind,
                "value": json.dumps(value) if value is True else value,
            }
            for element, kind, value in fields
        ]
        await self.call("fill_form", fields=form)
        if submit:
            await self.click(submit)

    async def choose(self, element, option):
        """Its `browser_select_option` takes only a <select>."""
        await self.call("type", target=element, text=option, submit=True)

    async def upload(self, element, file):
        await self.click(element)
        await self.call("file_upload", paths=[str(file)])

    async def download(self, element):
        return self.folder / re.search(r'Downloaded file .* to "(.*)"', await self.click(element))[1]

    async def enter_popup(self, element):
        await self.click(element)
        await self.call("tabs", action="select", index=1)

    async def failed_calls_body(self, path):
        listed = await self.call("network_requests", static=False, filter=f"{path}$")
        index = int(re.search(r"(\d+)\. \[POST\]", listed)[1])
        return await self.call("network_request", index=index, part="response-body")


@asynccontextmanager
async def _serving(agent, folder, command, *arguments, **environment):
    server = StdioServerParameters(
        command=command, args=list(map(str, arguments)), cwd=folder, env=environment
    )
    async with Client(stdio_client(server), mode="legacy") as client:
        yield agent(client, folder)


@asynccontextmanager
async def capd_agent(folder):
    """With a home in the folder, so that its downloads go there."""
    home = {"CAPD_HOME": str(folder / "capd")}
    with patch.dict(os.environ, home), daemon([LOOPBACK_ONLY]) as socket:
        command = (sys.executable, "-m", "capd", "mcp", "--socket", socket)
        async with _serving(Capd, folder, *command, **home) as agent:
            yield agent


def playwright_agent(folder):
    """With the same browser and size, without the code that it echoes, and with time for a slow machine."""
    launch = {
        "executablePath": str(CHROME),
        "headless": True,
        "chromiumSandbox": False,
        "args": [LOOPBACK_ONLY],
    }
    (config := folder / "playwright.json").write_text(json.dumps({"browser": {"launchOptions": launch}}))
    program = (npm_peer(PLAYWRIGHT_MCP) / "node_modules/@playwright/mcp/cli.js").resolve()
    flags = ("--isolated", "--viewport-size=1280x720", "--codegen=none", "--timeout-action=60000")
    return _serving(Playwright, folder, "node", program, f"--config={config}", *flags)
