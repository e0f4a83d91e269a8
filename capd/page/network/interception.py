"""What becomes of a request that Chrome has paused: `block`, then `routes`, then `live`, then `archive`."""

import logging
from collections import deque
from contextlib import suppress
from typing import Protocol

import trio

from ...browser.connection import Channel
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.networks import BYTES_A_KBIT, find_network
from ...wire.operations.opening import Open
from ...wire.routes import Route
from ...wire.url_globs import is_live, matches_url
from ...wire.urls import Proxy
from . import answers
from .answers import Answer
from .archive.entries import Entry, Headers, header, without
from .archive.matching import Asked
from .bodies import posted_bytes
from .cookies import cookie_of
from .extra_headers import ExtraHeaders
from .local_files import LocalFiles, path_of
from .replay import Replay

_log = logging.getLogger(__name__)


class Rules(Protocol):
    """What a session wants of its requests, as it stands now."""

    options: Open
    proxy: Proxy | None
    headers: ExtraHeaders
    files: LocalFiles
    replay: Replay | None
    used_routes: set[str]

    def kind_of(self, channel: Channel) -> str: ...


class _Paused:
    def __init__(self, channel: Channel, params: Json) -> None:
        self.channel, self.params, self.request = channel, params, params["request"]
        self.id: str = params["requestId"]
        self.url: str = self.request["url"]
        self.headers: Headers = list(self.request["headers"].items())
        self.overrides: Json = {}  # the session's `headers`, for when it goes to the network
        announced = header(self.headers, "access-control-request-method")
        self.is_preflight = self.request["method"] == "OPTIONS" and bool(announced)
        self.method: str = announced if self.is_preflight else self.request["method"]

    def asked(self) -> Asked:
        posted = posted_bytes(self.request) if self.request.get("hasPostData") else b""
        return Asked.of(self.method, self.url, posted, header(self.headers, "range"))

    def post(self, command: str, **params: object) -> None:
        self.channel.post(f"Fetch.{command}", requestId=self.id, **params)

    def fail(self, reason: str) -> None:
        self.post("failRequest", errorReason=reason)


class Interception:
    """One tab's. Every request that it is given gets an answer, since Chrome would hold it for ever."""

    def __init__(self, tab_channel: Channel, rules: Rules) -> None:
        self._tab_channel, self._rules = tab_channel, rules
        # Tasks start in any order, and repeats must be looked up in theirs. So each takes the oldest.
        self._queue: deque[tuple[_Paused, Route | None, Replay | None]] = deque()
        self._link_is_free_at = 0.0

    def take(self, channel: Channel, params: Json) -> None:
        paused, options = _Paused(channel, params), self._rules.options
        if "responseStatusCode" in params or "responseErrorReason" in params:
            self._let_through(paused)  # only a client's own patterns pause a response
        elif self._is_forbidden(paused.url):
            paused.fail("BlockedByClient")
        elif not paused.url.startswith(("http:", "https:")):
            self._let_through(paused)
        else:
            routes = [each for each in options.route_list() if each.matches(paused.method, paused.url)]
            self._rules.used_routes.update(each.name for each in routes)
            route = routes[0] if routes else None
            replay = None if is_live(options.live or [], paused.url) else self._rules.replay
            paused.overrides = self._rules.headers.overrides(params)
            if route or replay:
                self._queue.append((paused, route, replay))
                trio.lowlevel.spawn_system_task(self._answer_next)
            else:
                self._let_through(paused)

    def take_socket(self, url: str) -> None:
        if replay := self._rules.replay:
            if is_live(self._rules.options.live or [], url):
                replay.stand_in.permit(url)
            else:
                replay.misses.add("{} is a WebSocket, which no archive can replay", url)

    def _is_forbidden(self, url: str) -> bool:
        options, file = self._rules.options, path_of(url)
        if file is not None and (
            options.public_only or not self._rules.files.allows(file, options.allow_folders)
        ):
            return True
        return matches_url(options.block or [], url)

    def _let_through(self, paused: _Paused) -> None:
        if self._rules.replay:
            self._rules.replay.stand_in.permit(paused.url)
        if not paused.channel.client_intercepts:
            paused.post("continueRequest", **paused.overrides)

    async def _answer_next(self) -> None:
        paused, route, replay = self._queue.popleft()
        try:
            await self._answer(paused, route, replay)
        except Exception as error:
            _log.warning("could not answer a request: %r", error)
            paused.fail("Failed")

    async def _answer(self, paused: _Paused, route: Route | None, replay: Replay | None) -> None:
        if route and route.delay_ms and not paused.is_preflight:
            await trio.sleep(route.delay_ms / 1000)
        if route and route.abort:
            paused.fail("Failed")
        elif paused.is_preflight and (replay or (route and route.answers)):
            await self._give(paused, answers.preflight(paused.headers))
        elif route and route.answers:
            answer = await trio.to_thread.run_sync(answers.routed, route)
            answer = answers.typed_as(answer, paused.params["resourceType"])
            await self._give(paused, answer.open_to(header(paused.headers, "origin")))
        elif replay:
            await self._replay(paused, replay)
        else:
            self._let_through(paused)

    async def _replay(self, paused: _Paused, replay: Replay) -> None:
        asked, params = paused.asked(), paused.params
        is_page = params["resourceType"] == "Document" and params.get("frameId") == self._tab_channel.frame_id
        entry = await replay.take_entry(asked, header(paused.headers, "user-agent"), is_page=is_page)
        if entry is None or entry.failed:
            paused.fail("Failed" if entry else "BlockedByClient")
            return
        may_pack = not asked.range and self._can_send_on(paused)
        await self._give(paused, await replay.answer(entry, self._rules.options, may_pack=may_pack), entry)

    async def _give(self, paused: _Paused, answer: Answer, entry: Entry | None = None) -> None:
        if not (self._rules.replay and self._can_send_on(paused)):
            body = await trio.to_thread.run_sync(answer.unpacked)
            await self._throttle(answer.size)
            paused.post("fulfillRequest", **_head(answer), body=body)
            return
        lines = (value for name, value in answer.headers if name.lower() == "set-cookie")
        for cookie in filter(
            None, (cookie_of(line, paused.url, entry.time if entry else 0) for line in lines)
        ):
            with suppress(CapdError):  # Chrome would have refused it from the server too
                await self._tab_channel.call("Network.setCookie", **cookie)
        paused.post("continueRequest", url=self._rules.replay.stand_in.offer(answer, paused.url, entry))

    def _can_send_on(self, paused: _Paused) -> bool:
        """Chrome takes a service worker's scripts from no other address than their own."""
        is_script = paused.params["resourceType"] in ("Script", "Other")
        return not (is_script and self._rules.kind_of(paused.channel) == "service_worker")

    async def _throttle(self, size: int) -> None:
        """Take as long as `network` would. With no stand-in, Chrome does not see to that itself."""
        if network := find_network(self._rules.options.network or "none"):
            await trio.sleep(network.latency_ms / 1000)
            seconds = size / (network.down_kbps * BYTES_A_KBIT) if network.down_kbps else 0
            self._link_is_free_at = max(self._link_is_free_at, trio.current_time()) + seconds
            await trio.sleep_until(self._link_is_free_at)


def _head(answer: Answer) -> Json:
    """Chrome refuses a status that it knows no phrase for, unless it is given one."""
    headers = [{"name": name, "value": value} for name, value in without(answer.headers, "content-encoding")]
    return {"responseCode": answer.status, "responsePhrase": answer.phrase, "responseHeaders": headers}
