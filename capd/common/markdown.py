"""Users' and pages' text in the Markdown of a pull request's comment."""

import re

from ..wire.excerpts import excerpt
from .terminal import printable

_CHARACTERS = 300  # of one text, which keeps a comment under GitHub's limit of 65,536


def code_span(text: str) -> str:
    """In code, a forge makes no markup, link or mention."""
    text = excerpt(re.sub("`{4,}", "```…", printable(text)), _CHARACTERS)  # which keeps the fence short
    fence = "`" + max(re.findall("`+", text), default="")
    return f"{fence} {text} {fence}"


def code_in_cell(text: str) -> str:
    return re.sub(r"\\*\|", r"\\|", code_span(text))
