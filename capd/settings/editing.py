"""Changing `enable` in a file that people write, with their comments and layout left as they are."""

import codecs
from pathlib import Path

import tomlkit

from ..common.files import rewrite
from ..wire.errors import CapdError
from .places import Places
from .trust import approve, why_ignored
from .values import resolve


def set_enable(places: Places, enable: bool) -> Path:
    """Write to the file that decides the key: the trusted project's if it has it, else the user's."""
    file = Path(resolve(places, {}).sources.get("enable", places.config))
    before = file.read_bytes() if file.exists() else b""
    try:
        document = tomlkit.parse(before.decode("utf-8-sig"))
    except ValueError as error:
        raise CapdError("BAD_SETTING", f"{file}: {error}; mend that first") from None
    document["enable"] = enable
    text = tomlkit.dumps(document)
    if b"\r\n" in before:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    after = text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
    rewrite(file, after)
    if file != places.config and not why_ignored(places.trust, file, before):
        approve(places.trust, file, after)
    return file
