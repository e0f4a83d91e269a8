"""The elements of a picture in which some pixels are the screen's. Each is listed as its pixels show it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from .area import Box
from .elements import Element
from .layers import Patch


@dataclass(eq=False)
class _Node:
    element: Element
    is_shown: bool
    is_of_tiles: bool = False
    children: list["_Node"] = field(default_factory=list)


def patched(
    listed: list[Element], on_screens: dict[int, list[Element]], patches: list[Patch], picture: Box
) -> list[Element]:
    """`listed` are those of the tiles, and `on_screens` those of each photograph."""
    if not patches:
        return listed
    top: list[_Node] = []
    nodes: list[_Node] = []
    for element in listed:
        nodes.append(_Node(element, _source(element, patches) is None, is_of_tiles=True))
        (top if element.parent is None else nodes[element.parent].children).append(nodes[-1])
    for number in dict.fromkeys(patch.number for patch in patches if patch.number is not None):
        _add(on_screens[number], number, patches, nodes, top)
    found: list[Element] = []
    _flatten(top, picture, found)
    return found


def _source(element: Element, patches: list[Patch]) -> int | None:
    """The photograph that the pixel in its middle is from."""
    x, y = element.box[0] + element.box[2] // 2, element.box[1] + element.box[3] // 2
    for patch in reversed(patches):
        left, top, right, bottom = patch.edges
        if left <= x < right and top <= y < bottom:
            return patch.number
    return None


def _kind(element: Element) -> object:
    return element.tag, element.role, element.name, element.text, element.box[::2]


def _add(
    elements: list[Element], number: int, patches: list[Patch], nodes: list[_Node], top: list[_Node]
) -> None:
    """Add what a photograph shows. It may show only a part of an element that is known already."""
    first = min((each.box[1] for each in elements), default=0)
    last = max((each.box[1] + each.box[3] for each in elements), default=0)
    known = defaultdict[object, list[_Node]](list)
    for node in nodes:
        if node.element.box[1] < last and node.element.box[1] + node.element.box[3] > first:
            known[_kind(node.element)].append(node)
    own: list[_Node] = []
    for element in elements:
        box, alike = Box(*element.box), known[_kind(element)]
        is_its_own = _source(element, patches) == number
        if same := next((each for each in alike if box.within(Box(*each.element.box)).height), None):
            alike.remove(same)
            _update(same, element, patches, is_its_own=is_its_own)
        else:
            nodes.append(same := _Node(element, is_its_own))
            siblings = top if element.parent is None else own[element.parent].children
            above = (at for at in range(len(siblings), 0, -1) if siblings[at - 1].element.box[1] <= box.y)
            siblings.insert(next(above, 0), same)
        own.append(same)


def _update(node: _Node, element: Element, patches: list[Patch], *, is_its_own: bool) -> None:
    old, new = Box(*node.element.box), Box(*element.box)
    if not node.is_of_tiles:  # each screen may have had a part of it
        top, bottom = min(old.edges[1], new.edges[1]), max(old.edges[3], new.edges[3])
        node.element = replace(element, box=(element.box[0], top, element.box[2], bottom - top))
        node.is_shown |= _source(node.element, patches) is not None
    elif new.within(old) == new:
        node.is_shown = True
    elif is_its_own:
        node.element, node.is_shown = element, True


def _flatten(top: list[_Node], picture: Box, found: list[Element]) -> None:
    pending: list[tuple[Iterator[_Node], int | None]] = [(iter(top), None)]
    while pending:
        siblings, parent = pending[-1]
        if not (node := next(siblings, None)):
            pending.pop()
            continue
        x, y, width, height = map(int, Box(*node.element.box).within(picture))
        if node.is_shown and width and height:
            found.append(replace(node.element, box=(x, y, width, height), parent=parent))
            parent = len(found) - 1
        pending.append((iter(node.children), parent))
