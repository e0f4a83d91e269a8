"""As much of a picture's `elements` as a comparison needs."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from ..wire.errors import CapdError
from .boxes import PixelBox

VERSION = 1


class Element(Struct, omit_defaults=True, gc=False):
    box: PixelBox
    tag: str
    parent: int | None
    selector: str = ""  # 1.1.0 saved neither this nor a style
    style: dict[str, str] = {}
    text: str = ""


class Listing(Struct):
    version: int
    width: int
    height: int
    elements: list[Element]


def read_listing(file: Path) -> Listing:
    try:
        listing = msgspec.json.decode(file.read_bytes(), type=Listing)
    except ValueError as error:
        raise CapdError("BAD_REQUEST", f"the elements in {file} are damaged: {error}") from None
    if listing.version > VERSION:
        raise CapdError("BAD_REQUEST", f"{file} has version {listing.version} of its format: upgrade capd")
    if any(each.parent is not None and not 0 <= each.parent < n for n, each in enumerate(listing.elements)):
        raise CapdError("BAD_REQUEST", f"the elements in {file} are damaged: one comes before its parent")
    return listing


class Node:
    """An element in its tree, and its `partner` in the other picture, once that is found."""

    def __init__(self, index: int, element: Element, parent: "Node | None") -> None:
        self.index, self.parent = index, parent
        self.box, self.tag, self.text = element.box, element.tag, element.text
        self.selector, self.style = element.selector, element.style
        self.children: list[Node] = []
        self.partner: Node | None = None
        self.digest = 0  # of the tags and texts in it
        self.letters = 0  # how much text is in it

    @property
    def is_text(self) -> bool:
        return self.tag == "#text"

    @property
    def name(self) -> str:
        return self.selector or (self.parent.name if self.is_text and self.parent else self.tag)

    @property
    def owner(self) -> "Node":
        """For a run of text, its element, if that is listed."""
        return self.parent if self.is_text and self.parent and self.parent.name == self.name else self

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            yield (node := node.parent)

    def subtree(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


def tree_of(elements: list[Element]) -> list[Node]:
    """In document order."""
    nodes: list[Node] = []
    for index, element in enumerate(elements):
        parent = None if element.parent is None else nodes[element.parent]
        nodes.append(Node(index, element, parent))
        if parent:
            parent.children.append(nodes[-1])
    for node in reversed(nodes):
        node.digest = hash((node.tag, node.text, *(child.digest for child in node.children)))
        node.letters = len(node.text) + sum(child.letters for child in node.children)
    return nodes
