"""Puts an explanation into a few plain sentences, the most telling first."""

import json
from collections.abc import Iterator, Mapping

from .results import Download, Explanation, HoldUp, Interaction, Lcp, Task

PART_NAMES = {
    "ttfb": "time to first byte",
    "loadDelay": "load delay",
    "loadTime": "load time",
    "renderDelay": "render delay",
    "inputDelay": "input delay",
    "processing": "processing",
    "presentationDelay": "presentation delay",
}

_MEANINGS = {
    "ttfb": "the wait for the document, with any redirects",
    "loadDelay": "the wait until the image was asked for",
    "loadTime": "the image's download",
    "renderDelay": "the wait from {} arrival to the paint",
}
_LONGEST_NAME = 70
_NOTABLE_SHIFT = 0.001
_NOTABLE_BYTES = 100_000


def findings(explanation: Explanation) -> list[str]:
    """Sentences about what is there. They say nothing of what the trace lacks."""
    return list(_Words(explanation.url).about(explanation))


def findings_within(explanation: Explanation, most_bytes: int) -> list[str]:
    """Those of the findings that fit into so much JSON, or else the reason that there are none."""
    kept: list[str] = []
    for finding in findings(explanation) or [f"No {n}: {why}." for n, why in explanation.missing.items()]:
        if len(json.dumps([*kept, finding])) <= most_bytes:
            kept.append(finding)
    return kept


def milliseconds(ms: float) -> str:
    return f"{ms:z,.0f} ms"


def parts_in_words(parts: Mapping[str, float]) -> str:
    return ", ".join(f"{PART_NAMES[name]} {milliseconds(ms)}" for name, ms in parts.items())


def short_url(url: str, page: str | None) -> str:
    """A URL as a page's author knows it: its path on the page's own host, and else with its host."""
    address = url.split("://", 1)[-1]
    host, slash, path = address.partition("/")
    is_own = page is not None and host == page.split("://", 1)[-1].partition("/")[0]
    return slash + path if is_own and path else address


def shorten(text: str, most: int = _LONGEST_NAME) -> str:
    """Cut out the middle, since names differ at either end."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


class _Words:
    def __init__(self, page: str | None) -> None:
        self._page = page

    def about(self, found: Explanation) -> Iterator[str]:
        if found.lcp:
            yield from self._lcp(found.lcp)
        if found.waited:
            yield "It waited for " + ", then ".join(map(self._wait, found.waited)) + "."
        if found.inp:
            yield self._interaction(found.inp)
        if found.tasks:
            yield f"The longest task{'s' * (len(found.tasks) > 1)}: " + self._list(
                map(self._task, found.tasks)
            )
        counted = [shift for shift in found.shifts or () if not shift.after_input]
        if counted and (worst := max(counted, key=lambda shift: shift.score)).score >= _NOTABLE_SHIFT:
            moved = (
                self._list(map(shorten, dict.fromkeys(worst.elements))) if worst.elements else "the content."
            )
            cause = f"was caused by {shorten(worst.came_in)}, which came in and " if worst.came_in else ""
            what = f"The largest layout shift, {worst.score:.3f} at {milliseconds(worst.ms)}"
            yield f"{what}, {cause}moved {moved}"
        if found.blocking:
            yield "The first paint waited for " + self._list(map(self._wait, found.blocking))
        if heavy := [request for request in found.heaviest or () if request.bytes >= _NOTABLE_BYTES]:
            sizes = (f"{self._name(request.url)} ({request.bytes / 1000:,.0f} kB)" for request in heavy)
            yield f"The heaviest request{'s' * (len(heavy) > 1)}: " + self._list(sizes)

    def _lcp(self, lcp: Lcp) -> Iterator[str]:
        image = f" ({self._name(lcp.url)})" if lcp.url else ""
        what = f"LCP is {milliseconds(lcp.ms)}, for {shorten(lcp.element or 'an unnamed element')}{image}"
        if not lcp.parts:
            yield what + "."
            return
        yield f"{what}: {parts_in_words({n: ms for n, ms in lcp.parts.items() if ms or lcp.url})}."
        largest = max(lcp.parts, key=lcp.parts.__getitem__)
        meaning = _MEANINGS[largest].format("the image's" if lcp.url else "the document's")
        causes = [self._hold_up(hold_up) for hold_up in lcp.held_by if hold_up.part == largest]
        during = f" In that time, {self._list(iter(causes))}" if causes else ""
        yield f"Its largest part is {PART_NAMES[largest]}, {meaning}.{during}"

    def _hold_up(self, hold_up: HoldUp) -> str:
        time = milliseconds(hold_up.duration)
        if not hold_up.blocking:
            return f"{self._name(hold_up.url or '')} kept the page waiting for {time}"
        if hold_up.kind == "request":
            return f"{self._name(hold_up.url or '')} blocked rendering for {time}"
        if hold_up.url:
            return f"{self._name(hold_up.url)} ran for {time}"
        return f"{_work(hold_up.kind)} took {time}"

    def _interaction(self, inp: Interaction) -> str:
        target = f" on {shorten(inp.target)}" if inp.target else ""
        script = f" Its largest part went to {self._name(inp.url)}." if inp.url else ""
        what = f"The slowest interaction, a {shorten(inp.type)}{target}, took {milliseconds(inp.ms)}"
        return f"{what}: {parts_in_words(inp.parts)}.{script}"

    def _task(self, task: Task) -> str:
        function = f"{shorten(task.function, 30)}() in " if task.function else ""
        what = function + self._name(task.url) if task.url else _work(task.kind)
        aside = ", in a frame's own process" if task.other_process else ""
        return f"{what} ({milliseconds(task.duration)} at {milliseconds(task.ms)}{aside})"

    def _wait(self, request: Download) -> str:
        return f"{self._name(request.url)} ({milliseconds(request.duration or 0)})"

    def _name(self, url: str) -> str:
        name = short_url(url, self._page)
        return shorten(name if len(name) <= _LONGEST_NAME / 2 else name.partition("?")[0])

    @staticmethod
    def _list(items: Iterator[str]) -> str:
        """The first three, to the end of the sentence."""
        *others, last = (item for _, item in zip(range(3), items, strict=False))
        return f"{', '.join(others)} and {last}." if others else f"{last}."


def _work(kind: str) -> str:
    return {"script": "a script without a URL", "other": "the browser's own work"}.get(kind, kind)
