"""An explanation, as `--json` prints it. Times are in ms from the start of the page's navigation."""

import heapq

import msgspec
from msgspec import Struct


class HoldUp(Struct):
    """A long task or a request, and how much of one of LCP's delays it covers."""

    part: str
    kind: str  # "request", or the task's kind
    url: str | None
    duration: float
    blocking: bool = True  # false for a request that held back no paint, but what the page did next


class Lcp(Struct, rename="camel"):
    ms: float
    element: str | None
    url: str | None
    parts: dict[str, float] | None
    held_by: list[HoldUp] = []


class Shift(Struct, rename="camel"):
    ms: float
    score: float
    elements: list[str]
    after_input: bool = False
    came_in: str | None = None  # the element that was added or shown, and pushed the others


class Task(Struct, rename="camel"):
    ms: float
    duration: float
    url: str | None
    function: str | None = None
    kind: str = "other"
    other_process: bool = False


class Download(Struct):
    url: str
    duration: float | None
    ms: float
    bytes: int


class Interaction(Struct):
    ms: float  # from the input to the next paint
    at: float
    type: str
    target: str | None
    parts: dict[str, float]
    url: str | None  # of the script that filled its longest part


class Visit(Struct):
    """Another document of the same tab, or a soft navigation."""

    url: str
    ms: float
    soft: bool
    lcp: float | None


class Explanation(Struct, kw_only=True):
    """`missing` has the reason for each part that is None."""

    url: str | None = None
    lcp: Lcp | None = None
    cls: float | None = None
    shifts: list[Shift] | None = None
    tasks: list[Task] | None = None
    blocking: list[Download] | None = None
    inp: Interaction | None = None
    heaviest: list[Download] | None = None
    waited: list[Download] | msgspec.UnsetType = msgspec.UNSET  # of a flow's step: its chain of requests
    navigations: list[Visit] = []
    missing: dict[str, str] = {}
    warnings: list[str] = []

    def shortened(self, most: int = 3) -> "Explanation":
        """Return a copy that has only the worst few in each list, which is all that the findings name."""
        counted = (shift for shift in self.shifts or () if not shift.after_input)
        return msgspec.structs.replace(
            self,
            shifts=self.shifts and heapq.nlargest(most, counted, key=lambda shift: shift.score),
            tasks=self.tasks and self.tasks[:most],
            blocking=self.blocking and self.blocking[:most],
            heaviest=self.heaviest and self.heaviest[:most],
            navigations=self.navigations[:most],
        )
