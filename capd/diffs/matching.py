"""Finds each element's partner in the other picture.

Parts that are unmistakable pair wherever they are, and then so do their parents. What lies between those
pairs is aligned in order, by ever looser likeness. What is then left on both sides has moved out of order.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from operator import attrgetter

from rapidfuzz.distance import Levenshtein

from .elements import Node

Likeness = Callable[[Node], Hashable]

_FEWEST_LETTERS = 8  # a shorter text, such as a number, may turn up elsewhere by chance
_content: Likeness = attrgetter("digest", "selector")
_place: Likeness = attrgetter("tag", "selector")
_LIKENESSES: tuple[Likeness, ...] = (
    lambda node: (node.digest, node.selector, *node.style.values()),
    _content,
    lambda node: node.digest if node.letters else (node.digest, node.box.width, node.box.height),
    _place,
    lambda node: (node.tag, node.box.x, node.box.y),
)


def pair_up(before: list[Node], after: list[Node]) -> None:
    """Set `partner` in the nodes that have one."""
    _pair_wholes(_unmistakable(before), _unmistakable(after))
    for node in reversed(after):
        outer, old_outer = node.parent, node.partner and node.partner.parent
        if outer and old_outer and _place(outer) == _place(old_outer):
            _pair(old_outer, outer)
    anchors = [(-1, -1), *_pairs_in_order(after), (len(before), len(after))]
    for (old_start, new_start), (old_end, new_end) in pairwise(anchors):
        _align(before[old_start + 1 : old_end], after[new_start + 1 : new_end], _LIKENESSES)
    _pair_wholes(*(_lone([node for node in nodes if not node.partner]) for nodes in (before, after)))


def _pair(old: Node, new: Node) -> None:
    if not (old.partner or new.partner):
        old.partner, new.partner = new, old


def _pair_wholes(before: list[Node], after: list[Node]) -> None:
    originals = {_content(node): node for node in before}
    for node in after:
        if (original := originals.get(_content(node))) and not (node.partner or original.partner):
            for old, new in zip(original.subtree(), node.subtree(), strict=True):
                _pair(old, new)


def _lone(nodes: list[Node]) -> list[Node]:
    counts = Counter(map(_content, nodes))
    return [node for node in nodes if counts[_content(node)] == 1]


def _unmistakable(nodes: list[Node]) -> list[Node]:
    counts = Counter(map(_place, nodes))
    return [node for node in _lone(nodes) if node.letters >= _FEWEST_LETTERS or counts[_place(node)] == 1]


def _pairs_in_order(after: list[Node]) -> list[tuple[int, int]]:
    """The indexes of the most pairs that have one order on both sides: a longest increasing subsequence."""
    pairs = [(node.partner.index, node.index) for node in after if node.partner]
    ends: list[int] = []
    lengths = []
    for old, _ in pairs:
        lengths.append(length := bisect_left(ends, old))
        ends[length : length + 1] = [old]
    kept: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(kept) - 1:
            kept.append(pair)
    return kept[::-1]


def _align(before: list[Node], after: list[Node], likenesses: Sequence[Likeness]) -> None:
    before, after = ([node for node in nodes if not node.partner] for nodes in (before, after))
    if not (before and after and likenesses):
        return
    keys = ([hash(likenesses[0](node)) for node in nodes] for nodes in (before, after))
    old_end = new_end = 0
    for old_start, new_start, size in Levenshtein.opcodes(*keys).as_matching_blocks():  # the last is empty
        _align(before[old_end:old_start], after[new_end:new_start], likenesses[1:])
        old_end, new_end = old_start + size, new_start + size
        for old, new in zip(before[old_start:old_end], after[new_start:new_end], strict=True):
            _pair(old, new)
