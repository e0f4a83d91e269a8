"""What a dataset's lines add up to."""

from msgspec import Struct

from ...wire.errors import is_error_status
from .manifest import Line


class Summary(Struct, rename="camel"):
    pages: int  # in the whole list, those of other shards too
    succeeded: int = 0
    failed: int = 0
    partial: int = 0
    blank: int = 0
    duplicates: int = 0
    causes: dict[str, int] = {}
    http_errors: dict[str, int] = {}
    notes: dict[str, int] = {}

    def passes(self, *, strict: bool) -> bool:
        if strict:
            return not (self.failed or self.notes or self.partial or self.http_errors)
        return bool(self.succeeded or not self.failed)

    def add(self, line: Line) -> None:
        if line.status == "error":
            self.failed += 1
            _count(self.causes, " ".join(filter(None, (line.code, line.net_error))))
            return
        self.succeeded += 1
        self.partial += line.partial
        self.blank += line.blank
        self.duplicates += line.duplicate_of is not None
        if is_error_status(line.http_status):
            _count(self.http_errors, str(line.http_status))
        for note in line.notes or ():
            _count(self.notes, note.code)


def _count(counts: dict[str, int], name: str) -> None:
    counts[name] = counts.get(name, 0) + 1
