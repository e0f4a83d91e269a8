"""The names of a page's files, which depend on its row and the options alone."""

import re
from pathlib import PurePosixPath

from ..lists import Row
from .plan import KINDS, Kind, Plan

_SUFFIXES = {
    "html": ".html",
    "text": ".txt",
    "pdf": ".pdf",
    "har": ".har",
    "console": ".console.jsonl",
    "markdown": ".md",
    "elements": ".elements.json",
    "warc": ".warc.gz",
}
_IMAGES = {"png": ".png", "jpeg": ".jpg", "webp": ".webp"}
_IMAGE_SUFFIX = re.compile(r"\.(?:png|jpe?g|webp)$", re.IGNORECASE)
_ANY_SUFFIX = re.compile(r"\.(?:png|jpe?g|webp|html|txt|pdf|har|jsonl?)$", re.IGNORECASE)
# The picture of a page named `notes.md` is `notes.md.png`.
_SUFFIX_ONLY_IF_CAPTURED: tuple[Kind, ...] = ("markdown", "elements", "warc")
_RESERVED = re.compile(rf"\.capd/|index\.html$|(?:{'|'.join(KINDS)})/\d+/\d+/", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_NAME_BYTES, _PATH_BYTES = 200, 800


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text[:60].lower()).strip("-")


def file_names(row: Row, device: str | None, plan: Plan) -> dict[Kind, str]:
    image = _IMAGES[plan.format]
    if row.output:
        stem = output_stem(row.output, plan)
        stems = dict.fromkeys(plan.capture, stem)
        image = found[0] if (found := _IMAGE_SUFFIX.search(row.output)) else image
    else:
        folder = f"{row.index // 1_000_000:03}/{row.index // 1000 % 1000:03}"
        # The host, and not the URL's start, which may hold a password.
        path = row.url.partition("//")[2].partition("/")[2].partition("?")[0]
        place = row.written_as or f"{row.host}/{path}"
        stem = f"{row.index:09}-{slug(place)}".rstrip("-")
        stems = {kind: f"{kind}/{folder}/{stem}" for kind in plan.capture}
    tag = f".{slug(device)}" if device and len(plan.devices) > 1 else ""
    return {kind: stem + tag + _SUFFIXES.get(kind, image) for kind, stem in stems.items()}


def output_stem(output: str, plan: Plan) -> str:
    path = str(PurePosixPath(output.replace("\\", "/")))
    for kind in _SUFFIX_ONLY_IF_CAPTURED:
        if kind in plan.capture and path.lower().endswith(_SUFFIXES[kind]):
            return path[: -len(_SUFFIXES[kind])]
    return _ANY_SUFFIX.sub("", path)


def output_key(row: Row, plan: Plan) -> str:
    """Return what is equal for rows that name one file, also on a file system that ignores case."""
    return output_stem(row.output, plan).casefold()


def output_problem(row: Row, plan: Plan) -> str | None:
    stem = output_stem(row.output, plan)
    *folders, name = parts = stem.split("/")
    if stem.startswith("/") or ".." in parts or re.match(r"[a-zA-Z]:/", stem):
        return "`output` must be a path inside the dataset's folder"
    if not name.strip(".") or row.output.endswith(("/", "\\")) or _CONTROL.search(stem):
        return "`output` is not a file's name"
    if len(stem.encode()) > _PATH_BYTES or any(len(part.encode()) > _NAME_BYTES for part in parts):
        return f"`output` is longer than the limit of {_NAME_BYTES} bytes a name, or {_PATH_BYTES} in all"
    if any(map(_ANY_SUFFIX.search, folders)):
        return "a folder in `output` must not end like a capture's file, such as in .png or .html"
    if any(map(_RESERVED.match, file_names(row, plan.devices[0], plan).values())):
        return "`output` is a name that the dataset needs for itself"
    return None
