"""The dashboard's routes, and the guard in front of them."""

import logging
import secrets
from functools import partial
from pathlib import Path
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
from ..daemon.capture_index import CaptureIndex
from ..daemon.core import Core
from ..wire.errors import CapdError
from . import streams
from .screenshots import PictureResponse, open_screenshot

_STATIC = {
    "/": ("index.html", "text/html"),
    "/dashboard.css": ("dashboard.css", "text/css"),
    "/dashboard.js": ("dashboard.js", "text/javascript"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


async def serve(core: Core, token: str, task_status: trio.TaskStatus[list[str]]) -> None:
    app = Starlette(
        routes=[
            *(Route(path, partial(_static, token)) for path in _STATIC),
            Route("/state", partial(_state, core)),
            Route("/screenshot/{id:uuid}", partial(_screenshot, core.captures)),
            WebSocketRoute("/events", partial(streams.events, core)),
            WebSocketRoute("/live", partial(streams.live, core)),
        ],
        middleware=[
            # Any other name may be a web site's own, pointed at this machine.
            Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]),
            Middleware(_needing_token, token),
        ],
        exception_handlers={CapdError: lambda _, error: PlainTextResponse(str(error), 500, _HEADERS)},
    )
    config = hypercorn.Config()
    config.bind = ["127.0.0.1:0"]
    config.errorlog = logging.getLogger(__name__)
    config.include_server_header = False
    config.graceful_timeout = 0
    config.websocket_max_message_size = 1024
    await hypercorn.trio.serve(cast(Any, app), config, task_status=task_status)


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
    name, media_type = _STATIC[request.url.path]
    text = (Path(__file__).with_name("static") / name).read_text("utf-8")
    return Response(text.replace("{{token}}", token), headers=_HEADERS, media_type=media_type)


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
        "recordings": core.recordings.describe(),
        "spool": core.spool.usage(),
        "discarded": core.spool.discarded().events,
        "captures": captures,
        "warnings": warnings,
    }
    return Response(msgspec.json.encode(state), headers=_HEADERS, media_type="application/json")


async def _screenshot(index: CaptureIndex, request: Request) -> Response:
    if not (file := await trio.to_thread.run_sync(open_screenshot, index, str(request.path_params["id"]))):
        return PlainTextResponse("No such screenshot, or its file has been moved or changed.", 404, _HEADERS)
    return PictureResponse(file, _HEADERS)
