"""Rectangles of a page, as Chrome's screenshots address them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...page.inpage import read
from ...page.tabs.tab import Tab


class Box(NamedTuple):
    """In CSS pixels from the top left of the page."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def of(cls, rectangle: Mapping[str, float]) -> "Box":
        """From a script's `DOMRect`."""
        return cls(*(rectangle[name] for name in cls._fields))

    @property
    def edges(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom, of a box of whole pixels."""
        return int(self.x), int(self.y), int(self.x + self.width), int(self.y + self.height)

    def within(self, other: "Box") -> "Box":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(0, right - x), max(0, bottom - y))

    def grown(self, by: float) -> "Box":
        return Box(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def snapped(self) -> "Box":
        """Chrome paints an edge at the nearest whole CSS pixel, so other rounding shows the neighbours."""
        x, y = nearest(self.x), nearest(self.y)
        return Box(x, y, nearest(self.x + self.width) - x, nearest(self.y + self.height) - y)

    def outward(self) -> "Box":
        """The whole pixels that it touches."""
        x, y = math.floor(round(self.x, 2)), math.floor(round(self.y, 2))
        right, bottom = (math.ceil(round(edge, 2)) for edge in (self.x + self.width, self.y + self.height))
        return Box(x, y, right - x, bottom - y)

    def inward(self, ratio: float) -> "Box":
        """The whole picture pixels inside. At a fractional scale, those on an edge are shared."""
        x, y = (math.ceil(round(edge * ratio, 3)) for edge in (self.x, self.y))
        right, bottom = (math.floor(round(e * ratio, 3)) for e in (self.x + self.width, self.y + self.height))
        return Box(*(round(pixels / ratio, 6) for pixels in (x, y, max(0, right - x), max(0, bottom - y))))


EVERYWHERE = Box(-1e9, -1e9, 2e9, 2e9)


def nearest(value: float) -> int:
    return math.floor(value + 0.5)


@dataclass
class Layout:
    page: Box
    view: Box
    scroll_x: float
    scroll_y: float
    zoom: float  # a phone shrinks a page that was not made for it
    ratio: float  # of the picture's pixels to CSS pixels

    def shows(self, box: Box) -> bool:
        shown = box.within(self.view.snapped())
        return math.isclose(shown.width, box.width) and math.isclose(shown.height, box.height)

    def on_page(self, in_viewport: Box) -> Box:
        x, y, width, height = in_viewport
        return Box(x + self.scroll_x, y + self.scroll_y, width, height).snapped().within(self.page)


async def layout_of(tab: Tab) -> Layout:
    metrics = await tab.channel.call("Page.getLayoutMetrics")
    content, visual = metrics["cssContentSize"], metrics["cssVisualViewport"]
    # Only the layout viewport counts from the left on a right-to-left page, as a screenshot's clip does.
    x, y = metrics["cssLayoutViewport"]["pageX"], metrics["cssLayoutViewport"]["pageY"]
    view = Box(x + visual["offsetX"], y + visual["offsetY"], visual["clientWidth"], visual["clientHeight"])
    # A shrunken page's width has been rounded up.
    width = nearest(view.width) if 0 < content["width"] - view.width < 1 else content["width"]
    # A page forgets an emulated scale once a frame of its own site lies within one of another.
    scale = (tab.viewport and tab.viewport.scale) or await read.pixel_ratio(tab.channel)
    return Layout(Box(0, 0, width, content["height"]), view, x, y, visual["scale"], visual["scale"] * scale)


@dataclass
class Area:
    """What a screenshot will show."""

    box: Box
    layout: Layout
    is_flat: bool = False  # known to be drawn in few layers, and in software

    @property
    def in_viewport(self) -> bool:
        return self.layout.shows(self.box)

    def pixels(self, css: float) -> int:
        return nearest(css * self.layout.ratio)

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels(self.box.width), self.pixels(self.box.height)

    @property
    def in_viewport_terms(self) -> Box:
        """The area, measured from the top left of the viewport."""
        return self.box._replace(x=self.box.x - self.layout.scroll_x, y=self.box.y - self.layout.scroll_y)

    def offset_of(self, x: float, y: float) -> tuple[float, float]:
        """Where a point of the viewport is, in the picture's pixels."""
        origin, ratio = self.in_viewport_terms, self.layout.ratio
        return (x - origin.x) * ratio, (y - origin.y) * ratio

    def in_picture(self, in_viewport: Box) -> Box:
        """The picture's pixels that a box of the viewport lies on."""
        x, y, width, height = in_viewport
        scaled = Box(*self.offset_of(x, y), width * self.layout.ratio, height * self.layout.ratio)
        return scaled.within(Box(0, 0, *self.size))
