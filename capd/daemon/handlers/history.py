"""Handlers that look back: at the spool, and at requests."""

from msgspec import Raw

from ...page.network.bodies import as_text, posted_bytes
from ...spool import Gap, Spool
from ...wire.errors import CapdError
from ...wire.operations.history import ReadRequest, Replay, Requests
from ..events import spool_reading
from ..events.request_tally import requests_after
from .context import Context, handles

_PAGE_BYTES = 4 << 20


@handles(Replay)
async def replay(context: Context, operation: Replay) -> object:
    spool = context.core.spool
    after = spool.position(operation.replay_from)
    if operation.files:
        pinned = spool.pin_segments(context.pin_owner, after)
        return {"files": [str(path) for path in pinned.paths], **_account(spool, pinned.gaps, pinned.last)}
    events: list[Raw] = []
    gaps: list[Gap] = []
    size = 0

    def take(entry: bytes | Gap) -> bool:
        nonlocal size
        if isinstance(entry, Gap):
            gaps.append(entry)
        else:
            events.append(Raw(entry))
            size += len(entry)
        return len(events) >= operation.limit or size >= _PAGE_BYTES

    last = await spool_reading.scan(
        spool, after, spool_reading.Filter(operation.events, operation.session), take
    )
    return {"events": events, **_account(spool, gaps, last)}


@handles(Requests)
async def requests(context: Context, operation: Requests) -> object:
    spool = context.core.spool
    found, lost, last = await requests_after(spool, spool.position(operation.replay_from), operation.session)
    wanted = [request for request in found if request.failed or not operation.failed]
    return {"requests": wanted, "lost": lost, "next": spool.cursor(last)}


@handles(ReadRequest)
async def request(context: Context, operation: ReadRequest) -> object:
    tab = context.core.sessions.last_tab(context.session)
    if tab is None or (exchange := tab.group.find_request(operation.request_id)) is None:
        raise CapdError(
            "NOT_FOUND",
            f"{operation.request_id!r} is not among the recent requests of session {context.session!r}",
        )
    body = await tab.group.body(exchange)
    posted, post_encoding = (
        as_text(sent) if (sent := posted_bytes(exchange.request)) is not None else (None, None)
    )
    text, encoding = as_text(body.content) if body.content is not None else (None, None)
    response = exchange.response or {}
    optional = {"postEncoding": post_encoding, "encoding": encoding, "missing": body.missing}
    return {
        "requestId": exchange.request_id,
        "url": exchange.url,
        "method": exchange.request["method"],
        "type": exchange.kind,
        "httpStatus": exchange.http_status,
        "error": exchange.error,
        "mimeType": response.get("mimeType"),
        "requestHeaders": exchange.request["headers"],
        "postData": posted,
        "responseHeaders": response.get("headers", {}),
        "body": text,
        **{name: value for name, value in optional.items() if value},
    }


def _account(spool: Spool, gaps: list[Gap], last: int) -> dict[str, object]:
    return {"gaps": gaps, "lost": bool(gaps), "next": spool.cursor(last), "more": last < spool.last_seq}
