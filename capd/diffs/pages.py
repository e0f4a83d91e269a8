"""One side of a comparison: its pages, whether they come from a dataset, a baseline or a single picture."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from ..wire.notes import Note
from .boxes import PixelBox

Name = tuple[str, str | None]  # a key, and a device

SPOILING_NOTES = ("UNSETTLED", "WALL", "HTTP_ERROR")


class Setting(Struct, omit_defaults=True):
    """What a picture depends on besides its page. Each is left out where it is not known."""

    browsers: list[str] = []
    fonts: str | None = None
    options: dict[str, Any] | None = None


class Page(Struct, kw_only=True):
    key: str
    device: str | None = None
    address: str | None = None  # its key, if that went by its URL
    picture: Path | None = None
    elements: Path | None = None
    moving: list[PixelBox] = []
    is_cut: bool = False
    fault: str | None = None  # why it cannot be judged
    setting: Setting = field(default_factory=Setting)

    @property
    def name(self) -> Name:
        return self.key, self.device

    def heed(self, notes: Iterable[Note]) -> None:
        for note in notes:
            if note.code in SPOILING_NOTES:
                self.fault = self.fault or f"{note.code}: {note.text}"
            elif note.code == "MOVING":
                self.moving += [PixelBox(*box) for box in note.boxes]
            self.is_cut |= note.code == "CUT"


class Side(Struct):
    pages: dict[Name, Page]
    unfinished: str | None = None  # says which pages it lacks


def page_of_picture(picture: Path, key: str) -> Page:
    """Its elements are in the file beside it, if there is one."""
    elements = picture.with_suffix(".elements.json")
    return Page(key=key, picture=picture, elements=elements if elements.is_file() else None)
