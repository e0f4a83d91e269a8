"""Notes: the one way in which a result that succeeded says "look at this"."""

import re
from typing import Literal

from msgspec import Struct

from .operations.opening import SHARED_OPTIONS

NoteCode = Literal[
    "UNSETTLED",
    "CUT",
    "BLANK",
    "COVERED",
    "REDIRECTED",
    "WALL",
    "HTTP_ERROR",
    "DISMISSED",
    "NO_MATCH",
    "NO_FONT",
]


class Note(Struct, frozen=True):
    """`text` gives the cause and the remedy. It names a field in backticks, as errors do."""

    code: NoteCode
    text: str


_FLAGS = {
    "timeoutMs": "--timeout",
    "waitUntil": "--wait-until",
    "maxHeight": "--max-height",
    "fullPage": "--full-page",
    "selector": "--selector",
    "mask": "--mask",
    **{each.wire_name: each.flag_name for each in SHARED_OPTIONS},
}


def in_flags(text: str) -> str:
    """Reword a note or an error for the command line, where a field is a flag."""
    return re.sub(r"`(\w+)`", lambda field: _FLAGS.get(field[1], field[0]), text)
