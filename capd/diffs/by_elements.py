"""Explains a difference by the elements of both pictures.

An element's own change is a cause. What then moves or stretches around it only follows, and is told in one
`moved`, or not at all. Nothing is listed where the pixels are the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from .boxes import Offset, PixelBox, Shift
from .elements import Element, Node, tree_of
from .layout import Pair, Pressure, near, offset_of, rounding_at, scale_of, unpaired
from .matching import pair_up
from .pictures import bounds
from .residue import Residue
from .results import Change, Kind, Value
from .words import excerpt

_REACH = 32  # in CSS pixels, of what an element draws outside its box, such as a bullet or a shadow
_OVERHANG = 2  # of anti-aliasing, past the box of its element
_MEDIA = ("img", "canvas", "video", "svg")
_STRIPES = ("background-color", "box-shadow")
_LONGEST_TEXT = 500


def explain(
    residue: Residue, before: list[Element], after: list[Element], ignored: Sequence[PixelBox]
) -> list[Change]:
    if not (any(each.style for each in before) and any(each.style for each in after)):
        before, after = (
            [Element(e.box, e.tag, e.parent, text=e.text) for e in each] for each in (before, after)
        )
    return _Explanation(residue, tree_of(before), tree_of(after), ignored).changes()


class _Explanation:
    def __init__(
        self, residue: Residue, before: list[Node], after: list[Node], ignored: Sequence[PixelBox]
    ) -> None:
        pair_up(before, after)
        self._residue, self._before, self._after, self._ignored = residue, before, after, ignored
        self._pictures = bounds(residue.before), bounds(residue.after)
        scale = scale_of(after)
        self._reach = round(_REACH * scale)
        self._pairs = [Pair(node.partner, node, rounding_at(scale)) for node in after if node.partner]
        self._moved = [pair for pair in self._pairs if any(pair.offset)]
        self._named: set[Node] = set()
        self._pressure = Pressure(len(residue.differing))

    def changes(self) -> list[Change]:
        own = [*self._texts(), *self._styles(), *self._arrivals_and_departures()]
        own.sort(key=lambda change: change.box.y)
        own += self._resizes()
        moves, pushes = self._moves()
        self._follow_moves()
        return [*own, *moves, *self._pixels(own), *pushes]

    def _shows(self, *nodes: Node, faintly: bool = False) -> bool:
        boxes = [node.box for node in nodes]
        shares = [box.within(each).area / max(1, box.area) for box in boxes for each in self._ignored]
        if any(shares):
            return max(shares) <= 0.5 and self._residue.touches(*boxes)
        return self._residue.touches(*boxes) or (faintly and any(map(self._residue.grazes, boxes)))

    def _texts(self) -> Iterator[Change]:
        for pair in self._pairs:
            old, new = pair.old, pair.new
            if old.text == new.text:
                continue
            if any(pair.growth):
                self._pressure.add(new.owner, is_text=True)
            self._residue.claim(old.box, new.box)
            self._named.add(new)
            if self._shows(old, new, faintly=True):
                texts = excerpt(old.text, _LONGEST_TEXT, new.text), excerpt(new.text, _LONGEST_TEXT, old.text)
                yield _change("text", old, new, *texts)

    def _styles(self) -> Iterator[Change]:
        """One change for an element and its runs of text."""
        found: dict[Node, Change] = {}
        old_fills, new_fills = ({_fill(node) for node in side} for side in (self._before, self._after))
        for pair in self._pairs:
            old, new = pair.old, pair.new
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
            change = found.setdefault(new.owner, _change("style", old.owner, new.owner, {}, {}))
            assert isinstance(change.before, dict) and isinstance(change.after, dict)
            change.before |= {name: old.style.get(name) for name in names}
            change.after |= {name: new.style.get(name) for name in names}
        return iter(found.values())

    def _arrivals_and_departures(self) -> Iterator[Change]:
        for nodes, pictures in ((self._after, self._pictures[::-1]), (self._before, self._pictures)):
            is_new = nodes is self._after
            for node, has_slid in unpaired(nodes, *pictures):
                old_box, new_box = (None, node.box) if is_new else (node.box, None)
                self._residue.claim(old_box, new_box)
                if has_slid or not self._shows(node):
                    continue
                if _is_wrapper(node):
                    looks = _looks_gained(node)
                    yield Change("style", node.name, node.box, *(looks if is_new else looks[::-1]), node.box)
                    continue
                self._pressure.add(node)
                if is_new:
                    yield Change("added", node.name, node.box, after=_words_in(node))
                else:
                    yield Change("removed", node.name, node.box, _words_in(node), before_box=node.box)

    def _resizes(self) -> Iterator[Change]:
        """A width is handed down to children, and a height up to parents. Each is named where it starts."""

        def precedence(pair: Pair) -> tuple[bool, bool, int]:
            is_wider = bool(pair.growth[0])
            return pair.new.is_text, not is_wider, pair.new.index if is_wider else pair.new.box.area

        sliding = np.zeros(len(self._residue.differing), bool)  # rows in which something began to move
        for pair in self._moved:
            sliding[pair.old.box.slices[0]][:1] |= bool(pair.offset[1]) and not pair.rides_along

        for pair in sorted((pair for pair in self._pairs if any(pair.growth)), key=precedence):
            old, new = pair.old, pair.new
            is_stretched = (
                bool(new.children) and not pair.growth[0] and sliding[old.box.padded(-1).slices[0]].any()
            )
            follows = is_stretched or self._pressure.reaches(pair) or pair.is_cut_off(*self._pictures)
            if new.children:
                self._residue.claim_frame(old.box, new.box)
            else:
                self._residue.claim(old.box, new.box)
            if not (follows or new in self._named) and self._shows(old, new):
                self._named.add(new)
                self._pressure.add(new)
                yield _change("resized", old, new, old.box, new.box)

    def _follow_moves(self) -> None:
        boxes = defaultdict[Offset, list[PixelBox]](list)
        for pair in self._moved:
            boxes[pair.offset].append(pair.new.box)
            # Text, a field's too, is drawn another way at another fraction of a pixel.
            if pair.new.is_text or (pair.offset[0] and "font-size" in pair.new.style):
                self._residue.claim(pair.old.box, pair.new.box)
        for offset, alike in boxes.items():
            region = PixelBox.around(alike).padded(self._reach)
            for each in near(offset, 1):
                self._residue.follow(Shift(region, *each))

    def _moves(self) -> tuple[list[Change], list[Change]]:
        """Those that nothing else explains, and those that follow from another change."""
        groups: dict[Offset, list[Pair]] = {}
        pushed_aside = []
        for pair in self._moved:
            if pair.new in self._named or pair.rides_along or self._pressure.surrounds(pair.new):
                continue
            if not self._shows(pair.old, pair.new):
                continue
            if not (pair.offset[0] and self._pressure.reaches(pair)):
                key = next((each for each in near(pair.offset, pair.rounding) if each in groups), pair.offset)
                groups.setdefault(key, []).append(pair)
            elif self._pressure.reaches(pair, by_text=False):
                pushed_aside.append(pair)

        moves, pushes = [], []
        for group in filter(None, [*groups.values(), pushed_aside]):
            first = group[0]
            shift = Shift(PixelBox.around(pair.new.box for pair in group), *first.offset)
            if group is pushed_aside or (not shift.dx and self._pressure.lies_above(shift)):
                pushes.append(Change.of_push(first.new.name, shift))
            else:
                moves.append((first.new.name, shift))
        moves.sort(key=lambda move: -abs(move[1].dx) - abs(move[1].dy))  # the others made room for it
        return [Change.of_move(*move) for move in moves], pushes

    def _pixels(self, named: list[Change]) -> Iterator[Change]:
        """What is left, each by the smallest element around it. All within one canvas is one change."""
        halos = [change.box.padded(self._reach) for change in named if change.kind != "text"]
        places = _Places(self._after)
        found = defaultdict[Node | PixelBox, list[PixelBox]](list)
        for box in self._residue.rest():
            node = places.smallest_around(box)
            if node and node.tag in _MEDIA:
                found[node].append(box)
            elif not any(halo.holds(box) for halo in halos):
                found[node or box].append(box)
        for owner, boxes in found.items():
            node = owner if isinstance(owner, Node) else None
            dx, dy = offset_of(node) if node else (0, 0)
            for box in [PixelBox.around(boxes)] if node and node.tag in _MEDIA else boxes:
                yield Change("pixels", node.name if node else None, box, before_box=box.shifted(-dx, -dy))


class _Places:
    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = sorted(nodes, key=lambda node: (node.box.area, -node.index))
        self._edges = np.array(
            [(n.box.x, n.box.y, -n.box.right, -n.box.bottom) for n in self._nodes]
        ).reshape(-1, 4)

    def smallest_around(self, box: PixelBox) -> Node | None:
        inner = np.array([box.x, box.y, -box.right, -box.bottom]) + _OVERHANG
        around = np.flatnonzero((self._edges <= inner).all(axis=1))
        return self._nodes[around[0]] if around.size else None


def _change(kind: Kind, old: Node, new: Node, before: Value, after: Value) -> Change:
    return Change(kind, new.name, new.box, before, after, old.box)


def _is_wrapper(node: Node) -> bool:
    """Whether it is on both sides, but listed only where it paints something."""
    return node.tag in ("div", "span") and bool(node.children) and all(each.partner for each in node.children)


def _fill(node: Node) -> tuple[str | None, ...]:
    return node.parent.selector if node.parent else None, node.tag, *map(node.style.get, _STRIPES)


def _looks_gained(node: Node) -> tuple[dict[str, str | None], dict[str, str | None]]:
    names = [name for name in node.style if name != "color"]
    return dict.fromkeys(names), {name: node.style[name] for name in names}


def _words_in(node: Node) -> str:
    return excerpt(" ".join(each.text for each in node.subtree() if each.text), _LONGEST_TEXT)
