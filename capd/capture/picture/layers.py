"""What the daemon and `stitch.py` tell each other. Lengths are in the picture's pixels."""

from typing import Literal

from msgspec import Struct

Edges = tuple[int, int, int, int]  # left, top, right and bottom

# Of the whole screen or of its panel; of a section that stands still, when it first shows whole or at another
# time; or of the screen before any scrolling, for its furniture or its popups.
Role = Literal["screen", "panel", "opening", "stage", "first", "popup"]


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
    boxes: list[
        Edges
    ]  # taken whatever the picture has: furniture, popups that have closed, a stage's first scene


class Evidence(Struct, tag=True):
    """What was on the screen while the page was scrolled."""

    photographs: list[Photograph]
    kept: list[Edges]  # what was hidden for the photographs, so that it shows once
    blocks: list[Edges]  # what changes with the scrolling, and must be shown in one state
    undrawn: list[Edges]  # what Chrome draws only on the screen
    on_screen: Edges  # the viewport, as the tiles were taken
    background: str
    ratio: float
    trails: list[
        Edges
    ] = []  # where something moves with the scrolling, so that two sources would show it twice


class Probe(Struct):
    edges: Edges
    ink: int | None  # how bright it should be, if that is known


class Probes(Struct, tag=True):
    """Places that should have ink in the finished picture."""

    places: list[Probe]


class Patch(Struct):
    edges: Edges
    number: int | None  # of the photograph that it is from, or nothing for the tiles


class Mending(Struct):
    patches: list[Patch] = []  # a later one lies over an earlier one
    torn: list[Edges] = []  # blocks that are left in more than one state
    are_empty: list[bool] = []  # for each probe


Layer = Tile | Mask | Evidence | Probes
