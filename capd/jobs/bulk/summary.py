"""What a dataset's lines add up to."""

import re

from msgspec import Struct

from .manifest import Line

_NETWORK_ERROR = re.compile(r"net::ERR_\w+")


class Summary(Struct, rename="camel"):
    pages: int  # in the whole list, those of other shards too
    succeeded: int = 0
    failed: int = 0
    partial: int = 0
    blank: int = 0
    duplicates: int = 0
    causes: dict[str, int] = {}
    http_errors: dict[str, int] = {}

    def add(self, line: Line) -> None:
        if line.status == "error":
            self.failed += 1
            network = line.code == "NAVIGATION_FAILED" and _NETWORK_ERROR.search(line.error or "")
            cause = f"{line.code} {network[0]}" if network else str(line.code)
            self.causes[cause] = self.causes.get(cause, 0) + 1
            return
        self.succeeded += 1
        self.partial += line.partial
        self.blank += line.blank
        self.duplicates += line.duplicate_of is not None
        if (line.http_status or 0) >= 400:
            self.http_errors[str(line.http_status)] = self.http_errors.get(str(line.http_status), 0) + 1
