"""The report: one page that opens from the disk, beside copies of the pictures that it shows."""

import shutil
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec

from ...common.stylesheet import base_stylesheet
from ...wire.errors import CapdError
from .. import words
from ..comparison import Pair
from ..pages import Page
from ..pictures import size_of
from ..results import Comparison, PageResult

PAGE = "index.html"

_PICTURES = "diff-pictures"
_MARK = b'<meta name="generator" content="capd diff">'


class Report:
    def __init__(self, folder: Path) -> None:
        """Raises BAD_REQUEST if writing would replace anything but an earlier report."""
        self._folder = folder
        if folder.exists() and not folder.is_dir():
            raise CapdError("BAD_REQUEST", f"{folder} is not a folder, so the report cannot go there")
        if (folder / PAGE).exists() and _MARK not in (folder / PAGE).read_bytes():
            raise CapdError("BAD_REQUEST", f"{folder} has an {PAGE} that is no report: choose another folder")

    def write(self, comparison: Comparison, pairs: list[Pair]) -> Path:
        import jinja2

        shutil.rmtree(self._folder / _PICTURES, ignore_errors=True)
        (self._folder / _PICTURES).mkdir(parents=True)
        numbers = {cause.text: number for number, cause in enumerate(comparison.causes)}
        cards = [
            self._card(number, result, pair) | {"causes": [numbers[each] for each in words.causes_of(result)]}
            for number, (result, pair) in enumerate(zip(comparison.pages, pairs, strict=True))
        ]
        files = resources.files(__package__)
        page = jinja2.Template(files.joinpath("page.html").read_text("utf-8"), autoescape=True).render(
            comparison=comparison,
            headline=words.headline(comparison.pages),
            style=base_stylesheet() + files.joinpath("page.css").read_text("utf-8"),
            script=files.joinpath("page.js").read_text("utf-8"),
            report=msgspec.to_builtins({"causes": comparison.causes, "pages": cards}),
        )
        (self._folder / PAGE).write_text(page, "utf-8", errors="replace")
        return self._folder / PAGE

    def _card(self, number: int, result: PageResult, pair: Pair) -> dict[str, Any]:
        """A `Card` of page.js."""
        before, after = (None, None) if result.verdict == "same" else pair
        return {
            "title": words.title_of(result),
            "verdict": result.verdict,
            "reason": result.reason,
            "ignored": result.ignored,
            "more": result.more_changes,
            "changes": [
                {
                    "kind": "pushed" if change.pushed else change.kind,
                    "text": words.sentence(change),
                    "before": change.before_box,
                    "after": None if change.kind == "removed" else change.box,
                }
                for change in result.changes
            ],
            "before": self._copy(before, f"{number}-before"),
            "after": self._copy(after, f"{number}-after"),
        }

    def _copy(self, page: Page | None, stem: str) -> dict[str, Any] | None:
        if not (page and page.picture):
            return None
        try:
            width, height = size_of(page.picture)
        except (CapdError, OSError):
            return None  # the page's `reason` tells of it
        suffix = page.picture.suffix.lower()
        name = f"{_PICTURES}/{stem}{suffix if suffix in ('.jpg', '.jpeg', '.webp') else '.png'}"
        shutil.copyfile(page.picture, self._folder / name)
        return {"file": name, "width": width, "height": height}
