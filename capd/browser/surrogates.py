"""Chrome writes a lone surrogate into its JSON as an escape, which no strict parser takes."""

import re

_HIGH, _LOW = rb"\\u[dD][89abAB]..", rb"\\u[dD][c-fC-F].."
_LONE = re.compile(rb"\\u[dD](?:[89abAB]..(?!%b)|[c-fC-F]..(?<!%b%b))" % (_LOW, _HIGH, _LOW))
_ESCAPE_OUTSIDE_PAIR = re.compile(rb"\\(?!(?<=%b\\)%b)" % (_HIGH, _LOW[2:]))
_PIECE_BYTES = 1 << 16  # a substitution takes some 100 bytes for each match


def without_lone_surrogates(json: bytes) -> bytes:
    """Replace each lone surrogate's escape by U+FFFD's."""
    # With escaped backslashes out of the way, each backslash begins an escape. JSON has no NUL of its own.
    json = json.replace(b"\\\\", b"\0")
    pieces, start = [], 0
    while start < len(json):
        cut = _ESCAPE_OUTSIDE_PAIR.search(json, start + _PIECE_BYTES)
        end = cut.start() if cut else len(json)
        pieces.append(_LONE.sub(rb"\\ufffd", json[start:end]).replace(b"\0", b"\\\\"))
        start = end
    return b"".join(pieces)
