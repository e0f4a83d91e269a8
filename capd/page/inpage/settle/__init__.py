"""What a page shows and has pending, for the rules that say when it is done."""

from msgspec import Struct, field

from ....browser.connection import Channel
from ....wire import Json
from ...javascript import Frame, Handle
from ..loader import entry


class Changes(Struct):
    """What looks different since the last sample. `changes.js` numbers the regions in which things change."""

    changed: list[int] = []
    counted: list[int] = []  # those in which a number changed
    ink: float = 0  # what the page has gained, in CSS pixels


class Sample(Struct, rename="camel", kw_only=True):
    """What `sample.js` returns."""

    sign: str | None = None  # of waiting, in words
    empty: bool = False
    changed: bool = False
    drew: bool = False  # it asked for an animation frame
    long_task_ms: float = 0
    awaits_worker: bool = False
    awaits_first_answer: bool = False  # from a worker or a WebSocket
    awaits_browser: bool = False  # for a database, WebAssembly, a service worker or idle time
    long_job: str | None = None  # one of those that takes a while and is sure to end, in words
    read_whole: list[str] = []  # the URLs of the last bodies that it asked for in one piece
    read_in_parts: list[str] = []  # and of those that it took as streams
    animation_ms: float = float("inf")  # until the next finite animation ends
    # Each delay that is pending, and how long after its first use it falls due. None if they are unknown.
    timers: list[tuple[float, float]] | None = []
    # Elements and characters in the viewport, then in the document once that has changed.
    size: list[int] = []
    changes: Changes = field(default_factory=Changes)
    playing: list[int] = []  # the regions of videos
    has_foreign_frame: bool = False  # on the screen
    awaits_visitor: bool = False


@entry("settle/plain.js")
async def is_plain_document(page: Channel, /) -> bool: ...


@entry("settle/sample.js")
async def take_sample(page: Channel, is_first: bool, /) -> Sample: ...


@entry("settle/signs.js")
async def sign_in_document(frame: Frame, /) -> str | None: ...


@entry("settle/on_screen.js")
async def is_on_screen(element: Handle, /) -> bool: ...


@entry("settle/changes.js")
async def boxes_of_regions(page: Channel, numbers: list[int], hears_from_server: bool, /) -> list[Json]: ...


@entry("settle/late_images.js")
async def shows_any_of(page: Channel, urls: list[str], /) -> bool: ...


@entry("settle/visitor.js")
async def idle_point(page: Channel, /) -> tuple[float, float]: ...


@entry("settle/pending.js")
async def announce_input(page: Channel, /) -> None: ...


@entry("settle/activity.js")
async def activity(page: Channel, /) -> Json: ...
