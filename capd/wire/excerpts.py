"""Parts of a page's or a user's text, for messages and records."""

import re

ELLIPSIS = "…"
QUOTED = re.compile(r"""(?<!\w)(['"`])(?:\\.|(?!\1)[^\\]){1,2000}\1""", re.DOTALL)


def excerpt(text: str, most: int = 500) -> str:
    """Shorten a text. By the ellipsis, `secrets/search.py` finds a secret that the cut went through."""
    return text if len(text) <= most else text[: most - 1] + ELLIPSIS
