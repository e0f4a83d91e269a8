"""One pass over the list: what it is, for the record, and which of its pages are this run's to capture."""

import hashlib
import sqlite3
from collections.abc import Iterator
from typing import Any

import msgspec

from ..lists import Row
from .manifest import FAILED, SUCCEEDED
from .names import output_problem, output_stem
from .plan import Pace, Plan, Shard


class Intake:
    """`outcomes` has a byte for each page of an earlier run. The counts stand once `pages` has ended."""

    def __init__(self, database: sqlite3.Connection, plan: Plan, outcomes: bytearray) -> None:
        self._database, self._plan, self._outcomes = database, plan, outcomes
        self._digest = hashlib.sha256()
        self.rows = self.done = self.failed = self.total = 0
        database.execute("CREATE TABLE outputs (name TEXT PRIMARY KEY, owner INTEGER) WITHOUT ROWID")

    def recorded(self) -> dict[str, Any]:
        """The digest is of the rows, so saving the list another way does not change it."""
        return {"rows": self.rows, "sha256": self._digest.hexdigest()}

    def pages(
        self, rows: Iterator[Row], shard: Shard | None, pace: Pace, *, retry_failed: bool
    ) -> Iterator[tuple[int, Row]]:
        encode, devices, outcomes = msgspec.json.Encoder().encode, len(self._plan.devices), self._outcomes
        for row in rows:
            self.rows += 1
            self._digest.update(encode((row.url, row.output, row.meta)))
            if row.output and not row.problem:
                row.problem = output_problem(row, self._plan) or self._claim_output(row)
            if shard and not shard.has(row, pace):
                continue
            self.total += devices
            for number in range(row.index * devices, (row.index + 1) * devices):
                outcome = outcomes[number] if number < len(outcomes) else None
                if outcome == SUCCEEDED or (outcome == FAILED and not retry_failed):
                    self.done += 1
                    self.failed += outcome == FAILED
                else:
                    yield number, row

    def _claim_output(self, row: Row) -> str | None:
        name = output_stem(row.output).casefold()  # for file systems that ignore case
        if self._database.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?)", (name, row.index)).rowcount:
            return None
        [owner] = self._database.execute("SELECT owner FROM outputs WHERE name = ?", [name]).fetchone()
        return f"`output` names the same file as row {owner}"
