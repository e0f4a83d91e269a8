"""`browser_requests`, which lists requests or shows one, and `browser_route`, which changes one route."""

import base64
import mimetypes
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from ..wire import Json
from ..wire.errors import CapdError, request_failed
from ..wire.excerpts import excerpt
from .arguments import Route
from .events import STATIC_TYPES
from .output import ANSWER_BYTES, Output, size_of, start_of
from .session import Session

_LIST_BYTES = 8_000
_URL_CHARACTERS = 300
_POSTED_BYTES = 2_000
_BODY_BYTES = 12_000
# Nearly every exchange has these, and they explain no failure.
_ROUTINE_HEADER = re.compile(
    r"sec-.*|:.*|accept-(encoding|language)|connection|content-length|date|host|keep-alive|referer|server"
    r"|upgrade-insecure-requests|user-agent",
    re.IGNORECASE,
)


def list_requests(session: Session, *, failed: bool) -> Json:
    """List as many as fit. Static files make way first, then other successes, and the oldest of each."""
    asking = partial(session.one, "requests", session=session.name, failed=failed)
    try:
        found = asking(replayFrom=session.first_cursor or 0)
    except CapdError as error:
        if error.code != "BAD_CURSOR":
            raise
        found = asking(replayFrom=0) | {"lost": True}  # the spool has been started afresh
    requests = found["requests"]

    def importance(index: int) -> tuple[bool, bool, int]:
        request = requests[index]
        has_failed = request_failed(request["httpStatus"], request["error"])
        return has_failed, request["type"] not in STATIC_TYPES, index

    kept, room = {}, _LIST_BYTES
    for index in sorted(range(len(requests)), key=importance, reverse=True):
        summary = _summary(requests[index])
        if (room := room - size_of(summary) - 1) < 0:
            break
        kept[index] = summary
    extras = {"omitted": len(requests) - len(kept), "lost": found["lost"]}
    return {"requests": [kept[index] for index in sorted(kept)]} | {k: v for k, v in extras.items() if v}


def show_request(session: Session, output: Output, request_id: str) -> Json:
    request = session.one("request", requestId=request_id)
    for side in ("requestHeaders", "responseHeaders"):
        request[side] = {name: v for name, v in request[side].items() if not _ROUTINE_HEADER.fullmatch(name)}
    mime_type, _ = request.pop("mimeType"), request.pop("type")
    answer = {"id": request.pop("requestId")} | {
        k: v for k, v in request.items() if v is not None or k == "body"
    }
    if answer.pop("encoding", None):  # a model can make nothing of base64
        suffix = mimetypes.guess_extension(mime_type or "") or ".bin"
        answer |= {"path": output.save(base64.b64decode(answer["body"]), suffix), "body": None}
        answer["missing"] = "it is no UTF-8 text, so it is in the file at `path`"
    if size_of(answer) <= ANSWER_BYTES - 100:
        return answer
    path = answer.get("path") or output.save_json(answer)
    for field, most in (("postData", _POSTED_BYTES), ("body", _BODY_BYTES)):
        if answer.get(field):
            answer[field] = start_of(answer[field], most)
    return answer | {"truncated": True, "path": path}


def change_route(session: Session, asked: Route) -> Json:
    """The newest route wins, and takes the place of one for the same URL and method."""
    fields = msgspec.to_builtins(asked).items()
    route = {
        name: value for name, value in fields if name != "tool" and value is not None and value is not False
    }
    if asked.file:
        route["file"] = str(Path(asked.file).absolute())
    with suppress(msgspec.DecodeError, RecursionError):
        if isinstance(msgspec.json.decode(asked.body or ""), dict | list):
            route["headers"] = {"Content-Type": "application/json"}
    others = [
        each
        for each in session.routes
        if each["url"] != asked.url or asked.method not in (None, each.get("method"))
    ]
    routes = [route, *others] if route.keys() - {"url", "method"} else others
    session.one("open", routes=routes)
    session.routes = routes
    return {"routes": [each["url"] for each in routes]}


def _summary(request: Json) -> Json:
    url = request["url"] or ""
    short_url = excerpt(url, _URL_CHARACTERS)
    outcome = {key: request[key] for key in ("method", "httpStatus", "error") if request[key] is not None}
    return {"id": request["requestId"], "url": short_url, **outcome}
