"""Markdown of what a page shows, from the plain HTML that `page/inpage/read/markdown.js` makes of it."""

import trio

_BACKSLASHES = {0xFDD0: "\\", 0xFDD1: "\\"}  # the script's marks


async def to_markdown(shown: str) -> str:
    """Convert in a thread, so that a huge page holds up no other client."""
    return await trio.to_thread.run_sync(_convert, shown, abandon_on_cancel=True)


def _convert(shown: str) -> str:
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    options = ConversionOptions(
        autolinks=False,
        bullets="-",
        compact_tables=True,
        extract_metadata=False,
        preprocessing=PreprocessingOptions(enabled=False),
    )
    return (convert(shown, options).content or "").translate(_BACKSLASHES)
