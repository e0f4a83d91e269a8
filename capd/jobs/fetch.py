"""Fetches a file for a job, such as robots.txt or a sitemap, in the way that its session fetches pages."""

import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple

from ..client.asynchronous import AsyncClient
from ..client.methods import operation
from ..wire.replies import only_result


class Fetched(NamedTuple):
    url: str  # after redirects
    status: int
    content_type: str
    retry_after: str | None
    body: bytes  # with any Content-Encoding undone
    cut: bool  # whether it was longer than the limit


Fetch = Callable[[str, int], Awaitable[Fetched]]  # of a URL, and the most bytes to read


async def fetch(
    client: AsyncClient, url: str, *, most_bytes: int, seconds: float, session: str | None = None
) -> Fetched:
    """Return the answer, whatever its status. With no answer, raises CapdError as `navigate` does."""
    with tempfile.TemporaryDirectory(prefix="capd-fetch-") as folder:
        path = Path(folder, "body")
        request = operation(
            "job.fetch",
            url=url,
            path=path,
            most_bytes=most_bytes,
            timeout_ms=seconds * 1000,
            references=False,
        )
        got = only_result(await client.run([request], session=session))
        return Fetched(
            got["url"],
            got["httpStatus"],
            got["contentType"],
            got["retryAfter"],
            path.read_bytes(),
            got["cut"],
        )
