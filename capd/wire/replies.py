"""The reply to a request."""

import msgspec
from msgspec import Raw, Struct

from . import Json
from .errors import CapdError


class Spooled(Struct):
    path: str
    bytes: int


class Outcome(Struct, omit_defaults=True):
    """One finished operation. It has a `result`, or has `spooled` one to a file."""

    kind: str
    label: str | None = None
    result: Raw | None = None
    spooled: Spooled | None = None


def success(request_id: Raw, outcomes: list[Outcome], cursor: str, **more: object) -> bytes:
    return _line(request_id, {"status": "success", "results": outcomes, "cursor": cursor, **more})


def failure(request_id: Raw, error: CapdError, cursor: str, **more: object) -> bytes:
    fields: Json = {"status": "error", "code": error.code, "error": error.message, "results": []}
    return _line(request_id, {**fields, **error.details, "cursor": cursor, **more})


def checked(reply: Json) -> Json:
    if reply["status"] == "error":
        details = {key: value for key, value in reply.items() if key not in ("status", "code", "error")}
        raise CapdError(reply["code"], reply["error"], **details)
    return reply


def only_result(reply: Json) -> Json:
    result: Json = reply["results"][0]["result"]
    return result


_encode_lines = msgspec.json.Encoder().encode_lines


def _line(request_id: Raw, fields: Json) -> bytes:
    return _encode_lines([{"id": request_id, **fields} if len(request_id) else fields])
