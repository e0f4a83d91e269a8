"""What the daemon and `stitch.py` tell each other. Lengths are in the picture's pixels."""

from typing import Literal

from msgspec import Struct

Edges = tuple[int, int, int, int]  # left, top, right and bottom

# Of the whole screen or of its panel; of a section that stands still; or of the screen before any scrolling.
Role = Literal["screen", "panel", "stage", "popup"]


class Tile(Struct, tag=True):
    left: int
    top: int
    png: bytes


class Mask(Struct, tag=True):
    edges: Edges


class Photograph(Struct):
    number: int
    role: Role
    edges: Edges
    png: bytes
    masks: list[Edges]  # in its own pixels
    boxes: list[Edges]  # of the popups that have closed since


class Evidence(Struct, tag=True):
    """What was on the screen while the page was scrolled."""

    photographs: list[Photograph]
    kept: list[Edges]  # what was hidden for the photographs, so that it shows once
    undrawn: list[Edges]  # what Chrome draws only on the screen
    on_screen: Edges  # the viewport, as the tiles were taken
    background: str
    ratio: float


class Patch(Struct):
    edges: Edges
    number: int | None  # of the photograph that it is from, or nothing for the tiles


Layer = Tile | Mask | Evidence
