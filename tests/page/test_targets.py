"""Applying options and answering requests, on a fake Chrome that can fail any command."""

from contextlib import suppress
from itertools import count

import pytest
import trio

from capd import CapdError
from capd.wire.operations.opening import HttpAuth, Open
from capd.wire.url_globs import matches_url
from tests.support.fake_chrome import NO_ANSWER, fake_tab

OLD = {"timezone": "Europe/Paris", "hide": [".old"], "headers": {"A": "1"}, "locale": "fr"}
NEW = Open(
    timezone="Asia/Tokyo", hide=[".new"], color_scheme="dark", network="3g", block=["ads"], domains=["DOM"]
)


def state(chrome):
    """What Chrome was last told by each command that sets something."""
    return {
        c["method"]: c["params"] for c in chrome.commands if ".set" in c["method"] or ".add" in c["method"]
    }


async def attach(chrome, tab, kind):
    await chrome.emit(
        tab.channel, "Target.attachedToTarget", sessionId=kind, targetInfo={"targetId": kind, "type": kind}
    )
    return tab.children[kind].channel


def request(request_id="1", url="http://a/", **more):
    return {
        "requestId": request_id,
        "request": {"url": url, "method": "GET", "headers": {}},
        "timestamp": 1,
        "wallTime": 1,
        **more,
    }


async def test_a_failure_of_any_command_leaves_the_old_options(tmp_path):
    for number in count():
        async with fake_tab(tmp_path, **OLD) as (chrome, tab):
            frame = await attach(chrome, tab, "iframe")
            before, muted, sent = state(chrome), set(tab.channel.muted_domains), len(chrome.commands)
            chrome.fail_at = sent + number
            with suppress(CapdError):
                await tab.group.targets.apply(NEW)
            if tab.options is NEW:
                break  # from here on, it is a command that Chrome has no reason to refuse
            assert state(chrome).items() >= before.items()
            assert all("dark" not in str(params) for params in state(chrome).values())
            assert tab.channel.muted_domains >= muted
            assert not chrome.sent("Fetch.enable")[2:]
            assert all(command.get("sessionId") != frame.id for command in chrome.commands[sent:])
    assert number > 5


async def test_a_change_that_runs_out_of_time_is_undone(tmp_path, autojump_clock):
    async with fake_tab(tmp_path, **OLD) as (chrome, tab):
        chrome.answers["Emulation.setTimezoneOverride"] = NO_ANSWER
        with trio.move_on_after(1):
            await tab.group.targets.apply(NEW)
        assert (
            tab.options.timezone
            == chrome.sent("Emulation.setTimezoneOverride")[-1]["timezoneId"]
            == "Europe/Paris"
        )


async def test_only_the_difference_is_sent_and_a_new_target_gets_all_before_it_runs(tmp_path):
    async with fake_tab(tmp_path, **OLD) as (chrome, tab):
        del chrome.commands[:]
        await tab.group.targets.apply(tab.options.merged_with(Open(timezone="UTC")))
        assert [command["method"] for command in chrome.commands] == ["Emulation.setTimezoneOverride"]
        worker = await attach(chrome, tab, "worker")
        assert chrome.sent("Emulation.setTimezoneOverride", worker) == [{"timezoneId": "UTC"}]
        assert not chrome.sent("Page.addScriptToEvaluateOnNewDocument", worker)
        assert chrome.commands[-1]["method"] == "Runtime.runIfWaitingForDebugger"


async def test_every_paused_request_and_challenge_is_answered(tmp_path):
    login = HttpAuth(username="ada", password="x", origin="http://a:80/path")
    async with fake_tab(tmp_path, block=["ads"], http_auth=login) as (chrome, tab):
        frame = await attach(chrome, tab, "iframe")
        await chrome.emit(frame, "Fetch.requestPaused", **request("1", "http://a/ads"))
        await chrome.emit(frame, "Fetch.requestPaused", **request("2"))
        for request_id, origin in [("2", "http://a"), ("2", "http://a"), ("3", "http://a:81")]:
            challenge = {"source": "Server", "origin": origin}
            await chrome.emit(frame, "Fetch.authRequired", requestId=request_id, authChallenge=challenge)
        assert [each["requestId"] for each in chrome.sent("Fetch.failRequest", frame)] == ["1"]
        assert chrome.sent("Fetch.continueRequest", frame) == [{"requestId": "2"}]
        answers = [
            each["authChallengeResponse"]["response"] for each in chrome.sent("Fetch.continueWithAuth")
        ]
        assert answers == ["ProvideCredentials", "CancelAuth", "CancelAuth"]


@pytest.mark.parametrize("headers_come", [1, 2, 3])
async def test_an_exchange_ends_at_once_and_is_complete_when_its_headers_have_come(tmp_path, headers_come):
    async with fake_tab(tmp_path) as (chrome, tab):
        frame, changes, completed = await attach(chrome, tab, "iframe"), [], []
        tab.network.listeners.add(lambda each: changes.append((each.http_status, each.finished)))
        tab.network.completed.add(lambda each: completed.append((each.response["headers"], each.channel_id)))
        response = {"response": {"status": 200, "headers": {}}, "hasExtraInfo": True, "timestamp": 2}
        events = [
            (tab.channel, "requestWillBeSent", request()),
            (tab.channel, "responseReceived", response),
            (frame, "loadingFinished", {"timestamp": 3}),
        ]
        events.insert(
            headers_come,
            (tab.channel, "responseReceivedExtraInfo", {"statusCode": 200, "headers": {"A": "1"}}),
        )
        for channel, method, params in events:
            assert not completed
            await chrome.emit(channel, f"Network.{method}", **{"requestId": "1", **params})
        assert changes == [(None, False), (200, False), (200, True)]
        assert (completed, tab.network.open) == ([({"A": "1"}, frame.id)], [])


async def test_a_redirect_ends_one_hop_and_begins_the_next(tmp_path):
    async with fake_tab(tmp_path) as (chrome, tab):
        changes = []
        tab.network.listeners.add(lambda each: changes.append((each.url, each.redirected)))
        await chrome.emit(tab.channel, "Network.requestWillBeSent", **request())
        await chrome.emit(
            tab.channel, "Network.requestWillBeSent", **request()
        )  # as a second target tells it
        moved = request(url="http://b/", redirectResponse={"status": 302, "headers": {}})
        await chrome.emit(tab.channel, "Network.requestWillBeSent", **moved)
        assert changes == [("http://a/", False), ("http://a/", True), ("http://b/", False)]
        assert tab.network.open == [tab.network.find("1")]


def test_globs_are_literal_but_for_stars_and_never_backtrack():
    assert not matches_url(["*/*/*/*/*/*.woff2"], "http://tracker" + "/a" * 100_000)
    assert matches_url(["*/*/*/*.woff2", "tracker"], "http://tracker" + "/a" * 100_000)
    assert matches_url(["a[1]?x"], "http://h/a[1]?x=2")
    assert not matches_url(["a[1]?x"], "http://h/a1-x")
