"""Keeps a session's secrets out of the results and errors that a job writes to its own files."""

import re

import trio
from msgspec import Raw

from ..secrets.known import Secrets
from ..secrets.redaction import Redactor
from ..wire import Json
from ..wire.errors import CapdError

_NAMES, _BODIES = ("url", "title"), ("html", "text", "markdown")
_URL = re.compile(r"://\S+")


async def discreet_result(secrets: Secrets, result: Json) -> Json:
    """Redact what the page has had a say in: its URL, title and content, and a script's value."""
    if not secrets.has_values():
        return result
    redactor = Redactor(secrets)

    def redacted(name: str, value: object) -> object:
        if isinstance(value, Raw):
            return Raw(redactor.json(bytes(value)))
        if isinstance(value, str) and name in _BODIES:
            return redactor.body(value.encode()).decode(errors="replace")
        return redactor.text(value) if isinstance(value, str) and name in _NAMES else value

    return await trio.to_thread.run_sync(lambda: {name: redacted(name, result[name]) for name in result})


def discreet_error(secrets: Secrets, error: CapdError) -> str:
    """Return its message. A password that is also one of capd's own words must not spoil those."""
    redactor = Redactor(secrets)
    if error.code == "JS_ERROR":
        return redactor.text(error.message)
    return _URL.sub(lambda url: redactor.text(url[0]), error.message)
