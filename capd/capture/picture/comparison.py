"""Compares a picture with what was on the screen, and mends it with the screen's pixels. Part of `stitch.py`.

Two accounts of a place can differ because one lacks something, or because something moves with the scrolling.
So the one that clearly shows more is taken. Otherwise the screen is believed, if it agrees with itself.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby

from PIL import Image, ImageChops, ImageColor

from .layers import Edges, Evidence, Mending, Patch, Photograph, Probe, Role

MASK_COLOUR = "#ff00ff"

# In CSS pixels.
_GRAIN = 4  # finer differences are averaged
_CELL = 16  # about a letter
_NEAR = 64  # differences that are nearer than this are of one thing

_RIM = 4  # in grains: the height of a strip around a single line
_SEAM = 2  # rows of the picture, to either side of where two patches meet

_FAINTEST = 6  # of 255
_PALE = 24  # a colour nearer than this to another is not clearly more
_DETAIL_WEIGHT = 10  # text or a picture counts for more than a plain colour
_CLEARLY = 1.3


def _shared(a: Edges, b: Edges) -> Edges | None:
    left, top, right, bottom = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return (left, top, right, bottom) if left < right and top < bottom else None


def _stretches(rows: Sequence[int], start: int) -> Iterator[tuple[int, int, int]]:
    """Each run of equal values, with the numbers of its first row and of the row after its last."""
    for value, equal in groupby(rows):
        end = start + len(list(equal))
        yield value, start, end
        start = end


@dataclass
class _Sheet:
    """An image that lies somewhere on the picture. All edges are the picture's."""

    image: Image.Image
    left: int = 0
    top: int = 0

    @property
    def edges(self) -> Edges:
        return self.left, self.top, self.left + self.image.width, self.top + self.image.height

    def crop(self, edges: Edges) -> Image.Image:
        left, top, right, bottom = edges
        return self.image.crop((left - self.left, top - self.top, right - self.left, bottom - self.top))

    def copy_from(self, other: "_Sheet", edges: Edges) -> None:
        self.image.paste(other.crop(edges), (edges[0] - self.left, edges[1] - self.top))


def _distance(a: Image.Image, b: Image.Image) -> Image.Image:
    return reduce(ImageChops.lighter, ImageChops.difference(a, b).split())


def _has_edge(sheet: _Sheet, band: Edges) -> bool:
    """Whether the band's first row differs from its last, along most of its width."""
    if _shared(band, sheet.edges) != band:
        return False
    left, top, right, bottom = band
    distance = _distance(
        sheet.crop((left, top, right, top + 1)), sheet.crop((left, bottom - 1, right, bottom))
    )
    return sum(distance.histogram()[_PALE:]) > (right - left) / 2


def _detail(image: Image.Image, cell: int) -> Image.Image:
    """How much each cell varies both across and down, which the straight edge of a box does not."""
    grey = image.convert("L")
    across, down = grey.copy(), grey.copy()
    across.paste(grey, (1, 0))
    down.paste(grey, (0, 1))
    return ImageChops.darker(*(ImageChops.difference(grey, each).reduce(cell) for each in (across, down)))


def _cells_above(a: Image.Image, b: Image.Image, factor: float, margin: int) -> int:
    bar = b.point(lambda level: min(255, round(level * factor) + margin))
    return sum(ImageChops.subtract(a, bar).histogram()[1:])


def is_empty(picture: Image.Image, probe: Probe) -> bool:
    """Whether a place has no ink. Text of its background's colour has none on the screen either."""
    image = picture.crop(probe.edges).convert("RGB")
    if image.getpixel((image.width // 2, image.height // 2)) == ImageColor.getrgb(MASK_COLOUR):
        return False
    if any(_detail(image, 1).histogram()[_FAINTEST:]):
        return False
    return probe.ink is None or abs(image.convert("L").tobytes()[0] - probe.ink) > 2 * _PALE


class Comparison:
    def __init__(self, picture: Image.Image, evidence: Evidence) -> None:
        self._picture, self._evidence = _Sheet(picture), evidence
        self._grain, self._cell = (max(1, round(size * evidence.ratio)) for size in (_GRAIN, _CELL))
        # At a fractional scale, a screen may lie half a pixel off.
        self._tolerance = _FAINTEST + (0 if evidence.ratio.is_integer() else 128 // self._grain)
        self._patches: list[Patch] = []

    def mend(self) -> Mending:
        """Returns where the pixels now come from."""
        photographs = [
            each for each in self._evidence.photographs if _shared(each.edges, self._picture.edges)
        ]
        screens = [each for each in photographs if each.role in ("screen", "panel")]
        tiles = _Sheet(self._picture.image.copy()) if self._evidence.blocks or self._evidence.trails else None
        for run in self._runs(screens):
            self._mend_with_screens(run)
        if tiles:
            self._mend_trails(tiles, screens)
        torn = self._mend_tears(tiles, screens) if tiles else []
        self._take_boxes(photographs, "first")
        # A stage is as it began, unless it clearly shows more at another time.
        for role, least in (("opening", 0), ("stage", 1)):
            for photograph in (each for each in photographs if each.role == role):
                sheet = self._open(photograph)
                edges = self._on_picture(sheet.edges, sheet)
                if edges and self._verdict(self._picture, sheet, edges) >= least:
                    self._patch(sheet, edges, photograph.number)
        self._take_boxes(photographs, "opening", "stage")
        self._take_boxes(photographs, "popup")
        return Mending(self._patches, torn)

    def _take_boxes(self, photographs: list[Photograph], *roles: Role) -> None:
        for photograph in (each for each in photographs if each.role in roles and each.boxes):
            sheet = self._open(photograph)
            for edges in filter(None, (self._on_picture(box, sheet) for box in photograph.boxes)):
                self._patch(sheet, edges, photograph.number)

    def _patch(self, sheet: _Sheet, edges: Edges, number: int | None) -> None:
        self._picture.copy_from(sheet, edges)
        self._patches.append(Patch(edges, number))

    def _mend_tears(self, tiles: _Sheet, screens: list[Photograph]) -> list[Edges]:
        """A block is torn if it has an edge, where two patches meet, that none of its sources has.

        It is taken from one source that has all of it. Returns those that would lose by that.
        """
        picture, torn = self._picture, []
        seams = {row for patch in self._patches for row in patch.edges[1::2]}
        for block in filter(None, (self._on_picture(box, picture) for box in self._evidence.blocks)):
            left, top, right, bottom = block
            inner = seams.intersection(range(top + 2 * _SEAM, bottom - 2 * _SEAM))
            bands = [(left, row - _SEAM, right, row + _SEAM) for row in inner]
            if not (
                bands := [band for band in bands if _has_edge(picture, band) and not _has_edge(tiles, band)]
            ):
                continue
            sheets = {each.number: self._open(each) for each in screens if _shared(each.edges, block)}
            if all(any(_has_edge(sheet, band) for sheet in sheets.values()) for band in bands):
                continue
            whole, number = self._fullest(tiles, sheets, block)
            if self._verdict(whole, picture, block) > 0:
                torn.append(block)
            else:
                self._replace(block, whole, number, tiles)
        return torn

    def _mend_trails(self, tiles: _Sheet, screens: list[Photograph]) -> None:
        for trail in filter(None, (self._on_picture(box, tiles) for box in self._evidence.trails)):
            parts = [part for patch in self._patches if (part := _shared(patch.edges, trail))]
            if parts and parts[-1] != trail:
                sheets = {each.number: self._open(each) for each in screens if _shared(each.edges, trail)}
                self._replace(trail, *self._fullest(tiles, sheets, trail), tiles)

    def _fullest(self, tiles: _Sheet, sheets: dict[int, _Sheet], block: Edges) -> tuple[_Sheet, int | None]:
        """Of the sources that have all of a block, the one that shows most, and its number."""
        whole, number = tiles, None
        for candidate, sheet in sheets.items():
            if _shared(block, sheet.edges) == block and self._verdict(whole, sheet, block) > 0:
                whole, number = sheet, candidate
        return whole, number

    def _replace(self, block: Edges, sheet: _Sheet, number: int | None, tiles: _Sheet) -> None:
        self._patch(sheet, block, number)
        for kept in filter(None, (_shared(box, block) for box in self._evidence.kept)):
            self._patch(tiles, kept, None)

    def _on_picture(self, edges: Edges, sheet: _Sheet) -> Edges | None:
        return (shared := _shared(edges, sheet.edges)) and _shared(shared, self._picture.edges)

    def _open(self, photograph: Photograph) -> _Sheet:
        image = Image.open(io.BytesIO(photograph.png)).convert(self._picture.image.mode)
        for mask in photograph.masks:
            image.paste(MASK_COLOUR, mask)
        return _Sheet(image, *photograph.edges[:2])

    @staticmethod
    def _runs(screens: list[Photograph]) -> Iterator[list[Photograph]]:
        """Screens that follow each other down one column, with no gap."""
        run: list[Photograph] = []
        for screen in sorted(screens, key=lambda each: (each.role, each.edges[::2], each.edges[1])):
            if run and (screen.edges[::2] != run[-1].edges[::2] or screen.edges[1] > run[-1].edges[3]):
                yield run
                run = []
            run.append(screen)
        if run:
            yield run

    def _mend_with_screens(self, run: list[Photograph]) -> None:
        picture, evidence = self._picture, self._evidence
        screens, sources, unsteady = self._join(run)
        if run[0].role == "screen":
            unsteady.append(evidence.on_screen)  # there, the picture is itself what a reader saw
        kept = [edges for box in evidence.kept if (edges := self._on_picture(box, screens))]
        for edges in kept:
            screens.copy_from(picture, edges)

        def take(edges: Edges) -> None:
            picture.copy_from(screens, edges)
            left, top, right, bottom = edges
            for number, first, last in _stretches(sources[top - screens.top : bottom - screens.top], top):
                self._patches.append(Patch((left, first, right, last), number))
            self._patches += [Patch(part, None) for box in kept if (part := _shared(box, edges))]

        for box in evidence.undrawn if run[0].role == "screen" else []:
            if undrawn := self._on_picture(box, screens):
                take(undrawn)
        if compared := self._on_picture(screens.edges, screens):
            for strip in self._strips(picture, screens, compared):
                is_steady = not any(_shared(strip, edges) for edges in unsteady)
                if self._verdict(picture, screens, strip) + is_steady > 0:
                    take(strip)

    def _join(self, run: list[Photograph]) -> tuple[_Sheet, list[int], list[Edges]]:
        """One sheet of all the screens, the photograph that each row is from, and where they disagree."""
        left, top, right, _ = run[0].edges
        height = max(each.edges[3] for each in run) - top
        joined = _Sheet(Image.new(self._picture.image.mode, (right - left, height)), left, top)
        sources, unsteady, reached = [run[0].number] * height, [], top
        for photograph in run:
            sheet = self._open(photograph)
            start, end = sheet.top, photograph.edges[3]
            middle = (start + min(reached, end)) // 2
            is_taken = [row >= middle for row in range(start, end)]
            overlap = _shared((left, top, right, reached), sheet.edges)
            for strip in self._strips(joined, sheet, overlap) if overlap else []:
                first, last = strip[1], strip[3]
                nearer_edge = (last >= reached) - (first <= start)
                if nearer_edge and last - first <= _RIM * self._grain:
                    verdict = nearer_edge  # a line along a screen's edge is the screen's, not the page's
                elif not (verdict := self._verdict(joined, sheet, strip)):
                    unsteady.append(strip)
                    # The screen on which it is whole, or else nearer the middle.
                    verdict = nearer_edge or first + last - 2 * middle
                if verdict:
                    is_taken[first - start : last - start] = [verdict > 0] * (last - first)
            for taken, first, last in _stretches(is_taken, start):
                if taken:
                    joined.copy_from(sheet, (left, first, right, last))
                    sources[first - top : last - top] = [photograph.number] * (last - first)
            reached = max(reached, end)
        return joined, sources, unsteady

    def _strips(self, a: _Sheet, b: _Sheet, edges: Edges) -> list[Edges]:
        """The boxes around what differs, one under the other."""
        grain, (left, top, _, _) = self._grain, edges
        distance = _distance(a.crop(edges).reduce(grain), b.crop(edges).reduce(grain))
        differs = distance.point(lambda level: 255 * (level > self._tolerance))
        spans: list[list[int]] = []
        for row in (row for row, is_different in enumerate(differs.getprojection()[1]) if is_different):
            if spans and row - spans[-1][1] < _NEAR // _GRAIN:
                spans[-1][1] = row + 1
            else:
                spans.append([row, row + 1])
        strips: list[Edges] = []
        for first, last in spans:
            start, _, end, _ = differs.crop((0, first, differs.width, last)).getbbox() or (0, 0, 0, 0)
            # With a rim, for what fades out too gently to be told apart.
            x, y, right, bottom = (grain * edge for edge in (start - 2, first - 2, end + 2, last + 2))
            strips += filter(None, [_shared((left + x, top + y, left + right, top + bottom), edges)])
        return strips

    def _verdict(self, old: _Sheet, new: _Sheet, edges: Edges) -> int:
        """1 if `new` clearly shows more there, -1 if `old` does, or else 0."""
        images = old.crop(edges), new.crop(edges)
        details = [_detail(image, self._cell) for image in images]
        cells = [image.reduce(self._cell) for image in images]
        background = Image.new(cells[0].mode, cells[0].size, self._evidence.background)
        colours = [_distance(each, background) for each in cells]

        def lead(one: int, other: int) -> int:
            in_detail = _cells_above(details[one], details[other], 1.5, 1)
            return _DETAIL_WEIGHT * in_detail + _cells_above(colours[one], colours[other], 1.25, _PALE)

        lost, gained = lead(0, 1), lead(1, 0)
        noise = sum(_distance(*cells).histogram()[_FAINTEST:]) / 10
        return (gained > _CLEARLY * lost + noise) - (lost > _CLEARLY * gained + noise)
