"""Keeps a session's secrets out of the results, notes and errors that a job writes to its own files."""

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
from ..wire.excerpts import QUOTED
from ..wire.notes import Note

_NAMES, _BODIES = ("url", "title"), ("html", "text", "markdown")
_URL = re.compile(r"://\S+")


async def discreet_result(group: TabGroup, result: Json) -> Json:
    """Redact what the page has had a say in: its URL, title and content, and a script's value."""
    # An anonymous visitor's cookie, such as a city or a search, may be the page's own words.
    if not group.secrets.has_values():
        return result
    redactor = Redactor(group.secrets, group.credentials.secrets())

    def redacted(name: str, value: object) -> object:
        if name == "value":
            return Raw(redactor.json(json.encode(value)))
        if isinstance(value, dict) and name in ("screenshot", "pdf"):
            return _redact_still(redactor, value)
        if isinstance(value, str) and name in _BODIES:
            return redactor.body(value.encode()).decode(errors="replace")
        return redactor.text(value) if isinstance(value, str) and name in _NAMES else value

    return await trio.to_thread.run_sync(lambda: {name: redacted(name, result[name]) for name in result})


def _redact_still(redactor: Redactor, still: Json) -> Json:
    if "uncovered" in still:
        still = still | {"uncovered": [*map(redactor.redacted, still["uncovered"])]}
    if "elements" in still:
        still = still | {"elementsSha256": _redact_elements(redactor, Path(still["elements"]))}
    return still


def _redact_elements(redactor: Redactor, file: Path) -> str:
    """Returns the file's new digest."""
    with writing(file):
        content = redactor.json(file.read_bytes(), spared=(b"role", b"tag"))
        file.write_bytes(content)
    return hashlib.sha256(content).hexdigest()


def discreet_notes(group: TabGroup, notes: list[Note]) -> list[Note]:
    if not group.secrets.has_values():
        return notes
    redactor = Redactor(group.secrets, group.credentials.secrets())
    return [replace(note, text=_in_citations(redactor, note.text)) for note in notes]


def discreet_error(secrets: Secrets, error: CapdError) -> str:
    redactor = Redactor(secrets)
    return redactor.text(error.cause) if error.code == "JS_ERROR" else _in_citations(redactor, error.cause)


def _in_citations(redactor: Redactor, message: str) -> str:
    """Redact only URLs and quotations: a password that is one of capd's own words must not spoil those."""
    message = QUOTED.sub(lambda quoted: _in_quotation(redactor, quoted[0]), message)
    return _URL.sub(lambda url: redactor.text(url[0]), message)


def _in_quotation(redactor: Redactor, quoted: str) -> str:
    # Backticks are around capd's names. A fragment hidden in a selector would tell how a password begins.
    return quoted if quoted.startswith("`") else redactor.text(quoted, fragments=False)
