"""Markdown of what a page shows, from the plain HTML that `page/inpage/read/markdown.js` makes of it."""

import html
import re
from collections import Counter

import trio

from ..wire.notes import Note

_SIGNS = {0xFDD0: "\\", 0xFDD1: "\\", 0xFDD2: "<", 0xFDD3: ">"}  # the script's marks
_TAG, _WORD = re.compile(r"<[^>]*>"), re.compile(r"[^\W_]+")


async def to_markdown(shown: str) -> tuple[str, list[Note]]:
    """Convert in a thread, so that a huge page holds up no other client."""
    return await trio.to_thread.run_sync(_checked, shown, abandon_on_cancel=True)


def _checked(shown: str) -> tuple[str, list[Note]]:
    markdown = _convert(shown)
    if lost := lost_words(shown, markdown):
        return markdown, [Note("CUT", f"the Markdown lacks {lost:,} of the page's words")]
    return markdown, []


def lost_words(shown: str, markdown: str) -> int:
    """Count the words that went into the converter and did not come out."""
    words = _WORD.findall(html.unescape(_TAG.sub(" ", shown)))
    return (Counter(words) - Counter(_WORD.findall(markdown))).total()


def _convert(shown: str) -> str:
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    options = ConversionOptions(
        autolinks=False,
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        preprocessing=PreprocessingOptions(enabled=False),
    )
    return (convert(shown, options).content or "").translate(_SIGNS)
