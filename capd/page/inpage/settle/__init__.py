"""What a page shows and has pending, for the rules that say when it is done."""

from msgspec import Struct

from ....browser.connection import Channel
from ....wire import Json
from ..loader import entry


class Sample(Struct, rename="camel", kw_only=True):
    """What `sample.js` returns."""

    sign: str | None = None  # of waiting, in words
    empty: bool = False
    changed: bool = False
    drew: bool = False  # it asked for an animation frame
    long_task_ms: float = 0
    awaits_worker: bool = False
    animation_ms: float = float("inf")  # until the next finite animation ends
    # Each delay that is pending, and how long after its first use it falls due. None if they are unknown.
    timers: list[tuple[float, float]] | None = []
    # Elements and characters in the viewport, then in the document once that has changed.
    size: list[int] = []


@entry("settle/plain.js")
async def is_plain_document(page: Channel, /) -> bool: ...


@entry("settle/sample.js")
async def take_sample(page: Channel, is_first: bool, /) -> Sample: ...


@entry("settle/pending.js")
async def announce_input(page: Channel, /) -> None: ...


@entry("settle/activity.js")
async def activity(page: Channel, /) -> Json: ...
