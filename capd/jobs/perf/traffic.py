"""A session's requests and frames, joined from its spooled events. No I/O."""

import msgspec
from msgspec import Struct

from ...wire import Json
from .records import Request

EVENTS = (
    "Network.requestWillBeSent",
    "Network.responseReceived",
    "Network.dataReceived",
    "Network.loadingFinished",
    "Network.loadingFailed",
    "Page.frameAttached",
)

# A request that is open and silent for this long is taken for a long poll.
_PATIENCE_SECONDS = 5
_ENDLESS = ("EventSource", "Media", "Ping")
_IN_MEMORY = ("data:", "blob:")


class _Hop(Struct):
    id: str
    request: Request  # its times are ms of Chrome's monotonic clock
    heard: float = 0  # seconds of the wall clock, at its latest event


class Traffic:
    def __init__(self, main_frame: str) -> None:
        self.frames = {main_frame}
        self._hops: list[_Hop] = []
        self._latest: dict[str, _Hop] = {}

    def take(self, event: Json) -> None:
        method, params = event["method"], event["params"]
        if method == "Page.frameAttached":
            if params["parentFrameId"] in self.frames:  # a popup's are not
                self.frames.add(params["frameId"])
            return
        if method == "Network.requestWillBeSent":
            self._begin(params)
        if (hop := self._latest.get(params["requestId"])) is None:
            return
        hop.heard = event["time"]
        request, now = hop.request, params["timestamp"] * 1000
        if method == "Network.responseReceived":
            _answer(request, params["response"], now)
        elif method == "Network.dataReceived":
            request.bytes += int(params["encodedDataLength"])
        elif method == "Network.loadingFinished":
            # Only this count is right for a response from the memory cache.
            request.end, request.bytes = now, max(0, int(params["encodedDataLength"]))
        elif method == "Network.loadingFailed":
            request.end, request.error = now, params["errorText"]

    def idle_seconds(self, now: float) -> float:
        """For how long no request has been under way, at this time of the wall clock."""
        idle = float("inf")
        for hop in self._latest.values():
            silence = now - hop.heard
            if hop.request.kind in _ENDLESS:
                continue
            if hop.request.end is None and silence < _PATIENCE_SECONDS:
                return 0
            idle = min(idle, silence)
        return idle

    def document(self, loader_id: str) -> Request | None:
        """The last hop of a navigation, whose request has the loader's id."""
        return hop.request if (hop := self._latest.get(loader_id)) else None

    def requests(self, origin: float) -> list[Request]:
        """All of them, with times from `origin`."""

        def since(time: float | None) -> float | None:
            return None if time is None else round(time - origin, 1)

        return [
            msgspec.structs.replace(r, start=since(r.start), response=since(r.response), end=since(r.end))
            for r in (hop.request for hop in self._hops)
        ]

    def _begin(self, params: Json) -> None:
        now, url = params["timestamp"] * 1000, params["request"]["url"]
        if previous := self._latest.pop(params["requestId"], None):
            if "redirectResponse" not in params:  # one request, seen by a page and by its worker
                self._latest[previous.id] = previous
                return
            _answer(previous.request, params["redirectResponse"], now)
            previous.request.end = now
        if not url.startswith(_IN_MEMORY):
            hop = _Hop(params["requestId"], Request(url=url, kind=params.get("type", "Other"), start=now))
            self._hops.append(hop)
            self._latest[hop.id] = hop


def _answer(request: Request, response: Json, now: float) -> None:
    request.http_status, request.bytes = response["status"], max(0, int(response["encodedDataLength"]))
    request.response = now
    # Emulated latency holds back the end of the headers only, which is why Navigation Timing misses it.
    if timing := response.get("timing"):
        arrived = timing["requestTime"] * 1000 + timing["receiveHeadersEnd"]
        if arrived >= request.start:  # or it is the timing of the copy in the memory cache
            request.response = arrived
