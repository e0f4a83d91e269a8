"""The `snapshot` operation: the page and its frames as text, with a selector for each control."""

import re
from contextlib import suppress
from dataclasses import dataclass

from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.page import BEHIND_A_DIALOG, Snapshot
from ..inpage import read
from ..javascript import Frame, Handle
from ..tabs.frames import frame_in, reveal_closed_roots
from ..tabs.tab import Tab
from .elements import visible_element

_CHARACTERS = 2_000_000
_LINES_BEFORE, _LINES_AFTER = 1, 2
_SECTION = re.compile(rf"\s*(#+ |dialog(:|$)|frame: |{re.escape(BEHIND_A_DIALOG)})")
_CUT = re.compile(r"\s*… cut: ")


async def snapshot(tab: Tab, operation: Snapshot) -> Json:
    async def attempt() -> tuple[list[str], bool, tuple[str, str]]:
        reader = _Reader(tab)
        return await reader.page(operation.selector), reader.cut, await read.url_and_title(tab.channel)

    async with tab.group.snapshot_turn:
        lines, cut, (url, title) = await tab.loading.of_one_document(attempt)
    result: Json = {"url": url, "title": title}
    cut |= sum(map(len, lines)) + len(lines) > _CHARACTERS
    if operation.find is not None:
        lines, result["matches"] = excerpts(lines, operation.find)
    return result | {"text": "\n".join(lines)[:_CHARACTERS], "truncated": cut}


def excerpts(lines: list[str], words: str) -> tuple[list[str], int]:
    """The lines that hold the words, each with its neighbours and its heading, and how many there are."""
    wanted = " ".join(words.casefold().split())
    kept: set[int] = set()
    matches, section = 0, None
    for index, line in enumerate(lines):
        if _SECTION.match(line):
            section = index
        if wanted in " ".join(line.casefold().split()):
            matches += 1
            kept.update(range(max(0, index - _LINES_BEFORE), min(len(lines), index + _LINES_AFTER + 1)))
            kept.update([] if section is None else [section])
        elif _CUT.match(line):  # the words may be in what is not drawn
            kept.add(index)
    shown = []
    for index in sorted(kept):
        shown += [lines[index]] if index - 1 in kept or index == 0 else ["…", lines[index]]
    return shown, matches


@dataclass
class _Reader:
    tab: Tab
    cut: bool = False  # some content exists but is not drawn

    async def page(self, selector: str | None) -> list[str]:
        main = Frame(self.tab.channel, self.tab.target_id)
        if selector is None:
            return await self._document(main)
        await reveal_closed_roots(main)
        async with visible_element(self.tab, selector) as element:
            return await self._element(element[0])

    async def _document(self, frame: Frame) -> list[str]:
        await reveal_closed_roots(frame)
        if not (root := await read.root_element(frame)):
            return []
        with root:
            return await self._element(root)

    async def _element(self, root: Handle) -> list[str]:
        with await read.snapshot(root, self.tab.group.next_mark, _CHARACTERS, BEHIND_A_DIALOG) as walk:
            items, self.tab.group.next_mark, cut = await walk.method("result")
            self.cut |= cut
            lines = []
            for item in items:
                if isinstance(item, str):
                    lines.append(item)
                    continue
                owner = await walk.part("frame", item)
                assert owner is not None
                with owner, suppress(CapdError, KeyError):  # the frame has just gone
                    lines += [f"  {line}" for line in await self._document(await frame_in(self.tab, owner))]
            return lines
