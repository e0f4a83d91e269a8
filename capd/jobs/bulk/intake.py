"""One pass over the list: what it is, for the record, and which of its pages are this run's to capture."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...wire.urls import origin_of
from ..lists import Row
from .manifest import FAILED, SUCCEEDED
from .names import output_key, output_problem
from .pending import digested, shown_url
from .plan import Pace, Plan, Shard


class Intake:
    """`outcomes` has a byte for each page of an earlier run. The counts stand once `pages` has ended."""

    def __init__(self, database: sqlite3.Connection, plan: Plan, outcomes: bytearray) -> None:
        self._database, self._plan, self._outcomes = database, plan, outcomes
        self._digest = hashlib.sha256()
        self.origins: set[str] = set()  # enough of the list's to tell whether there is just one
        self.rows = self.done = self.failed = self.total = 0
        database.execute("CREATE TABLE outputs (name TEXT PRIMARY KEY, owner INTEGER) WITHOUT ROWID")

    def recorded(self) -> dict[str, Any]:
        """Describe the list. The digest is of the rows without their logins, so a password may change."""
        shots = {"shots": self._plan.shots_fingerprint} if self._plan.shots else {}
        return {"rows": self.rows, "sha256": self._digest.hexdigest(), **shots}

    def pages(
        self, rows: Iterator[Row], shard: Shard | None, pace: Pace, *, retry_failed: bool
    ) -> Iterator[tuple[int, Row]]:
        devices, outcomes = len(self._plan.devices), self._outcomes
        for row in rows:
            self._count(row)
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

    def _count(self, row: Row) -> None:
        self.rows += 1
        url = shown_url(row.url, is_valid=not row.problem)
        self._digest.update(digested(row, row.written_as or url))
        if (self._plan.page.http_auth or self._plan.page.headers) and row.host and len(self.origins) < 2:
            with suppress(ValueError):  # such a row fails on its own
                self.origins.add(origin_of(url))

    def _claim_output(self, row: Row) -> str | None:
        name = output_key(row, self._plan)
        if self._database.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?)", (name, row.index)).rowcount:
            return None
        [owner] = self._database.execute("SELECT owner FROM outputs WHERE name = ?", [name]).fetchone()
        return f"`output` names the same file as row {owner}"
