"""Keeps a tool's answer small enough for a model to read. What does not fit goes to a file."""

import base64
import io
import uuid
import warnings
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ..common.files import rewrite
from ..wire import Json
from ..wire.operations.stills import format_of

if TYPE_CHECKING:
    from PIL import Image

ANSWER_BYTES = 20_000
PREVIEW_BYTES = 8_000

_FIELD_BYTES = 1_000
_KEPT_FILES = 500
_KEPT_BYTES = 256 << 20
# Past these, models' APIs refuse the whole conversation.
_IMAGES = 8
_IMAGE_BYTES = 3_750_000
_IMAGE_SIDE = 2_000
_LEGIBLE_SIDE = 8_000  # a longer picture would be shrunk until no text could be read


def size_of(value: object) -> int:
    return len(msgspec.json.encode(value))


def start_of(text: str, limit: int) -> str:
    """As much of the text as takes `limit` bytes in JSON."""
    text = text[:limit]
    while (size := size_of(text)) > limit:
        text = text[: len(text) * limit // size - 1]
    return text


class Output:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, content: bytes, suffix: str) -> str:
        """The oldest files make way."""
        file = self._folder / f"{uuid.uuid4().hex[:12]}{suffix}"
        rewrite(file, content)
        with suppress(FileNotFoundError):  # another agent is clearing up too
            others = [(other.stat(), other) for other in self._folder.glob("[!.]*") if other != file]
            others.sort(key=lambda other: other[0].st_mtime_ns, reverse=True)
            total = len(content)
            for count, (stat, other) in enumerate(others, 2):
                total += stat.st_size
                if count > _KEPT_FILES or total > _KEPT_BYTES:
                    other.unlink()
        return str(file)

    def save_json(self, value: object) -> str:
        return self.save(msgspec.json.format(msgspec.json.encode(value), indent=1), ".json")

    def save_image(self, image: bytes) -> str:
        return self.save(image, f".{format_of(image)}")

    def bounded(self, answer: Json) -> Json:
        if size_of(answer) <= ANSWER_BYTES:
            return answer
        small = {key: value for key, value in answer.items() if size_of(value) <= _FIELD_BYTES}
        large = {key: value for key, value in answer.items() if key not in small}
        if "error" in large:
            small["error"] = start_of(answer["error"], _FIELD_BYTES)
        preview = start_of(msgspec.json.encode(large).decode(), PREVIEW_BYTES)
        return {**small, "truncated": True, "path": self.save_json(answer), "preview": preview}

    def set_frame_aside(self, event: Json) -> None:
        """A cast's pixels reach the model neither as an image nor as text."""
        if event.get("method") == "Page.screencastFrame" and event["params"].get("data"):
            event["path"] = self.save_image(base64.b64decode(event["params"].pop("data")))


def attach(image: bytes, images: list[Json]) -> Json:
    """Add a picture to an answer's `images` if a model can take it. Returns fields that say which."""
    from PIL import Image

    if len(images) >= _IMAGES:
        return _refused(f"only {_IMAGES} images are attached to one answer")
    if not image:
        return _refused("Chrome returned an empty picture")
    fields: Json = {"attached": True}
    with (
        suppress(Image.DecompressionBombError),
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
        Image.open(io.BytesIO(image)) as picture,
    ):
        if max(picture.size) <= _LEGIBLE_SIDE:
            if max(picture.size) > _IMAGE_SIDE:
                picture.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE))
                image = _encoded(picture, format_of(image))
                fields["note"] = f"attached at {picture.width}x{picture.height}, since a model takes no more"
            if len(image) > _IMAGE_BYTES:
                image = _encoded(picture.convert("RGB"), "jpeg")
            images.append({"mimeType": f"image/{format_of(image)}", "data": base64.b64encode(image).decode()})
            return fields
    return _refused(f"too large to read when shrunk: over {_LEGIBLE_SIDE:,} px a side. Capture a part of it")


def _encoded(picture: "Image.Image", image_format: str) -> bytes:
    picture.save(file := io.BytesIO(), image_format)
    return file.getvalue()


def _refused(why: str) -> Json:
    return {"attached": False, "note": why}
