"""`browser_route`: one route at a time, where `open` takes the whole list."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ..wire import Json
from .arguments import Route
from .session import Session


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
