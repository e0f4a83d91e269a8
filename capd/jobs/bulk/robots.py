"""A host's robots.txt, as RFC 9309 reads it, and its Crawl-delay."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...wire.errors import CapdError
from ..fetch import Fetch
from . import faults

if TYPE_CHECKING:
    from protego import Protego


_AGENT = "capd"
_MOST_BYTES = 512 << 10
_LONGEST_DELAY = 300
_RULES_SECONDS = 86_400
_FAILURE_SECONDS = 60


@dataclass
class _File:
    """What is known of one scheme's robots.txt."""

    rules: "Protego | None" = None
    problem: str = ""  # why it could not be read, the last time
    tries: int = 0
    good_until: float = 0


class Robots:
    def __init__(self, host: str, retries: int) -> None:
        self.crawl_delay = 0.0
        self._host, self._retries = host, retries
        self._files: dict[str, _File] = {}

    @property
    def known(self) -> bool:
        """Whether the host's pages may be started without a look at its robots.txt."""
        return any(file.good_until > time.monotonic() for file in self._files.values())

    async def objection(self, url: str, fetch: Fetch) -> str | None:
        """Return why the URL must not be loaded, if it must not. Raises Retry after a transient fault."""
        scheme = url.partition(":")[0]
        file = self._files.setdefault(scheme, _File())
        if file.good_until <= time.monotonic():
            await self._read(file, f"{scheme}://{self._host}/robots.txt", fetch)
        if file.rules is None:
            return f"robots.txt could not be read, which forbids every page: {file.problem}"
        delays = (each.rules.crawl_delay(_AGENT) or 0 for each in self._files.values() if each.rules)
        self.crawl_delay = min(max(delays), _LONGEST_DELAY)
        return None if file.rules.can_fetch(url, _AGENT) else "robots.txt disallows this URL"

    async def _read(self, file: _File, url: str, fetch: Fetch) -> None:
        """Fetch the rules. If that fails, any that were read before still hold."""
        from protego import Protego

        file.tries += 1
        asked = None
        try:
            answer = await fetch(url, _MOST_BYTES)
        except CapdError as error:
            if faults.ends_the_job(error) or faults.lost_the_browser(error):
                raise
            file.problem, transient = error.message, faults.is_transient(error, file.tries)
        else:
            if answer.status < 500 and answer.status != 429:
                text = answer.body.decode("utf-8-sig", "replace") if answer.status < 300 else ""
                file.rules, file.tries, file.good_until = (
                    Protego.parse(text),
                    0,
                    time.monotonic() + _RULES_SECONDS,
                )
                return
            file.problem, transient = f"HTTP {answer.status}", answer.status in faults.TRANSIENT_STATUSES
            asked = faults.retry_after(answer.retry_after)
        seconds = faults.backoff(file.tries) if asked is None else asked
        if transient and file.tries <= self._retries and seconds <= faults.LONGEST_WAIT:
            raise faults.Retry(seconds, whole_host=True)
        file.tries, file.good_until = 0, time.monotonic() + max(_FAILURE_SECONDS, seconds)
