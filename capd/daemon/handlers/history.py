"""Handlers that read the spool."""

from msgspec import Raw

from ...spool import Gap, Spool
from ...wire.operations.history import Replay, Requests
from .. import history
from ..requests import requests_after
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

    last = await history.scan(spool, after, history.Filter(operation.events, operation.session), take)
    return {"events": events, **_account(spool, gaps, last)}


@handles(Requests)
async def requests(context: Context, operation: Requests) -> object:
    spool = context.core.spool
    found, lost, last = await requests_after(spool, spool.position(operation.replay_from), operation.session)
    wanted = [request for request in found if request.failed or not operation.failed]
    return {"requests": wanted, "lost": lost, "next": spool.cursor(last)}


def _account(spool: Spool, gaps: list[Gap], last: int) -> dict[str, object]:
    return {"gaps": gaps, "lost": bool(gaps), "next": spool.cursor(last), "more": last < spool.last_seq}
