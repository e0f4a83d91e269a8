"""Operations that look back: at the spool, and at requests."""

from typing import Annotated

from .base import Cursor, Globs, Name, Operation, doc


class Replay(Operation, tag="replay", kw_only=True):
    """Return a page of the `events` after a cursor, with `gaps`, `lost`, `next` and `more`."""

    replay_from: Annotated[Cursor, doc("A cursor, or 0 for the start.")] = 0
    events: Annotated[Globs | None, doc("Globs of methods, such as `Network.*`.")] = None
    session: Annotated[Name | None, doc("Only this session's events.")] = None
    limit: Annotated[int, doc("The most events in the page.", ge=1)] = 1_000
    files: Annotated[bool, doc("Return the pinned `files` that hold the events instead.")] = False


class Requests(Operation, tag="requests", kw_only=True):
    """Return the `requests` made after a cursor, each with `url`, `httpStatus` and `error`, and `lost`."""

    replay_from: Annotated[Cursor, doc("A cursor, or 0 for the start.")] = 0
    failed: Annotated[bool, doc("Only those with an error or a status of 400 or more.")] = False
    session: Annotated[Name | None, doc("Only this session's requests.")] = None


class ReadRequest(Operation, tag="request", kw_only=True):
    """Return a recent request, with `requestHeaders`, `postData`, `responseHeaders` and `body`.

    A body that is not UTF-8 has `encoding` `base64`. With no body, `missing` says why. With an `error`,
    the body may be only the part that had come.
    """

    request_id: Annotated[Name, doc("As `requests` gave it.")]
