"""capd's own scripts run in a world of their own, in the document that the tab shows now."""

import pytest

from capd.page.inpage.read import ping
from capd.wire.errors import CapdError
from tests.support.fake_chrome import fake_tab


async def test_a_world_is_asked_for_once_a_document_and_again_after_a_failure(tmp_path):
    async with fake_tab(tmp_path) as (chrome, tab):
        worlds = iter(range(1, 9))
        chrome.answers["Page.createIsolatedWorld"] = lambda _: {"executionContextId": next(worlds)}
        for _ in range(2):
            await chrome.emit(tab.channel, "Page.frameStartedLoading", frameId=tab.target_id)
            await ping(tab.channel)
            await ping(tab.channel)
        chrome.fail_at = len(chrome.commands)
        with pytest.raises(CapdError):
            await ping(tab.channel)
        await ping(tab.channel)
        assert [params["contextId"] for params in chrome.sent("Runtime.evaluate")] == [1, 1, 2, 2, 2, 3]
