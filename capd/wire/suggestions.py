"""Help with a mistyped name."""

import re
from collections.abc import Iterable

_ALIKE = 0.5


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """The end of an error message: the nearest of `names`, or nothing if none is near."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(typed[:100].casefold(), by_folded, n=1)
    return f"; did you mean `{by_folded[nearest[0]]}`?" if nearest else ""


def similar_selectors(selector: str, known: Iterable[str]) -> list[str]:
    """Up to three of the `known` selectors whose words are like those of `selector`, or of a part of it."""
    from difflib import SequenceMatcher

    parts = [] if selector.startswith("text=") else re.findall(r"[#.][\w-]+|\[[^]]*\]", selector[:200])
    matchers = [SequenceMatcher(b=_words(part)) for part in (selector[:200], *parts)]

    def likeness(other: str) -> float:
        best = 0.0
        for matcher in matchers:
            matcher.set_seq1(_words(other))
            if matcher.real_quick_ratio() > _ALIKE and matcher.quick_ratio() > _ALIKE:
                best = max(best, matcher.ratio())
        return best + (0.1 if best > _ALIKE and other[0] == selector[0] else 0)

    scores = {other: likeness(other) for other in known if other != selector}
    return sorted((other for other in scores if scores[other] > _ALIKE), key=lambda o: -scores[o])[:3]


def _words(selector: str) -> str:
    return re.sub(r"^text=|\[[\w-]+\W?=|[\W_]", "", selector).casefold()
