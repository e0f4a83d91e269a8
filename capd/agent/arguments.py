"""A struct for each tool. Its tag is the tool's name, and its docstring is what the model reads."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from ..wire.operations import KINDS
from ..wire.operations.base import Fields, doc
from ..wire.operations.page import Milestone

Selector = Annotated[
    str, doc("From browser_snapshot, such as [capd=e7]; or CSS; or text=Sign in", min_length=1)
]


class Arguments(Fields, tag_field="tool", kw_only=True):
    pass


class Navigate(Arguments, tag="browser_navigate", kw_only=True):
    """Load a URL in your own tab. Returns url, httpStatus and title. Read the page with browser_snapshot."""

    url: str
    wait_until: Milestone = "load"


class Snapshot(Arguments, tag="browser_snapshot", kw_only=True):
    """Read the page, or one element, as compact text. Each link, button and field comes with a selector,
    such as [capd=e7], for the other tools. Far cheaper than a screenshot."""

    selector: Selector | None = None


class Click(Arguments, tag="browser_click", kw_only=True):
    """Click an element once it is visible. Returns the page's url and title afterwards."""

    selector: Selector


class Type(Arguments, tag="browser_type", kw_only=True):
    """Type in a field, or choose in a select by typing the option. Returns the page's url and title."""

    selector: Selector
    text: str
    clear: Annotated[bool, doc("Empty the field first.")] = False
    submit: Annotated[bool, doc("Press Enter afterwards.")] = False


class Press(Arguments, tag="browser_press", kw_only=True):
    """Press a key, such as Escape, ArrowDown or Control+a. Returns the page's url and title."""

    key: str


class Scroll(Arguments, tag="browser_scroll", kw_only=True):
    """Scroll to an end or to a position in pixels, or bring an element into view."""

    to: Literal["top", "bottom"] | float | None = None
    selector: Selector | None = None


class Wait(Arguments, tag="browser_wait", kw_only=True):
    """Wait up to 30 seconds for an element to appear or to go."""

    selector: Selector
    state: Literal["visible", "hidden"] = "visible"


class Eval(Arguments, tag="browser_eval", kw_only=True):
    """Run JavaScript in the page and return its value as JSON. A promise is awaited."""

    expression: str


class Screenshot(Arguments, tag="browser_screenshot", kw_only=True):
    """Save a PNG and return its id and path. You see the image only with attach: true, so leave that off
    when the picture is for somebody else."""

    selector: Selector | None = None
    full_page: bool = False
    attach: bool = False


class Events(Arguments, tag="browser_events", kw_only=True):
    """What your tab has done since your last call: console, errors, requests and navigations, in brief.
    Call again while `more` is true. `gaps` are ranges of events that were discarded before you read them."""

    cursor: Annotated[str | int | None, doc("Read from this earlier `cursor` instead. 0 is the start.")] = (
        None
    )
    events: Annotated[list[str] | None, doc("Globs of CDP events, such as Network.*, to get in full.")] = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200


class Video(Arguments, tag="browser_video", kw_only=True):
    """Start or stop recording your tab as WebM. Returns the file's path."""

    action: Literal["start", "stop"]


class Trace(Arguments, tag="browser_trace", kw_only=True):
    """Start or stop a Chrome performance trace. Start before you navigate. Stopping says what was slow."""

    action: Literal["start", "stop"]


class Cdp(Arguments, tag="chrome_cdp", kw_only=True):
    """Run operations in order until one fails, with unrestricted CDP:
    [{"kind":"open","label":"tab"},
    {"kind":"command","method":"Page.reload","params":{},"sessionId":"{{tab.result.sessionId}}"},
    {"kind":"wait","event":"Page.loadEventFired"}].
    A page's method needs that sessionId. {"kind":"help"} gives every kind's fields, and with "method" a CDP
    schema. The response of a raw Page.captureScreenshot is attached as an image. A Page.screencastFrame
    event never is: it goes to a file, which is the way to capture pixels that you need not see."""

    operations: Annotated[list[dict[str, Any]], doc(f"Each has a `kind`: {', '.join(KINDS)}.")]
