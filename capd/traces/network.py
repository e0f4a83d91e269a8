"""The requests of a trace, timed as DevTools times them."""

from msgspec import Struct

from .index import TraceIndex

_BLOCKING = ("blocking", "in_body_parser_blocking")
_OF_SCRIPTS = {"fetch": "Fetch", "xmlhttprequest": "XHR"}  # a trace calls both "Other"


class Request(Struct, gc=False):
    """One request with all its redirects. Times are in ms of Chrome's monotonic clock."""

    urls: list[str]
    frame: str
    kind: str
    start: float
    holds_rendering: bool = False
    initiator: str = ""  # the URL of the document, stylesheet or script that names it
    is_in_markup: bool = False  # the document itself names it
    first_byte: float | None = None
    arrived: float | None = None  # when the network had its last byte
    end: float | None = None  # when the page heard so
    bytes: int = 0

    @property
    def url(self) -> str:
        return self.urls[-1]

    @property
    def duration(self) -> float | None:
        return None if self.end is None else self.end - self.start


def requests_of(index: TraceIndex) -> dict[str, Request]:
    """All requests by their ids. A navigation's has the navigation's id."""
    requests: dict[str, Request] = {}
    documents: set[str] = set()
    for sent in index.sends:
        request = requests.setdefault(sent.request_id, Request([], sent.frame, sent.resource_type, sent.time))
        request.urls.append(sent.url)
        if sent.resource_type == "Document":
            documents.add(sent.url)
        if sent.initiator:
            request.kind = _OF_SCRIPTS.get(sent.initiator.fetch_type, request.kind)
            request.initiator = sent.initiator.url
            request.is_in_markup = sent.initiator.type == "parser" and sent.initiator.url in documents
        # Chrome calls every script in the body parser-blocking, but lowers those that follow an image.
        is_early = sent.priority == "VeryHigh" or (sent.resource_type, sent.priority) == ("Script", "High")
        request.holds_rendering = sent.render_blocking in (_BLOCKING if is_early else _BLOCKING[:1])
    for announced in index.will_sends:
        if found := requests.get(announced.request_id):
            found.start = min(found.start, announced.time)
    for response in index.responses:
        if (found := requests.get(response.request_id)) and (timing := response.timing):
            # Only the headers' end has the latency that Chrome emulates.
            found.first_byte = timing.request_time * 1000 + timing.receive_headers_end
    for finish in index.finishes:
        if found := requests.get(finish.request_id):
            found.arrived, found.end = finish.finish_time * 1000 or finish.time, finish.time
            found.bytes = max(0, int(finish.encoded_data_length))
    return requests
