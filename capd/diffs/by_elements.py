"""Explains a difference by the elements of both pictures.

An element's own change is a cause. What then moves or stretches around it only follows, and is told in one
`moved`, or not at all. Nothing is listed where the pixels are the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from .boxes import Box, Offset, Shift
from .elements import Element, Node, tree_of
from .matching import pair_up
from .pictures import bounds
from .residue import Residue
from .results import Change, Kind, Value
from .words import excerpt

_ROUNDING = 1  # a box that moves by a fraction of a pixel is snapped another way
_REACH = 32  # of what an element draws outside its box, such as a bullet or a shadow
_MEDIA = ("img", "canvas", "video", "svg")
_STRIPES = ("background-color", "box-shadow")
_LONGEST_TEXT = 500


class Pair(NamedTuple):
    old: Node
    new: Node

    @property
    def offset(self) -> Offset:
        return self.new.box.x - self.old.box.x, self.new.box.y - self.old.box.y

    @property
    def growth(self) -> Offset:
        """In width and in height, without what rounding does to a box that has moved."""
        old, new = self.old.box, self.new.box
        slack = _ROUNDING if any(self.offset) else 0
        wider, taller = new.width - old.width, new.height - old.height
        return wider * (abs(wider) > slack), taller * (abs(taller) > slack)

    def change(self, kind: Kind, before: Value, after: Value) -> Change:
        return Change(kind, self.new.name, self.new.box, before, after, self.old.box)


def explain(
    residue: Residue, before: list[Element], after: list[Element], ignored: Sequence[Box]
) -> list[Change]:
    if not (any(each.style for each in before) and any(each.style for each in after)):
        before, after = (
            [Element(e.box, e.tag, e.parent, text=e.text) for e in each] for each in (before, after)
        )
    return _Explanation(residue, tree_of(before), tree_of(after), ignored).changes()


class _Explanation:
    def __init__(
        self, residue: Residue, before: list[Node], after: list[Node], ignored: Sequence[Box]
    ) -> None:
        pair_up(before, after)
        self._residue, self._before, self._after, self._ignored = residue, before, after, ignored
        self._pairs = [Pair(node.partner, node) for node in after if node.partner]
        self._named: set[Node] = set()
        self._pressure = _Pressure(len(residue.differing))

    def changes(self) -> list[Change]:
        own = [*self._texts(), *self._styles(), *self._arrivals(), *self._departures()]
        own.sort(key=lambda change: change.box.y)
        own += self._resizes()
        moves, pushes = self._moves()
        return [*own, *moves, *self._pixels(own), *pushes]

    def _shows(self, *nodes: Node, faintly: bool = False) -> bool:
        boxes = [node.box for node in nodes]
        shares = [box.within(each).area / max(1, box.area) for box in boxes for each in self._ignored]
        if any(shares):
            return max(shares) <= 0.5 and self._residue.touches(*boxes)
        return self._residue.touches(*boxes) or (faintly and any(map(self._residue.grazes, boxes)))

    def _texts(self) -> Iterator[Change]:
        for pair in self._pairs:
            old, new = pair
            if old.text == new.text:
                continue
            if any(pair.growth):
                self._pressure.add(new.owner, is_text=True)
            self._residue.claim(old.box, new.box)
            self._named.add(new)
            if self._shows(old, new, faintly=True):
                yield pair.change(
                    "text",
                    excerpt(old.text, _LONGEST_TEXT, new.text),
                    excerpt(new.text, _LONGEST_TEXT, old.text),
                )

    def _styles(self) -> Iterator[Change]:
        """One change for an element and its runs of text."""
        found: dict[Node, Change] = {}
        old_fills, new_fills = ({_fill(node) for node in side} for side in (self._before, self._after))
        for pair in self._pairs:
            old, new = pair
            names = [name for name in old.style | new.style if old.style.get(name) != new.style.get(name)]
            if new.children and new.tag != "svg" and "color" in names:
                names.remove("color")  # it shows only in the text, which tells of it itself
            # A thin border between a darker and a lighter colour changes just as anti-aliasing does.
            if not (names and self._shows(old, new, faintly=True)):
                continue
            media = [each.box for each in islice(new.subtree(), 1, None) if each.tag in _MEDIA]
            self._residue.claim(old.box, new.box, sparing=media)
            is_restriped = pair.offset[1] and _fill(new) in old_fills and _fill(old) in new_fills
            if is_restriped and {*names} <= {*_STRIPES}:
                continue  # a row that was pushed into the place of another
            self._named.update((new, new.owner))
            if any(pair.growth) or "padding" in names:
                self._pressure.add(new.owner)
            subject = Pair(old.owner, new.owner)
            change = found.setdefault(new.owner, subject.change("style", {}, {}))
            assert isinstance(change.before, dict) and isinstance(change.after, dict)
            change.before |= {name: old.style.get(name) for name in names}
            change.after |= {name: new.style.get(name) for name in names}
        return iter(found.values())

    def _arrivals(self) -> Iterator[Change]:
        is_same_size = len(self._residue.before) == len(self._residue.after)
        for node, slid_in in _unpaired(self._after, bounds(self._residue.before), is_same_size):
            self._residue.claim(None, node.box)
            if slid_in or not self._shows(node):
                continue
            if _is_wrapper(node):
                yield Change("style", node.name, node.box, *_looks_gained(node), node.box)
            else:
                self._pressure.add(node)
                yield Change("added", node.name, node.box, after=_words_in(node))

    def _departures(self) -> Iterator[Change]:
        is_same_size = len(self._residue.before) == len(self._residue.after)
        for node, slid_out in _unpaired(self._before, bounds(self._residue.after), is_same_size):
            self._residue.claim(node.box, None)
            if slid_out or not self._shows(node):
                continue
            if _is_wrapper(node):
                yield Change("style", node.name, node.box, *_looks_gained(node)[::-1], node.box)
            else:
                self._pressure.add(node)
                yield Change("removed", node.name, node.box, _words_in(node), before_box=node.box)

    def _resizes(self) -> Iterator[Change]:
        """A width is handed down to children, and a height up to parents. Each is named where it starts."""

        def precedence(pair: Pair) -> tuple[bool, bool, int]:
            is_wider = bool(pair.growth[0])
            return pair.new.is_text, not is_wider, pair.new.index if is_wider else pair.new.box.area

        sliding = np.zeros(len(self._residue.differing), bool)  # rows in which something began to move
        for pair in self._pairs:
            sliding[pair.old.box.slices[0]][:1] |= bool(pair.offset[1]) and not _rides_along(pair)

        for pair in sorted((pair for pair in self._pairs if any(pair.growth)), key=precedence):
            old, new = pair
            is_stretched = (
                bool(new.children) and not pair.growth[0] and sliding[old.box.padded(-1).slices[0]].any()
            )
            follows = is_stretched or self._pressure.reaches(new) or self._is_cut_off(pair)
            if new.children:
                self._residue.claim_frame(old.box, new.box)
            else:
                self._residue.claim(old.box, new.box)
            if not (follows or new in self._named) and self._shows(old, new):
                self._named.add(new)
                self._pressure.add(new)
                yield pair.change("resized", old.box, new.box)

    def _is_cut_off(self, pair: Pair) -> bool:
        """Whether its box has another size only since the picture's edge hides more of it, or less."""
        sides = zip(pair, (bounds(self._residue.before), bounds(self._residue.after)), strict=True)
        at_edges = [(node.box.right >= edge.right, node.box.bottom >= edge.bottom) for node, edge in sides]
        return all(
            not pair.growth[axis] or (pair.offset[axis] and any(each[axis] for each in at_edges))
            for axis in (0, 1)
        )

    def _moves(self) -> tuple[list[Change], list[Change]]:
        """Those that nothing else explains, and those that follow from another change."""
        exact = defaultdict[Offset, list[Box]](list)
        groups: dict[Offset, list[Pair]] = {}
        pushed_aside = []
        for pair in self._pairs:
            if not any(pair.offset):
                continue
            old, new = pair
            exact[pair.offset].append(new.box)
            # Text, a field's too, is drawn another way at another fraction of a pixel.
            if new.is_text or (pair.offset[0] and "font-size" in new.style):
                self._residue.claim(old.box, new.box)
            if new in self._named or _rides_along(pair) or self._pressure.surrounds(new):
                continue
            if not self._shows(old, new):
                continue
            if not (pair.offset[0] and self._pressure.reaches(new)):
                key = next((near for near in _near(pair.offset) if near in groups), pair.offset)
                groups.setdefault(key, []).append(pair)
            elif self._pressure.reaches(new, by_text=False):
                pushed_aside.append(pair)
        for offset, boxes in exact.items():
            for near in _near(offset):
                self._residue.follow(Shift(Box.around(boxes).padded(_REACH), *near))

        moves, pushes = [], []
        for group in filter(None, [*groups.values(), pushed_aside]):
            name, shift = (
                group[0].new.name,
                Shift(Box.around(pair.new.box for pair in group), *group[0].offset),
            )
            if group is pushed_aside or (not shift.dx and self._pressure.lies_above(shift)):
                pushes.append(Change.of_push(name, shift))
            else:
                moves.append((name, shift))
        moves.sort(key=lambda move: -abs(move[1].dx) - abs(move[1].dy))  # the others made room for it
        return [Change.of_move(*move) for move in moves], pushes

    def _pixels(self, named: list[Change]) -> Iterator[Change]:
        """What is left, each by the smallest element around it. All within one canvas is one change."""
        halos = [change.box.padded(_REACH) for change in named if change.kind != "text"]
        places = _Places(self._after)
        found = defaultdict[Node | Box, list[Box]](list)
        for box in self._residue.rest():
            node = places.smallest_around(box)
            if node and node.tag in _MEDIA:
                found[node].append(box)
            elif not any(halo.holds(box) for halo in halos):
                found[node or box].append(box)
        for owner, boxes in found.items():
            node = owner if isinstance(owner, Node) else None
            dx, dy = Pair(node.partner, node).offset if node and node.partner else (0, 0)
            for box in [Box.around(boxes)] if node and node.tag in _MEDIA else boxes:
                yield Change("pixels", node.name if node else None, box, before_box=box.shifted(-dx, -dy))


class _Pressure:
    """Where something takes up more room or less, and so may stretch or push its neighbours."""

    def __init__(self, height: int) -> None:
        self._rows = np.zeros(height, bool)
        self._rows_but_for_text = np.zeros(height, bool)
        self._top = height
        self._sources: set[Node] = set()

    def add(self, node: Node, *, is_text: bool = False) -> None:
        """A cell's width is that of its whole column, and text flows on through its whole paragraph."""
        table = next((each for each in node.ancestors() if each.tag == "table"), None)
        paragraph = node.parent if node.parent and node.parent.tag == "p" else None
        rows, _ = (table or paragraph or node).box.slices
        self._rows[rows] = True
        self._rows_but_for_text[rows] |= not is_text
        self._top = min(self._top, node.box.y)
        self._sources.add(node)

    def surrounds(self, node: Node) -> bool:
        return not self._sources.isdisjoint(node.ancestors())

    def reaches(self, node: Node, *, by_text: bool = True) -> bool:
        rows = self._rows if by_text else self._rows_but_for_text
        boxes = [node.box, *([node.partner.box] if node.partner else [])]
        return any(rows[box.slices[0]].any() for box in boxes)

    def lies_above(self, shift: Shift) -> bool:
        return self._top < max(shift.source.bottom, shift.box.bottom)


class _Places:
    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = sorted(nodes, key=lambda node: (node.box.area, -node.index))
        self._edges = np.array(
            [(n.box.x, n.box.y, -n.box.right, -n.box.bottom) for n in self._nodes]
        ).reshape(-1, 4)

    def smallest_around(self, box: Box) -> Node | None:
        inner = np.array([box.x, box.y, -box.right, -box.bottom]) + _ROUNDING + 1
        around = np.flatnonzero((self._edges <= inner).all(axis=1))
        return self._nodes[around[0]] if around.size else None


def _unpaired(nodes: list[Node], other_picture: Box, is_same_size: bool) -> Iterator[tuple[Node, bool]]:
    """The outermost nodes without a partner, and whether each has only slid out of the other picture.

    That is so if moving like the element before it takes it out of a picture or a panel that kept its size.
    """
    offset = (0, 0)
    for node in nodes:
        if node.partner:
            offset = Pair(node, node.partner).offset
        elif not node.parent or node.parent.partner or _is_wrapper(node.parent):
            windows = [other_picture] if is_same_size else []
            windows += [
                each.box for each in node.ancestors() if each.partner and each.partner.box == each.box
            ]
            there = node.box.shifted(*offset)
            yield node, any(offset) and any(there.within(each).area * 2 < there.area for each in windows)


def _is_wrapper(node: Node) -> bool:
    """Whether it is on both sides, but listed only where it paints something."""
    return node.tag in ("div", "span") and bool(node.children) and all(each.partner for each in node.children)


def _fill(node: Node) -> tuple[str | None, ...]:
    return node.parent.selector if node.parent else None, node.tag, *map(node.style.get, _STRIPES)


def _looks_gained(node: Node) -> tuple[dict[str, str | None], dict[str, str | None]]:
    names = [name for name in node.style if name != "color"]
    return dict.fromkeys(names), {name: node.style[name] for name in names}


def _rides_along(pair: Pair) -> bool:
    outer = next((each for each in pair.new.ancestors() if each.partner), None)
    if not (outer and outer.partner):
        return False
    offset = Pair(outer.partner, outer).offset
    return any(offset) and offset in _near(pair.offset)


def _near(offset: Offset) -> list[Offset]:
    """The offset, and what rounding may make of it."""
    across, down = ([each, each - _ROUNDING, each + _ROUNDING] if each else [0] for each in offset)
    return [(dx, dy) for dx in across for dy in down]


def _words_in(node: Node) -> str:
    return excerpt(" ".join(each.text for each in node.subtree() if each.text), _LONGEST_TEXT)
