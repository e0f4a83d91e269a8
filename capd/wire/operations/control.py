"""Operations on raw CDP and on the daemon itself."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, field

from .base import DAY_MS, Cursor, Name, Operation, Selector, doc, given

Method = Annotated[str, Meta(pattern=r"^\w+\.\w+$")]


class Command(Operation, tag="command", kw_only=True):
    """Send one CDP command. Returns Chrome's own result."""

    method: Annotated[Method, doc("Such as `Page.reload`.")]
    params: Annotated[Raw, doc("The command's parameters, an object.")] = field(
        default_factory=lambda: Raw(b"{}")
    )
    session_id: Annotated[Name | None, doc("From `open`, for a page's method. None for the browser's.")] = (
        None
    )

    def __post_init__(self) -> None:
        if memoryview(self.params)[0] != ord("{"):
            raise ValueError("`params` must be an object")


class Wait(Operation, tag="wait", kw_only=True):
    """Wait for one of `event`, `selector`, `expression`, `settled` or `ms`.

    Returns the event's line, the expression's `value`, or the `notes` of settling.
    """

    event: Annotated[Method | None, doc("An event's method, such as `Page.loadEventFired`.")] = None
    match: Annotated[dict[str, Any] | None, doc("A recursive subset of the event's `params`.")] = None
    session_id: Annotated[Name | None, doc("Watch this CDP session, not the batch's session.")] = None
    after: Annotated[Name | None, doc("Look back to when the operation with this label began.")] = None
    replay_from: Annotated[Cursor | None, doc("Look back through the spool to this cursor.")] = None
    selector: Annotated[Selector | None, doc("CSS, or `text=…`.")] = None
    state: Annotated[Literal["visible", "attached", "hidden"], doc("What `selector` must be.")] = "visible"
    expression: Annotated[str | None, doc("JavaScript that becomes truthy.")] = None
    settled: Annotated[bool, doc("Until the page has finished, or for half of the timeout.")] = False
    ms: Annotated[Annotated[float, Meta(ge=0, le=DAY_MS)] | None, doc("A pause.")] = None

    @property
    def seconds(self) -> float:
        """A pause comes on top of the timeout, which never cuts it short."""
        return (self.timeout_ms + (self.ms or 0)) / 1000

    def __post_init__(self) -> None:
        of_the_page = given(selector=self.selector, expression=self.expression, settled=self.settled)
        if len(of_the_page + given(event=self.event, ms=self.ms)) != 1:
            raise ValueError("give exactly one of `event`, `selector`, `expression`, `settled` and `ms`")
        starts = given(after=self.after, replayFrom=self.replay_from)
        if len(starts) > 1:
            raise ValueError("give `after` or `replayFrom`, not both")
        if self.event is None and (strays := starts + given(match=self.match, sessionId=self.session_id)):
            raise ValueError(f"`{strays[0]}` needs `event`")


class Status(Operation, tag="status", kw_only=True):
    """Describe the daemon, Chrome, the sessions, the recordings and the spool. Never starts Chrome."""


class Help(Operation, tag="help", kw_only=True):
    """Return the reference of `operations`, or the schema of a CDP method."""

    method: Annotated[Name | None, doc("A CDP command, event, type or domain, or `*` for all.")] = None


class Dashboard(Operation, tag="dashboard", kw_only=True):
    """Serve the dashboard on a loopback port, if that is not done already. Returns its `url`."""


class CloseSession(Operation, tag="session.close", kw_only=True):
    """Finish the session's recordings and close its tab. Returns whether there was one: `closed`."""


class Close(Operation, tag="close", kw_only=True):
    """Close every session and stop Chrome. Must stand alone in its batch."""


class Shutdown(Operation, tag="shutdown", kw_only=True):
    """Finish the recordings and stop the daemon. Must stand alone in its batch."""
