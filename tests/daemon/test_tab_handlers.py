"""The operations on tabs, against a fake Chrome."""

from types import SimpleNamespace
from unittest.mock import AsyncMock

import trio
import trio.testing

from capd.daemon.handlers.tabs import select_tab
from capd.wire.operations.tabs import SelectTab
from tests.support.errors import fails
from tests.support.fake_chrome import NO_ANSWER, fake_tab


async def test_a_tab_that_dies_as_it_is_selected_is_reported_gone(tmp_path):
    async with fake_tab(tmp_path) as (chrome, tab), trio.open_nursery() as nursery:
        chrome.answers["Runtime.evaluate"] = NO_ANSWER
        context = SimpleNamespace(current_tab=AsyncMock(return_value=tab))

        async def answer_and_crash():
            await trio.testing.wait_all_tasks_blocked()
            chrome.write(
                {"id": chrome.commands[-1]["id"], "result": {"result": {"value": "A title"}}},
                {"method": "Inspector.targetCrashed", "params": {}, "sessionId": tab.channel.id},
            )

        nursery.start_soon(answer_and_crash)
        with fails("TARGET_GONE", "crashed"):
            await select_tab(context, SelectTab(tab=tab.number))
