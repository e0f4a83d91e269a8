"""A baseline: approved pictures in a folder that is made for git.

Each page has its own files, named after its key. Nothing lists them, so two branches that approve different
pages do not conflict, and neither do two processes.
"""

import shutil
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from ..common.files import replacing
from ..settings.versions import Format
from ..wire.errors import CapdError
from .boxes import PixelBox
from .elements import read_listing
from .names import file_stem
from .pages import Name, Page, Setting, Side
from .pictures import check

T = TypeVar("T")

FORMAT, VERSION = "capd-baseline", 1
HEADER = "baseline.json"

_RECORD, _ELEMENTS = ".page.json", ".elements.json"
_IMAGES = (".png", ".jpg", ".jpeg", ".webp")


class _Record(Struct, omit_defaults=True, kw_only=True):
    key: str
    device: str | None = None
    address: str | None = None
    moving: list[PixelBox] = []
    setting: Setting


class Baseline:
    def __init__(self, root: Path) -> None:
        """The folder need not be there yet. Raises BAD_REQUEST if it holds something else."""
        self.root = root
        if root.exists() and not root.is_dir():
            raise CapdError("BAD_REQUEST", f"{root} is not a folder, so it cannot be a baseline")
        has_files = any(root.glob("[!.]*"))  # asked first, since another process may be making it
        if (root / HEADER).exists():
            header = _decode(root / HEADER, Format)
            if header.format != FORMAT:
                raise CapdError("BAD_REQUEST", f"{root} holds a {header.format}, not a {FORMAT}")
            header.refuse_newer(VERSION, root)
        elif has_files:
            raise CapdError("BAD_REQUEST", f"{root} is not empty, and is no baseline: it has no {HEADER}")

    def read(self) -> Side:
        pages = [self._page_of(file) for file in self.root.glob(f"*{_RECORD}")]
        pages.sort(key=lambda page: (page.key, page.device or ""))
        return Side({page.name: page for page in pages})

    def find(self, name: Name) -> Page | None:
        file = self._file(name, _RECORD)
        return self._page_of(file) if file.exists() else None

    def store(self, page: Page) -> None:
        """Raises before it writes, if one of the page's files is damaged."""
        assert page.picture and not page.fault
        check(page.picture)
        listing = page.elements and _listing_for_git(page.elements)
        self.root.mkdir(parents=True, exist_ok=True)
        if not (self.root / HEADER).exists():
            _write(self.root / HEADER, _formatted(Format(FORMAT, VERSION)))
        suffix = page.picture.suffix.lower() if page.picture.suffix.lower() in _IMAGES else _IMAGES[0]
        with replacing(self._file(page.name, suffix)) as draft:
            shutil.copyfile(page.picture, draft)
        if listing:
            _write(self._file(page.name, _ELEMENTS), listing)
        address = None if page.address == page.key else page.address
        record = _Record(
            key=page.key, device=page.device, address=address, moving=page.moving, setting=page.setting
        )
        _write(self._file(page.name, _RECORD), _formatted(record))
        for stale in {*_IMAGES, _ELEMENTS} - {suffix, listing and _ELEMENTS}:
            self._file(page.name, stale).unlink(missing_ok=True)

    def remove(self, name: Name) -> None:
        for suffix in (_RECORD, _ELEMENTS, *_IMAGES):
            self._file(name, suffix).unlink(missing_ok=True)

    def _file(self, name: Name, suffix: str) -> Path:
        return self.root / (file_stem(*name) + suffix)

    def _page_of(self, file: Path) -> Page:
        record = _decode(file, _Record)
        name = record.key, record.device
        if file != self._file(name, _RECORD):
            raise CapdError("BAD_REQUEST", f"{file} is not named after its key: remove it, and approve again")
        page = Page(**msgspec.structs.asdict(record))
        page.picture = next(filter(Path.exists, (self._file(name, suffix) for suffix in _IMAGES)), None)
        page.elements = next(filter(Path.exists, [self._file(name, _ELEMENTS)]), None)
        page.fault = None if page.picture else f"the picture beside {file} is missing"
        return page


def _listing_for_git(file: Path) -> bytes:
    """One element a line, and no links, which have the port in them."""
    listing = read_listing(file)
    start = b'{"version":%d,"width":%d,"height":%d,"elements":[\n' % (
        listing.version,
        listing.width,
        listing.height,
    )
    return start + b",\n".join(map(msgspec.json.encode, listing.elements)) + b"\n]}\n"


def _decode(file: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except ValueError as error:
        raise CapdError("BAD_REQUEST", f"{file} is damaged, perhaps by a merge: {error}") from None


def _formatted(value: Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def _write(file: Path, content: bytes) -> None:
    with replacing(file) as draft:
        draft.write_bytes(content)
