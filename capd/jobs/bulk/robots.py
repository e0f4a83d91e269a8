"""A host's robots.txt, as RFC 9309 reads it, and its Crawl-delay."""

from typing import TYPE_CHECKING

import trio

from ... import __version__

if TYPE_CHECKING:
    from protego import Protego

_AGENT = "capd"
_MOST_BYTES = 512 << 10
_LONGEST_DELAY = 300


class Robots:
    def __init__(self) -> None:
        self.crawl_delay = 0.0
        self._by_scheme: dict[str, Protego | str] = {}  # the rules, or why they could not be read

    @property
    def known(self) -> bool:
        return bool(self._by_scheme)

    async def objection(self, url: str, host: str, seconds: float) -> str | None:
        """Why the URL must not be loaded, if it must not."""
        scheme = url.partition(":")[0]
        if scheme not in self._by_scheme:
            found: Protego | str = f"no answer in {seconds:g} s"
            with trio.move_on_after(seconds):
                found = await trio.to_thread.run_sync(_fetch, scheme, host, seconds, abandon_on_cancel=True)
            self._by_scheme[scheme] = found
        rules = self._by_scheme[scheme]
        if isinstance(rules, str):
            return f"robots.txt could not be read, which forbids every page: {rules}"
        self.crawl_delay = max(self.crawl_delay, min(rules.crawl_delay(_AGENT) or 0, _LONGEST_DELAY))
        return None if rules.can_fetch(url, _AGENT) else "robots.txt disallows this URL"


def _fetch(scheme: str, host: str, seconds: float) -> "Protego | str":
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    from protego import Protego

    try:
        url = f"{scheme}://{host.encode('idna').decode()}/robots.txt"
        request = Request(url, headers={"User-Agent": f"{_AGENT}/{__version__}"})
        with urlopen(request, timeout=seconds) as response:
            return Protego.parse(response.read(_MOST_BYTES).decode("utf-8-sig", "replace"))
    except HTTPError as error:
        with error:
            return f"HTTP {error.code}" if error.code >= 500 or error.code == 429 else Protego.parse("")
    except (OSError, HTTPException, ValueError) as error:
        return str(error)
