"""One session's use of an archive: whose turn it is among repeats, its clock, and what the archive lacked."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

import trio

from ...wire import limits
from ...wire.notes import Note
from ...wire.operations.opening import Open
from .answers import Answer, archived, in_memory
from .archive.entries import Entry, without
from .archive.index import Archive
from .archive.matching import Asked
from .stand_in import StandIn, head_bytes

_MOST_MISSES = 10_000
_MISSES_LISTED = 20
_LONGEST_URL = 300
_LARGEST_PACKED = 32 * limits.MIB

Miss = tuple[str, ...]  # a sentence with a `{}` for each URL, and those URLs


class Misses:
    """What was not replayed as it was asked for, since the last `navigate`. No I/O."""

    def __init__(self) -> None:
        self._told: dict[Miss, bool] = {}

    def add(self, *miss: str) -> None:
        if len(self._told) < _MOST_MISSES:
            self._told[miss] = False

    def clear(self) -> None:
        self._told.clear()

    def about(self, url: str) -> str | None:
        """Say why a URL got no answer."""
        return next((miss[0].format("it") for miss in reversed(self._told) if miss[1:] == (url,)), None)

    def notes(self, redacted: Callable[[str], str], *, only_new: bool) -> list[Note]:
        misses = [miss for miss, is_told in self._told.items() if not (only_new and is_told)]
        self._told.update(dict.fromkeys(misses, True))
        listed = [
            sentence.format(*(redacted(url)[:_LONGEST_URL] for url in urls))
            for sentence, *urls in misses[:_MISSES_LISTED]
        ]
        more = [f"and {len(misses) - len(listed):,} more"] if len(misses) > len(listed) else []
        return [Note("NOT_ARCHIVED", "; ".join(listed + more))] if misses else []


class Replay:
    def __init__(self, archive: Archive, stand_in: StandIn) -> None:
        self.stand_in, self.misses = stand_in, Misses()
        self._archive = archive
        self._time = archive.began
        self._source: int | None = None  # in a dataset, the file that has the current page
        self._answered = Counter[int]()  # how often a request was, by its first entry
        self._turn = trio.StrictFIFOLock()

    @property
    def clock(self) -> str | None:
        return datetime.fromtimestamp(self._time, UTC).isoformat() if self._time else None

    async def begin_page(self, url: str) -> bool:
        """Forget the last page's misses, and set the clock to this one's time. Returns whether that moved."""
        self.misses.clear()
        address = url if url.count("/") > 2 else f"{url}/"
        found = await trio.to_thread.run_sync(self._archive.find, Asked.of("GET", address))
        before, self._time = self._time, (found and found.entries[0].time) or self._time
        return self._time != before

    async def take_entry(self, asked: Asked, user_agent: str, *, is_page: bool) -> Entry | None:
        """Return the next answer to a request. The last one stays. A miss or a near match is noted."""
        async with self._turn:
            source = None if is_page else self._source
            found = await trio.to_thread.run_sync(self._archive.find, asked, source, user_agent)
        what = "{}" if asked.method == "GET" else asked.method.replace("{", "{{").replace("}", "}}") + " {}"
        if found is None:
            if not asked.url.endswith("/favicon.ico"):  # Chrome's own wish, and not the page's
                self.misses.add(f"{what} is not in the archive", asked.url)
            return None
        if found.is_a_guess:
            self.misses.add(f"{what} is equally near several recordings with different answers", asked.url)
            return None
        first = found.entries[0].number
        entry = found.entries[min(self._answered[first], len(found.entries) - 1)]
        self._answered[first] += 1
        if entry.lacks_body:
            self.misses.add(f"{what} is in the archive without its body", asked.url)
            return None
        if not await trio.to_thread.run_sync(self._archive.is_unchanged, entry):
            self.misses.add(f"{what} is in a file that has changed since the session began", asked.url)
            return None
        if found.is_near and entry.asked.url == asked.url:
            self.misses.add(f"{what} got the archive's answer to another body", asked.url)
        elif found.is_near:
            self.misses.add(f"{what} got the archive's answer to {{}}", asked.url, entry.asked.url)
        if is_page:
            self._source = entry.source
        return entry

    async def answer(self, entry: Entry, options: Open, *, may_pack: bool) -> Answer:
        """Return an entry's answer, at its first size. Brotli is slow, so it is used only with `network`."""
        answer = archived(self._archive, entry)
        if not (answer.wire_bytes and may_pack and entry.status != 206 and 0 < entry.size <= _LARGEST_PACKED):
            return answer
        size = answer.wire_bytes - head_bytes(answer) - len("Content-Encoding: gzip\r\n")
        packed = await trio.to_thread.run_sync(self._archive.packed, entry, size, bool(options.network))
        headers = [*without(answer.headers, "accept-ranges"), ("Content-Encoding", packed.encoding)]
        return replace(in_memory(answer.status, headers, packed.body), reason=answer.reason)
