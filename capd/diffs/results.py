"""What a comparison returns, as `--json` prints it."""

from typing import Literal

from msgspec import Struct

from .boxes import PixelBox, Shift

Kind = Literal["text", "style", "added", "removed", "moved", "resized", "pixels"]
Verdict = Literal["changed", "added", "removed", "unjudged", "same"]
Value = str | dict[str, str | None] | PixelBox | None

_EDGE = 2


class Change(Struct, rename="camel", gc=False):
    kind: Kind
    selector: str | None
    box: PixelBox  # in the new picture, but for what was removed
    before: Value = None
    after: Value = None
    before_box: PixelBox | None = None
    pushed: bool = False  # a move that follows from another change

    @classmethod
    def of_move(cls, selector: str | None, shift: Shift) -> "Change":
        return cls("moved", selector, shift.box, shift.source, shift.box, shift.source)

    @classmethod
    def of_push(cls, selector: str | None, shift: Shift) -> "Change":
        """What was only pushed along is marked by its leading edge, and not as a whole."""
        edge = shift.box._replace(height=_EDGE) if shift.dy else shift.box._replace(width=_EDGE)
        old_edge = edge.shifted(-shift.dx, -shift.dy)
        return cls("moved", selector, edge, shift.source, shift.box, old_edge, pushed=True)


class PageResult(Struct, rename="camel", gc=False):
    key: str
    device: str | None
    verdict: Verdict
    changes: list[Change] = []
    more_changes: int = 0
    reason: str | None = None
    ignored: list[PixelBox] = []


class Cause(Struct):
    text: str
    pages: int


class Comparison(Struct):
    passed: bool
    pages: list[PageResult]
    causes: list[Cause]
    warnings: list[str]


class Approval(Struct):
    passed: bool  # no page was refused
    pages: list[PageResult]
