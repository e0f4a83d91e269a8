"""A dataset's pages, under keys that depend neither on a row's number nor on a port."""

import re
from collections import Counter
from pathlib import Path, PurePosixPath
from urllib.parse import SplitResult, urlsplit

import msgspec

from ..jobs.bulk import manifest
from ..jobs.bulk.manifest import Line
from ..jobs.bulk.names import slug
from ..jobs.bulk.upgrade import FORMAT, VERSION, upgrade_record
from ..jobs.folder import UNDECIDED, JobFolder, Record
from ..wire.errors import CapdError, is_error_status
from .pages import Name, Page, Setting, Side

_NUMBERED = re.compile(r"screenshot/\d+/\d+/")
# These say what is saved or may be reached, and not how a page looks.
_NOT_OF_LOOKS = (
    "capture",
    "devices",
    "robots",
    "allowFiles",
    "allowHosts",
    "headerHosts",
    "secrets",
    "isolate",
)


def read_dataset(root: Path) -> Side | None:
    """None if the folder holds no job."""
    folder = JobFolder(root, FORMAT, VERSION, upgrade_record)
    if (record := folder.record()) is None:
        return None
    if "screenshot" not in record.options.get("capture", ()):
        raise CapdError("BAD_REQUEST", f"{root} has no screenshots: make it with --capture elements")
    devices = record.options.get("devices") or [None]
    latest: dict[tuple[int, str | None], Line] = {}
    for line in manifest.lines(folder.store, manifest.sources(folder.store)):
        if (earlier := latest.get((line.index, line.device))) is None or earlier.status == "error":
            latest[line.index, line.device] = line
    lines = sorted(latest.values(), key=lambda line: (line.index, line.device or ""))
    has_hosts = len({_split(line.url).hostname for line in lines} - {None}) > 1
    setting = _setting_of(record)
    pages = [
        _page_of(line, root, setting, has_hosts=has_hosts, has_devices=len(devices) > 1) for line in lines
    ]
    _tell_apart(pages, lines)
    expected = record.input.get("rows", 0) * len(devices)
    unfinished = (
        f"{root} has {len(pages):,} of its {expected:,} pages: run its `capd bulk` again to finish it"
    )
    return Side({page.name: page for page in pages}, unfinished if len(pages) < expected else None)


def _setting_of(record: Record) -> Setting:
    options = {
        name: value
        for name, value in record.options.items()
        if value and value != UNDECIDED and name not in _NOT_OF_LOOKS
    }
    return Setting(record.browsers, record.fonts or None, options)


def _page_of(line: Line, root: Path, setting: Setting, *, has_hosts: bool, has_devices: bool) -> Page:
    url = _split(line.url)
    address = f"{url.hostname or ''}" * has_hosts + (url.path or "/") + f"?{url.query}" * bool(url.query)
    key = _output_of(line, has_devices) or _label_of(line) or address
    page = Page(key=key, device=line.device, address=address, setting=setting)
    page.picture, page.elements = (_inside(root, line.files.get(kind)) for kind in ("screenshot", "elements"))
    page.heed(line.notes or ())
    if line.status == "error":
        page.fault = f"{line.code}: {line.error}"
    elif page.picture is None:
        page.fault = "it has no screenshot"
    elif is_error_status(line.http_status):
        page.fault = page.fault or f"HTTP_ERROR: it came with the status {line.http_status}"
    elif line.partial and not page.is_cut:
        page.fault = page.fault or "UNSETTLED: it had not finished loading"
    return page


def _output_of(line: Line, has_devices: bool) -> str | None:
    if not (name := line.files.get("screenshot")) or _NUMBERED.match(name):
        return None
    stem, dot, suffix = name.rpartition(".")
    return stem.removesuffix(f".{slug(line.device or '')}" * has_devices) + dot + suffix


def _label_of(line: Line) -> str | None:
    columns = msgspec.json.decode(line.meta).items()
    labels = (str(value).strip() for name, value in columns if name.lower() == "label" and value is not None)
    return next(labels, None)


def _tell_apart(pages: list[Page], lines: list[Line]) -> None:
    """Pages that share a key get their URL's path, then its fragment, and at last a count."""
    paths = ["" if page.key == page.address else f" {page.address}" for page in pages]
    fragments = [f"#{fragment}" if (fragment := _split(line.url).fragment) else "" for line in lines]
    for additions in (paths, fragments):
        counts = Counter(page.name for page in pages)
        for page, addition in zip(pages, additions, strict=True):
            page.key += addition if counts[page.name] > 1 else ""
    seen = Counter[Name]()
    for page in pages:
        seen[page.name] += 1
        page.key += f" ({seen[page.name]})" if seen[page.name] > 1 else ""


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:  # a row that was refused
        return SplitResult("", "", url, "", "")


def _inside(root: Path, name: str | None) -> Path | None:
    """A manifest may be a stranger's, and its files get copied into reports."""
    if name and (name.startswith("/") or ".." in PurePosixPath(name).parts):
        raise CapdError("BAD_REQUEST", f"the manifest of {root} names a file outside it: {name}")
    return root / name if name else None
