"""Help with a mistyped name."""

from collections.abc import Iterable


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """The end of an error message: the nearest of `names`, or nothing if none is near."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(typed[:100].casefold(), by_folded, n=1)
    return f"; did you mean `{by_folded[nearest[0]]}`?" if nearest else ""
