"""File names for keys, which may hold anything."""

import hashlib
import re

import msgspec

_MOST_LETTERS = 80


def file_stem(*parts: str | None) -> str:
    """The digest parts keys that read alike, also on a file system that ignores case."""
    words = re.sub(r"[^a-z0-9]+", "-", " ".join(filter(None, parts)).lower())[:_MOST_LETTERS].strip("-")
    return f"{words or 'page'}-{hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:10]}"
