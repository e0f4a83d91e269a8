"""`assert_picture`, of the pytest plugin."""

import tempfile
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ..client.blocking import Client
from ..client.methods import operation
from ..common.terminal import printable
from ..settings.fonts import fonts_digest
from ..wire.notes import notes_of
from ..wire.replies import only_result
from . import words
from .approval import approve_page
from .baseline import Baseline
from .comparison import summed_up
from .judging import judge
from .names import file_stem
from .pages import SPOILING_NOTES, Page, Setting, page_of_picture
from .report import Report

Source = Client | bytes | Path


class PictureAssertion:
    def __init__(
        self, *, baseline: Path, test: str, output: Path, client: Callable[[], Client], approves: bool
    ) -> None:
        self._baseline, self._test, self._output = baseline, test, output
        self._client, self._approves = client, approves
        self._keys: list[str] = []

    def __call__(
        self,
        source: Source | str | None = None,
        name: str | None = None,
        *,
        allow: str | Collection[str] = (),
        **options: Any,
    ) -> None:
        """Compare a client's tab, or a picture's bytes or path, with the approved one.

        The source is by default `capd_client`. A string in its place is the `name`, which tells a test's
        pictures apart. `allow` has the codes of the notes that the test expects, such as `HTTP_ERROR`.
        The `options` are those of `screenshot`.
        """
        __tracebackhide__ = True
        if isinstance(source, str):
            source, name = None, source
        allowed = {allow} if isinstance(allow, str) else {*allow}
        if unknown := allowed.difference(SPOILING_NOTES):
            raise ValueError(f"`allow` takes any of {', '.join(SPOILING_NOTES)}, not {min(unknown)!r}")
        key, baseline = self._key_for(name), Baseline(self._baseline)
        with tempfile.TemporaryDirectory(prefix="capd-picture-") as folder:
            after = _page_of(
                self._client() if source is None else source, key, Path(folder), options, allowed
            )
            pair = baseline.find(after.name), after
            result = approve_page(baseline, *pair) if self._approves else judge(*pair)
            if result.verdict == "same" or (self._approves and result.verdict != "unjudged"):
                return
            comparison = summed_up([pair], [result])
            report = Report(self._output / file_stem(key)).write(comparison, [pair])
        headings = {
            "added": f"{key} has no approved picture yet. Look at it, and run pytest with --capd-approve",
            "changed": f"{key} has changed. If that is intended, run pytest with --capd-approve",
            "unjudged": f"{key} cannot be judged. If the test expects this note, give its code as `allow`",
        }
        lines = [*words.details(result), *comparison.warnings, f"Report: {report}"]
        raise AssertionError("\n  ".join(map(printable, [headings[result.verdict], *lines])))

    def _key_for(self, name: str | None) -> str:
        stem = f"{self._test} {name}" if name else self._test
        self._keys.append(stem)
        return stem if (count := self._keys.count(stem)) == 1 else f"{stem} ({count})"


def _page_of(source: Source, key: str, folder: Path, options: dict[str, Any], allowed: set[str]) -> Page:
    picture = folder / "picture.png"
    if isinstance(source, Client):
        shot = source.screenshot(picture, **{"elements": True, **options})
        page = page_of_picture(picture, key)
        document = only_result(source.run([operation("job.content", wait_until="commit")]))
        of_the_page = [note for note in notes_of(document) if note.code in SPOILING_NOTES]
        page.heed(note for note in (*of_the_page, *notes_of({**shot})) if note.code not in allowed)
        browser = source.status()["chrome"]["version"]
        page.setting = Setting([browser] if browser else [], fonts_digest())
        return page
    if options:
        raise TypeError(f"{', '.join(options)} cannot apply to a picture that is already taken")
    if isinstance(source, Path):
        return page_of_picture(source, key)
    picture.write_bytes(source)
    return page_of_picture(picture, key)
