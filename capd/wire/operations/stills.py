"""Operations that capture one moment of a page."""

from pathlib import PurePath
from typing import Annotated, Literal

from msgspec import Meta

from ..options import Flag, Option, declared_in
from .base import Fields, FilePath, Operation, Selector, doc, given

ImageFormat = Literal["png", "jpeg", "webp"]
Quality = Annotated[int, Meta(ge=0, le=100)]
Inches = Annotated[float, Meta(gt=0, le=200)]
Animations = Annotated[
    Literal["leave", "finish"],
    doc("`finish` shows an animation at its end, an endless one at its start, and no caret."),
]

_FORMATS: dict[str, ImageFormat] = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
_BY_FIRST_BYTE: dict[bytes, ImageFormat] = {b"\x89": "png", b"\xff": "jpeg", b"R": "webp"}


def format_of(picture: bytes) -> ImageFormat:
    """Of one that Chrome or capd has made. Its first byte is enough."""
    return _BY_FIRST_BYTE[picture[:1]]


class Clip(Fields, kw_only=True):
    x: Annotated[float, Meta(ge=0, le=1e9)] = 0
    y: Annotated[float, Meta(ge=0, le=1e9)] = 0
    width: Annotated[float, Meta(ge=1, le=1e9)]
    height: Annotated[float, Meta(ge=1, le=1e9)]


class Screenshot(Operation, tag="screenshot", kw_only=True):
    """Save a picture of the viewport, the full page, an element or a rectangle.

    Returns `id`, `path`, `width`, `height`, `bytes`, `sha256`, the pictured document's `url` and `notes`.
    Also `truncated` if it shows only part of what was asked, `partial` if an image had not come in time,
    and the path of `elements`.
    """

    path: Annotated[FilePath | None, doc("By default, a new file in the captures folder.")] = None
    format: Annotated[ImageFormat | None, doc("By default as `path` ends, else `png`.")] = None
    quality: Annotated[
        Quality | None, doc("For `jpeg` and `webp`. By default, 90."), Option(flag=Flag("N"))
    ] = None
    full_page: Annotated[bool, doc("The whole height of the page."), Option(flag=Flag(record=bool))] = False
    max_height: Annotated[
        Annotated[int, Meta(ge=1)] | None, doc("Stop at this many CSS pixels."), Option(flag=Flag("PX"))
    ] = None
    selector: Annotated[Selector | None, doc("One element: CSS, or `text=…`."), Option(flag=Flag("CSS"))] = (
        None
    )
    padding: Annotated[
        int,
        doc("With `selector`, this many CSS pixels around it too.", ge=0, le=10_000),
        Option(flag=Flag("PX")),
    ] = 0
    clip: Annotated[Clip | None, doc("A rectangle, in CSS pixels from the top left of the page.")] = None
    transparent: Annotated[bool, doc("Leave out the default white background."), Option(flag=Flag())] = False
    via: Annotated[Literal["capture", "screencast"], doc("How to get the pixels.")] = "capture"
    animations: Animations = "finish"
    mask: Annotated[
        tuple[Selector, ...],
        doc("CSS selectors. Each match is painted over with `#ff00ff`.", max_length=256),
        Option(flag=Flag("CSS")),
    ] = ()
    elements: Annotated[
        FilePath | bool, doc("A JSON file for what the picture shows. With true, one beside the picture.")
    ] = False

    @property
    def image_format(self) -> ImageFormat:
        return self.format or _FORMATS.get(self._suffix, "png")

    @property
    def image_quality(self) -> int:
        return 90 if self.quality is None else self.quality

    @property
    def is_of_viewport(self) -> bool:
        return not (self.full_page or self.selector or self.clip or self.max_height)

    @property
    def _suffix(self) -> str:
        return PurePath(self.path or "").suffix.lower()

    def __post_init__(self) -> None:
        areas = given(fullPage=self.full_page, selector=self.selector, clip=self.clip)
        if len(areas) > 1:
            raise ValueError(f"give `{areas[0]}` or `{areas[1]}`, not both")
        if self.padding and not self.selector:
            raise ValueError("`padding` needs `selector`")
        if self.format is None and self._suffix not in ("", *_FORMATS):
            raise ValueError(f"`path` must end in {', '.join(_FORMATS)}, not {self._suffix}")
        if _FORMATS.get(self._suffix, self.image_format) != self.image_format:
            raise ValueError(f"`format` is {self.format}, but `path` ends in {self._suffix}")
        if isinstance(self.elements, str) and PurePath(self.elements) == PurePath(self.path or ""):
            raise ValueError("`elements` and `path` name the same file")
        if self.transparent and self.image_format == "jpeg":
            raise ValueError("`transparent` needs png or webp")
        extras = areas + given(transparent=self.transparent, maxHeight=self.max_height)
        extras += given(mask=self.mask or None, elements=self.elements)
        if self.via == "screencast" and self.image_format == "webp":
            raise ValueError("`via` screencast gives png or jpeg, not webp")
        if self.via == "screencast" and extras:
            raise ValueError(f"`via` screencast captures only the plain viewport; leave out `{extras[0]}`")


PICTURE_OPTIONS = declared_in(Screenshot)


class Pdf(Operation, tag="pdf", kw_only=True):
    """Print the page. Returns `id`, `path`, `bytes`, `sha256`, `url` and `notes`."""

    path: Annotated[FilePath | None, doc("By default, a new file in the captures folder.")] = None
    paper: Annotated[
        Literal["letter", "legal", "tabloid", "a3", "a4", "a5"] | None,
        doc("By default the size in the page's CSS, else `letter`."),
    ] = None
    paper_width: Annotated[Inches | None, doc("In inches, in place of the paper's.")] = None
    paper_height: Annotated[Inches | None, doc("In inches, in place of the paper's.")] = None
    landscape: Annotated[bool, doc("Turn the paper.")] = False
    margin: Annotated[float, doc("In inches, on every side.", ge=0)] = 0.4
    scale: Annotated[float, doc("Shrinks or enlarges the content.", ge=0.1, le=2)] = 1
    print_background: Annotated[bool, doc("Include background colours and images.")] = True
    page_ranges: Annotated[str, doc("Such as `1-3, 8`. By default, all.")] = ""
    animations: Animations = "finish"
