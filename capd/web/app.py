"""The dashboard's routes, and the guard in front of them."""

import logging
import secrets
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, cast

import hypercorn.trio
import msgspec
import trio
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import __version__
from ..capture import timeline
from ..common.stylesheet import base_stylesheet
from ..daemon.core import Core
from ..daemon.recordings.capture_index import CaptureIndex
from ..wire.errors import CapdError
from ..wire.operations.recordings import SaveRewind
from . import streams
from .captures import PictureResponse, file_response, open_screenshot
from .listing import Listing, Search

_SCRIPTS = ("common.js", "live.js", "list.js", "dashboard.js")  # served as one module
_OWN, _TIMELINE = files(__package__) / "static", files(timeline)
_STATIC: dict[str, tuple[str, Callable[[], str]]] = {
    "/": ("text/html", lambda: _joined(_OWN / "index.html")),
    "/dashboard.css": (
        "text/css",
        lambda: base_stylesheet() + _joined(_TIMELINE / "rows.css", _OWN / "dashboard.css"),
    ),
    "/dashboard.js": (
        "text/javascript",
        lambda: _joined(_TIMELINE / "rows.js", *(_OWN / name for name in _SCRIPTS)),
    ),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; media-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


async def serve(core: Core, token: str, task_status: trio.TaskStatus[list[str]]) -> None:
    app = Starlette(
        routes=[
            *(Route(path, partial(_static, token)) for path in _STATIC),
            Route("/state", partial(_state, core)),
            Route("/screenshot/{id:uuid}", partial(_screenshot, core.captures)),
            Route("/capture/{id:uuid}/{name:path}", partial(_capture, core.captures)),
            Route("/rows/before/{seq:int}", partial(_earlier_rows, core)),
            Route("/rewind", partial(_save_rewind, core), methods=["POST"]),
            WebSocketRoute("/rows", partial(streams.rows, core)),
            WebSocketRoute("/events", partial(streams.events, core)),
            WebSocketRoute("/live", partial(streams.live, core)),
        ],
        middleware=[
            # Any other name may be a web site's own, pointed at this machine.
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(_needing_token, token),
        ],
        exception_handlers={CapdError: _refusal},
    )
    config = hypercorn.Config()
    config.bind = ["127.0.0.1:0"]
    config.errorlog = logging.getLogger(__name__)
    config.include_server_header = False
    config.graceful_timeout = 0
    config.websocket_max_message_size = 1024
    await hypercorn.trio.serve(cast(Any, app), config, task_status=task_status)


def _refusal(_: Request, error: Exception) -> Response:
    status = 404 if isinstance(error, CapdError) and error.code == "NOT_FOUND" else 500
    return PlainTextResponse(str(error), status, _HEADERS)


def _needing_token(app: ASGIApp, token: str) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or secrets.compare_digest(
            HTTPConnection(scope).query_params.get("token", "").encode(), token.encode()
        ):
            await app(scope, receive, send)
        else:
            refusal = PlainTextResponse("This needs the `token` in the URL from `capd dashboard`.", 403)
            await refusal(scope, receive, send)

    return guarded


async def _static(token: str, request: Request) -> Response:
    media_type, text = _STATIC[request.url.path]
    return Response(text().replace("{{token}}", token), headers=_HEADERS, media_type=media_type)


def _joined(*parts: Traversable) -> str:
    return "\n".join(part.read_text("utf-8") for part in parts)


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), headers=_HEADERS, media_type="application/json")


async def _state(core: Core, _: Request) -> Response:
    warnings = core.configuration.current.warnings
    try:
        captures = core.captures.recent()
    except (CapdError, OSError) as error:
        captures, warnings = [], [*warnings, str(error)]
    state = {
        "version": __version__,
        "chrome": core.chrome.describe()["version"],
        "sessions": await core.sessions.describe(),
        "dead": core.sessions.describe_dead(),
        "rewinds": core.rewinds.describe(),
        "recordings": core.recordings.describe(),
        "spool": core.spool.usage(),
        "discarded": core.spool.discarded().events,
        "captures": captures,
        "warnings": warnings,
    }
    return _json(state)


async def _earlier_rows(core: Core, request: Request) -> Response:
    listing = Listing(Search(request.query_params))
    earlier = await listing.read_page(core.spool, min(request.path_params["seq"], core.spool.last_seq + 1))
    return _json({"rows": listing.drain(), "earlier": earlier})


async def _save_rewind(core: Core, request: Request) -> Response:
    """Save to a new folder in the captures folder, without secrets. The request has no say in either."""
    return _json(await core.save_rewind(request.query_params.get("session", ""), SaveRewind()))


async def _capture(index: CaptureIndex, request: Request) -> Response:
    capture_id, name = str(request.path_params["id"]), request.path_params["name"]
    response = await trio.to_thread.run_sync(file_response, index, capture_id, name, _HEADERS)
    return response or PlainTextResponse(
        "No such capture, or its file has been moved or changed.", 404, _HEADERS
    )


async def _screenshot(index: CaptureIndex, request: Request) -> Response:
    if not (file := await trio.to_thread.run_sync(open_screenshot, index, str(request.path_params["id"]))):
        return PlainTextResponse("No such screenshot, or its file has been moved or changed.", 404, _HEADERS)
    return PictureResponse(file, _HEADERS)
