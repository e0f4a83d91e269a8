"""Brings what an earlier release stored in a dataset up to date, as it is read."""

import hashlib
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...secrets.fingerprints import upgrade_options
from ..folder import UNDECIDED, JobFolder, Record
from ..lists import Row
from .pending import digested, shown_url

if TYPE_CHECKING:
    from .manifest import Line

FORMAT, VERSION = "capd-dataset", 2


def upgrade_record(record: Record) -> None:
    if record.version < 2:
        # Rows shared their cookies then. That leaks, so it goes on only if the next run asks for it.
        record.options["shareState"] = UNDECIDED
        record.options["dialogs"] = "accept"
        record.options["secrets"] = UNDECIDED  # its HAR files held them
        upgrade_options(record.options)


def upgrade_line(line: "Line") -> "Line":
    """A line of 1.0.0 has no `notes`. It may hold a password, and names Chrome's error only in words."""
    if line.notes is not None:
        return line
    typed, line.url = line.url, shown_url(line.url, is_valid=line.code != "BAD_REQUEST")
    line.final_url = line.final_url and shown_url(line.final_url)
    line.error = line.error and line.error.replace(typed[:500], line.url[:500])
    if line.code == "NAVIGATION_FAILED" and (named := re.search(r"net::ERR_\w+", line.error or "")):
        line.net_error = named[0]
    return line


def upgrade_list_digest(folder: JobFolder, rows: Iterator[Row]) -> Iterator[Row]:
    """Pass the rows on. 1.0.0 digested their logins too: replace that digest, if it is of these rows."""
    record = folder.record()
    if record is None or record.capd != "1.0.0":
        yield from rows
        return
    with_logins, without = hashlib.sha256(), hashlib.sha256()
    for row in rows:
        with_logins.update(digested(row, row.url))
        without.update(digested(row, shown_url(row.url, is_valid=not row.problem)))
        yield row
    if record.input["sha256"] == with_logins.hexdigest() != without.hexdigest():
        record.input["sha256"] = without.hexdigest()
        folder.save(record)
