"""The version at the head of each small file that capd keeps."""

from pathlib import Path

import msgspec

from ..wire.errors import CapdError


class Versioned(msgspec.Struct):
    version: int


def refuse_newer(file: Path, content: bytes, known: int) -> None:
    """Raises BAD_SETTING, so that the file is left as it is. ValueError if the JSON has no version."""
    if (version := msgspec.json.decode(content, type=Versioned).version) > known:
        raise CapdError("BAD_SETTING", f"{file} has version {version}, from a newer capd; upgrade capd")


class Format(msgspec.Struct):
    """The head of the file that says what a folder holds."""

    format: str
    version: int

    def refuse_newer(self, known: int, folder: object) -> None:
        if self.version > known:
            newer = f"{folder} has version {self.version} of its format, which is newer than this capd's"
            raise CapdError("BAD_REQUEST", f"{newer} {known}: upgrade capd")
