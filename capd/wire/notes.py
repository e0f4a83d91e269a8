"""Notes: the one way in which a result that succeeded says "look at this"."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from . import Json
from .remedies import Remedy, Wording, with_advice

NoteCode = Literal[
    "UNSETTLED",
    "MOVING",
    "CUT",
    "BLANK",
    "COVERED",
    "REDIRECTED",
    "WALL",
    "HTTP_ERROR",
    "DISMISSED",
    "NO_MATCH",
    "NO_FONT",
    "NOT_ARCHIVED",
]


class Note(Struct, frozen=True, omit_defaults=True):
    """`text` gives the cause. A reply has the note `worded`, with the remedies as part of its text."""

    code: NoteCode
    text: str
    remedies: tuple[Remedy, ...] = ()
    boxes: tuple[tuple[int, int, int, int], ...] = ()  # x, y, width and height, in the picture's pixels

    def worded(self, wording: Wording) -> "Note":
        return Note(self.code, with_advice(self.text, self.remedies, wording), boxes=self.boxes)


def no_request_matched(idle: Iterable[tuple[str, str]]) -> list[Note]:
    """Tell of globs that had no effect, each with what it is for. A typo in one would pass in silence."""
    named = " or ".join(f"{purpose} {glob!r}" for purpose, glob in idle)
    return [Note("NO_MATCH", f"no request matched {named}")] if named else []


def merged(*notes: Iterable[Note]) -> list[Note]:
    """Join lists of notes. A repeat is dropped, but two causes with one code are both kept."""
    joined = list(dict.fromkeys(note for each in notes for note in each))
    return [
        note
        for at, note in enumerate(joined)
        if not any(_takes_in(later, note) for later in joined[at + 1 :])
    ]


def _takes_in(later: Note, earlier: Note) -> bool:
    """A picture lists all that the archive lacked, also what the navigation and the steps have listed."""
    is_a_list = later.code == earlier.code == "NOT_ARCHIVED"
    return is_a_list and {*earlier.text.split("; ")} <= {*later.text.split("; ")}


def notes_of(result: Json) -> list[Note]:
    return msgspec.convert(result.get("notes", []), list[Note])


def dismissals(results: Iterable[Json]) -> list[Note]:
    """Return the notes of a load and its steps that a later look at the page cannot give again."""
    return merged(note for result in results for note in notes_of(result) if note.code == "DISMISSED")
