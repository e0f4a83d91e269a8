"""The table of states in `page/loading.py`, with orders of events that a real Chrome gives only by chance."""

import pytest
import trio

from capd.page.waiting.navigation import navigate
from capd.wire.errors import CapdError
from capd.wire.operations.page import Navigate
from tests.support.fake_chrome import fake_tab


def requested(disposition="currentTab"):
    return "Page.frameRequestedNavigation", {"disposition": disposition}


def started(loader, kind="differentDocument"):
    return "Page.frameStartedNavigating", {"loaderId": loader, "navigationType": kind}


def asked(loader):
    request = {"url": f"http://site/{loader}", "method": "GET", "headers": {}}
    fields = {"type": "Document", "loaderId": loader, "timestamp": 1, "wallTime": 1}
    return "Network.requestWillBeSent", {"requestId": loader, "request": request, **fields}


def answered(loader, status=200):
    response = {"url": f"http://site/{loader}", "status": status, "headers": {}, "mimeType": "text/html"}
    return "Network.responseReceived", {"requestId": loader, "response": response, "timestamp": 2}


def failed(loader, error):
    return "Network.loadingFailed", {"requestId": loader, "errorText": error, "timestamp": 2}


def committed(loader, **frame):
    return "Page.frameNavigated", {"frame": {"loaderId": loader, "url": f"http://site/{loader}", **frame}}


def loaded(loader):
    return "Page.lifecycleEvent", {"loaderId": loader, "name": "load"}


def visit(loader):
    return [started(loader), asked(loader), answered(loader), committed(loader), loaded(loader)]


def leave_dialog(accepted):
    return [
        ("Page.javascriptDialogOpening", {"type": "beforeunload"}),
        ("Page.javascriptDialogClosed", {"result": accepted}),
    ]


async def play(chrome, tab, events):
    for method, params in events:
        if "frame" in params:
            params = {"frame": {"id": tab.target_id} | params["frame"]}
        await chrome.emit(
            tab.channel, method, **{"frameId": params.get("frame", {}).get("id", tab.target_id)} | params
        )


STOPPED = "Page.frameStoppedLoading", {}
MOVED = "Page.navigatedWithinDocument", {"url": "http://site/a#end"}

# Events after `a` has loaded, the page that then shows, and whether it is leaving, loading or loaded.
ORDERS = {
    "the page asks to leave": ([requested()], "a", "leaving"),
    "it opens another tab": ([requested("newTab")], "a", "loaded"),
    "it moves within itself": ([requested(), started("a", "sameDocument"), MOVED], "a#end", "loaded"),
    "it moves while the browser leaves": ([started("b"), MOVED], "a#end", "leaving"),
    "the next commits": ([requested(), started("b"), asked("b"), committed("b")], "b", "loading"),
    "the old page's load comes late": ([started("b"), committed("b"), loaded("a")], "b", "loading"),
    "an earlier one commits": ([started("b"), started("c"), committed("b"), loaded("b")], "b", "leaving"),
    "and then the later": ([started("b"), started("c"), committed("b"), committed("c")], "c", "loading"),
    "a commit is left out": ([started("b"), asked("b"), answered("b"), loaded("b")], "b", "loaded"),
    "it is aborted": (
        [requested(), started("b"), asked("b"), failed("b", "net::ERR_ABORTED")],
        "a",
        "loaded",
    ),
    "it fails, and an error page is due": ([started("b"), asked("b"), failed("b", "net::X")], "a", "leaving"),
    "the user stays": ([requested(), *leave_dialog(False)], "a", "loaded"),
    "the user goes": ([requested(), *leave_dialog(True)], "a", "leaving"),
    "the next calls stop()": ([started("b"), committed("b"), STOPPED], "b", "loaded"),
    "a frame navigates": ([committed("b", id="frame")], "a", "loaded"),
}


@pytest.mark.parametrize("order", ORDERS)
def test_the_table_of_states(order, tmp_path):
    events, page, state = ORDERS[order]

    async def scenario():
        async with fake_tab(tmp_path) as (chrome, tab):
            await play(chrome, tab, visit("a") + events)
            return tab.loading

    loading = trio.run(scenario)
    assert loading.document.url == f"http://site/{page}"
    assert (loading.leaving, loading.has_reached("load")) == (state == "leaving", state == "loaded")


def navigated(folder, events):
    """The result or the error of a navigation to `a`, which must not end before the last of the events."""
    outcomes = []

    async def go(tab):
        try:
            outcomes.append(await navigate(tab, Navigate(url="http://site/a", wait_until="load")))
        except CapdError as error:
            outcomes.append(error)

    async def scenario():
        async with fake_tab(folder) as (chrome, tab), trio.open_nursery() as nursery:
            chrome.answers["Page.navigate"] = {"loaderId": "a"}
            chrome.answers["Runtime.evaluate"] = {"result": {"value": ["Title", ""]}}
            nursery.start_soon(go, tab)
            await play(chrome, tab, events[:-1])
            assert not outcomes
            await play(chrome, tab, events[-1:])
            nursery.cancel_scope.cancel()

    trio.run(scenario)
    return outcomes[0]


def test_navigate_follows_a_redirect_that_begins_before_the_load(tmp_path):
    result = navigated(tmp_path, [*visit("a")[:-1], requested(), loaded("a"), *visit("b")])
    assert (result["url"], result["notes"][0].code) == ("http://site/b", "REDIRECTED")


def test_navigate_waits_for_its_own_document_when_an_older_one_commits_first(tmp_path):
    result = navigated(
        tmp_path, [started("old"), started("a"), committed("old"), loaded("old"), *visit("a")[1:]]
    )
    assert (result["url"], result["httpStatus"], result["notes"]) == ("http://site/a", 200, [])


def test_an_error_page_whose_commit_is_left_out_is_still_a_failure(tmp_path):
    error = navigated(tmp_path, [started("a"), asked("a"), failed("a", "net::ERR_TIMED_OUT"), loaded("a")])
    assert (error.code, error.details["netError"]) == ("NAVIGATION_FAILED", "net::ERR_TIMED_OUT")
