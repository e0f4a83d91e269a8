"""Keeps a session's secrets out of the results and errors that a job writes to its own files."""

import hashlib
import re
from pathlib import Path

import trio
from msgspec import Raw, json
from msgspec.structs import replace

from ..capture.artifacts import writing
from ..page.tabs.tab import TabGroup
from ..secrets.known import Secrets
from ..secrets.redaction import Redactor
from ..wire import Json
from ..wire.errors import CapdError

_NAMES, _BODIES = ("url", "title"), ("html", "text", "markdown")
_URL = re.compile(r"://\S+")


async def discreet_result(group: TabGroup, result: Json) -> Json:
    """Redact what the page has had a say in: its URL, title, content and notes, and a script's value."""
    # An anonymous visitor's cookie, such as a city or a search, may be the page's own words.
    if not group.secrets.has_values():
        return result
    redactor = Redactor(group.secrets, group.credentials.secrets())

    def redacted(name: str, value: object) -> object:
        if name == "value":
            return Raw(redactor.json(json.encode(value)))
        if isinstance(value, dict) and name == "screenshot" and "elements" in value:
            return value | {"elementsSha256": _redact_elements(redactor, Path(value["elements"]))}
        if isinstance(value, list) and name == "notes":
            return [replace(note, text=_in_urls(redactor, note.text)) for note in value]
        if isinstance(value, str) and name in _BODIES:
            return redactor.body(value.encode()).decode(errors="replace")
        return redactor.text(value) if isinstance(value, str) and name in _NAMES else value

    return await trio.to_thread.run_sync(lambda: {name: redacted(name, result[name]) for name in result})


def _redact_elements(redactor: Redactor, file: Path) -> str:
    """Returns the file's new digest."""
    with writing(file):
        content = redactor.json(file.read_bytes(), spared=(b"role", b"tag"))
        file.write_bytes(content)
    return hashlib.sha256(content).hexdigest()


def discreet_error(secrets: Secrets, error: CapdError) -> str:
    redactor = Redactor(secrets)
    return redactor.text(error.cause) if error.code == "JS_ERROR" else _in_urls(redactor, error.cause)


def _in_urls(redactor: Redactor, message: str) -> str:
    """A password that is also one of capd's own words must not spoil those."""
    return _URL.sub(lambda url: redactor.text(url[0]), message)
