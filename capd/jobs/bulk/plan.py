"""A job's options: what to capture, which a dataset keeps for good, and how fast, which may change."""

import re
import zlib
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from ...client.methods import operation
from ...client.page_options import PageOptions, check_operations
from ...client.picture_options import PictureOptions
from ...wire.devices import find_device
from ...wire.operations.stills import ImageFormat
from ..lists import Row

Kind = Literal["screenshot", "html", "text", "pdf", "har", "console", "markdown", "elements", "warc"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_MASKED_KINDS = ("screenshot", "elements")

POLITE_PER_HOST = 2
MOST_TABS = 64  # of one Chrome
MOST_CHROMES = 64

_LOCAL = re.compile(r"|(?:(?:.*\.)?localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?")


class Shot(NamedTuple):
    """The options of one row of a `shots.toml`."""

    page: PageOptions
    picture: PictureOptions
    secret_values: tuple[str, ...]


class Plan(Struct, frozen=True, kw_only=True):
    page: PageOptions = PageOptions()
    capture: tuple[Kind, ...] = ("screenshot",)
    devices: tuple[str | None, ...] = (None,)
    format: ImageFormat = "png"
    picture: PictureOptions = PictureOptions()
    isolate: bool = False
    share_state: bool = False
    robots: bool = False
    allow_files: bool = False
    secrets: bool = False
    secret_values: tuple[str, ...] = ()
    shots: tuple[Shot, ...] = ()  # by row
    shots_fingerprint: str | None = None

    def __post_init__(self) -> None:
        if self.share_state and self.isolates_pages:
            raise ValueError("`share_state` cannot work with `isolate` or warc, which start each page afresh")
        if self.picture.mask and (revealing := [kind for kind in self.capture if kind not in _MASKED_KINDS]):
            raise ValueError(
                f"`mask` covers only the screenshot, and {revealing[0]} would still hold what it hides"
            )

    @property
    def isolates_pages(self) -> bool:
        """Tell whether each page starts afresh. A WARC would lack what an earlier page had cached.

        And an archive would go on with the repeats of a request where the page before had stopped.
        """
        return self.isolate or "warc" in self.capture or bool(self.page.archive and not self.share_state)

    @property
    def private_kinds(self) -> tuple[Kind, ...]:
        """Return the kinds of file that are for their owner alone."""
        return ("har", "console", "warc") if self.secrets else ("har",)

    def check(self) -> None:
        """Refuse once, before a job begins, what the daemon would refuse for every page."""
        self.page.check()
        check_operations(
            [operation("screenshot", format=self.format, references=False, **self.picture.given())]
        )

    def with_shot(self, shot: Shot) -> "Plan":
        return Plan(**(asdict(self) | shot._asdict()))  # which checks it, as `replace` would not

    def for_row(self, row: Row) -> "Plan":
        return self.with_shot(self.shots[row.index]) if self.shots else self

    def with_page(self, page: PageOptions) -> "Plan":
        return replace(self, page=page)

    def recorded(self) -> dict[str, Any]:
        page = self.page.recorded()
        del page["device"]
        return {
            "capture": self.capture,
            "devices": [device for device in self.devices if device],
            "format": self.format,
            **self.picture.recorded(),
            "isolate": self.isolate,
            "shareState": self.share_state,
            "robots": self.robots,
            "allowFiles": self.allow_files,
            **({"secrets": True} if self.secrets else {}),
            **page,
        }

    def number(self, index: int, device: str | None) -> int:
        """Return a page's place in the manifest. A page is one row on one device."""
        return index * len(self.devices) + self.devices.index(device)

    def scale_of(self, index: int, device: str | None) -> float:
        """Return how many of its picture's pixels a page has for each of its own."""
        page = self.shots[index].page if self.shots else self.page
        device = device or page.device
        return page.scale or (find_device(device).scale if device else 1)

    def device_of(self, number: int) -> str | None:
        return self.devices[number % len(self.devices)]


class Pace(Struct, frozen=True, kw_only=True):
    tabs: Annotated[int, Meta(ge=1, le=MOST_TABS)] | None = None
    chromes: Annotated[int, Meta(ge=1, le=MOST_CHROMES)] | None = None
    cores: int | None = None  # its share of them, where several pools work on one machine
    per_host: Annotated[int, Meta(ge=0)] | None = None
    delay: Annotated[float, Meta(ge=0, le=86_400)] = 0
    retries: Annotated[int, Meta(ge=0, le=100)] = 2

    def limit(self, host: str) -> int | None:
        """Return how many of a host's pages may load at once."""
        if self.delay:
            return 1
        if self.per_host is None:
            return None if _LOCAL.fullmatch(host) else POLITE_PER_HOST
        return self.per_host or None


class Shard(NamedTuple):
    number: int
    of: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        """Schedulers count from 0 or from 1, so N/N is the same as 0/N."""
        found = re.fullmatch(r"\s*(\d+)\s*/\s*([1-9]\d*)\s*", text)
        if not found or int(found[1]) > int(found[2]):
            raise ValueError(f"`shard` must be I/N with I from 0 to N, such as 3/8, not {text!r}")
        return cls(int(found[1]) % int(found[2]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.number}-of-{self.of}"

    def has(self, row: Row, pace: Pace) -> bool:
        """A host with a limit belongs to one shard, so that the limit holds across all of them."""
        is_limited = row.host and pace.limit(row.host)
        return (zlib.crc32(row.host.encode()) if is_limited else row.index) % self.of == self.number
