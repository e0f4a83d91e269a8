"""Response bodies. Chrome keeps them, within capd's limits, until they are asked for."""

import io
from base64 import b64decode, b64encode
from typing import NamedTuple

import msgspec
import trio
from msgspec import Raw, Struct

from ...browser.connection import Channel
from ...wire import Json, limits
from ...wire.errors import CapdError
from ...wire.operations.opening import Open
from ...wire.options import Command
from .exchanges import Exchange
from .json_strings import read_string

# Only bodies that are kept outside the renderer are the bytes that were sent, and outlive the page.
KEEP_BODIES = Command(
    "Network.configureDurableMessages",
    {"maxTotalBufferSize": limits.BODIES_BYTES, "maxResourceBufferSize": limits.BODY_BYTES},
)

_NO_CONTENT = (101, 204, 205)


class _Reply(Struct, rename="camel"):
    body: Raw
    base64_encoded: bool


class Body(NamedTuple):
    content: bytes | None
    missing: str | None = None  # why there is no content


_TOO_LARGE = Body(None, f"it was dropped: the limit for one body is {limits.BODY_BYTES // limits.MIB} MiB")


def keeps_bodies(options: Open) -> bool:
    return bool(options.bodies or options.rewind)


def as_text(content: bytes) -> tuple[str, str | None]:
    """Return bytes as they can stand in JSON with no loss, and "base64" if they were not UTF-8."""
    try:
        return content.decode(), None
    except UnicodeDecodeError:
        return b64encode(content).decode(), "base64"


def posted_bytes(request: Json) -> bytes | None:
    """Return what a request sent, unless Chrome left it out, as it does with a file or a blob."""
    entries = request.get("postDataEntries")
    if entries and all("bytes" in entry for entry in entries):
        return b"".join(b64decode(entry["bytes"]) for entry in entries)
    text: str | None = request.get("postData")
    return None if text is None else text.encode()


async def read_body(tab_channel: Channel, exchange: Exchange, options: Open) -> Body:
    if not keeps_bodies(options):
        return Body(None, "the session keeps no bodies; `open` it with `bodies` first")
    if exchange.response is None:
        return Body(
            None, "the request failed with no response" if exchange.finished else "no response has come"
        )
    if exchange.redirected:
        return Body(None, "Chrome reads no body of a redirect")
    if exchange.http_status in _NO_CONTENT or exchange.request["method"] == "HEAD":
        return Body(b"")
    if max(exchange.body_bytes, exchange.wire_bytes or 0) > limits.BODY_BYTES:
        return _TOO_LARGE
    own = tab_channel.connection.channels.get(exchange.channel_id, tab_channel)
    for channel in dict.fromkeys([own, tab_channel]):
        try:
            reply = await channel.send("Network.getResponseBody", requestId=exchange.request_id).raw()
        except CapdError:
            continue
        content = await _decoded(reply)
        return Body(content) if len(content) <= limits.BODY_BYTES else _TOO_LARGE
    if exchange.error or not exchange.finished:
        return Body(None, f"it broke off: {exchange.error}" if exchange.error else "it is still arriving")
    most = limits.BODIES_BYTES // limits.MIB
    return Body(None, f"it was dropped: a tab keeps the last {most} MiB of bodies, until it closes")


async def _decoded(reply: Raw) -> bytes:
    """Decode a large body in pieces, with a turn for other tasks after each."""
    found, content = msgspec.json.decode(reply, type=_Reply), io.BytesIO()
    string = io.BytesIO(memoryview(found.body)[1:-1])
    for piece in read_string(string, len(found.body) - 2, is_base64=found.base64_encoded):
        content.write(piece)
        await trio.lowlevel.checkpoint()
    return content.getvalue()
