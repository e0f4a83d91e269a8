"""The table of tools: a struct for each. Its tag is the tool's name, and the model reads its docstring.

A model reads all of this in every request, so it says only what the names do not.
"""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta

from ..wire.operations import KINDS
from ..wire.operations.base import Fields, doc
from ..wire.operations.page import Milestone

Selector = Annotated[str, Meta(min_length=1)]
# "reads" leaves the page as it is; "prepares" changes only the agent's own tab; "acts" may change the world.
Effect = Literal["reads", "prepares", "acts"]


class Arguments(Fields, tag_field="tool", kw_only=True):
    effect: ClassVar[Effect] = "acts"
    positional: ClassVar[tuple[str, ...]] = ()  # the fields that `capd browse` takes without a flag


class Navigate(Arguments, tag="browser_navigate", kw_only=True):
    """Load a url in your own tab, or go back or reload. Read the page with browser_snapshot."""

    positional = ("url",)
    url: str | None = None
    wait_until: Milestone = "settled"
    action: Literal["back", "reload"] | None = None

    def __post_init__(self) -> None:
        if self.action is None and self.url in ("back", "reload"):
            self.action, self.url = "back" if self.url == "back" else "reload", None
        if (self.url is None) == (self.action is None):
            raise ValueError("missing required field `url`" if self.url is None else "give `url` or `action`")


class Snapshot(Arguments, tag="browser_snapshot", kw_only=True):
    """Read the page, or one element, as compact text. Each control has a selector, such as [capd=e7].
    Any tool's selector may also be CSS, or text=Sign in."""

    effect, positional = "reads", ("selector",)
    selector: Selector | None = None
    find: Annotated[Selector | None, doc("Only the lines around these words.")] = None


class Click(Arguments, tag="browser_click", kw_only=True):
    """Click an element, or a point. Every action answers when the page has settled, and names any tab,
    download or dialog that it caused."""

    positional = ("selector",)
    selector: Selector | None = None
    x: float | None = None
    y: float | None = None
    button: Literal["left", "middle", "right"] = "left"
    count: int = 1


class Fill(Arguments, tag="browser_fill", kw_only=True):
    """Set the exact value of a field, an editor, a date (2026-03-14) or a range; or of several `fields`."""

    positional = ("selector", "text")
    selector: Selector | None = None
    text: str | None = None
    fields: Annotated[
        dict[str, str | bool] | None,
        doc("Selectors, each with its text, its option, or a box's true or false."),
    ] = None
    submit: Annotated[bool, doc("Press Enter afterwards.")] = False

    def __post_init__(self) -> None:
        if {self.selector is None, self.text is None} != {bool(self.fields)}:
            raise ValueError("give either `selector` and `text`, or `fields`")


class Type(Arguments, tag="browser_type", kw_only=True):
    """Type key by key, for a field that reacts to keys. Otherwise use browser_fill."""

    positional = ("selector", "text")
    selector: Selector
    text: str
    clear: bool = False
    submit: bool = False


class Press(Arguments, tag="browser_press", kw_only=True):
    """Press a key, such as Escape or Control+a."""

    positional = ("key",)
    key: str


class Select(Arguments, tag="browser_select", kw_only=True):
    """Choose in a select or a combobox, by label or value."""

    positional = ("selector", "option")
    selector: Selector
    option: str | list[str]


class Check(Arguments, tag="browser_check", kw_only=True):
    """Set a checkbox, a radio button or a switch."""

    positional = ("selector",)
    selector: Selector
    checked: bool = True


class Hover(Arguments, tag="browser_hover", kw_only=True):
    """Move the mouse over an element."""

    effect, positional = "prepares", ("selector",)
    selector: Selector


class Upload(Arguments, tag="browser_upload", kw_only=True):
    """Give local files to a file input, or to what opens its chooser."""

    positional = ("selector", "files")
    selector: Selector
    files: list[str] | str


class Scroll(Arguments, tag="browser_scroll", kw_only=True):
    """Scroll the page or a panel to an end or to a position in pixels; or, with no `to`, to an element."""

    effect, positional = "prepares", ("to",)
    to: Literal["top", "bottom"] | float | None = None
    selector: Selector | None = None


class Wait(Arguments, tag="browser_wait", kw_only=True):
    """Wait up to 30 seconds for an element to appear or to go; with no selector, for the page to settle."""

    effect, positional = "reads", ("selector",)
    selector: Selector | None = None
    state: Literal["visible", "hidden"] = "visible"


class Tabs(Arguments, tag="browser_tabs", kw_only=True):
    """List your tab and its popups, select the one to work in, or close one."""

    effect, positional = "prepares", ("action", "tab")
    action: Literal["list", "select", "close"] = "list"
    tab: int | None = None


class Emulate(Arguments, tag="browser_emulate", kw_only=True):
    """Change the size, the device (such as iPhone 15, or Desktop), the colour scheme or the locale."""

    effect = "prepares"
    width: int | None = None
    height: int | None = None
    device: str | None = None
    color_scheme: Literal["light", "dark"] | None = None
    locale: str | None = None

    def __post_init__(self) -> None:
        if (self.width is None) != (self.height is None):
            raise ValueError("give `width` and `height` together")


class Eval(Arguments, tag="browser_eval", kw_only=True):
    """Run JavaScript in the page and return its value as JSON. A promise is awaited."""

    positional = ("expression",)
    expression: str


class Screenshot(Arguments, tag="browser_screenshot", kw_only=True):
    """Save a PNG and return its path. You see the image only with attach: true."""

    effect, positional = "reads", ("selector",)
    selector: Selector | None = None
    full_page: bool = False
    attach: bool = False


class Requests(Arguments, tag="browser_requests", kw_only=True):
    """List your tab's requests, or the `failed` ones. With an `id`, get one's headers and body."""

    effect, positional = "reads", ("id",)
    id: str | None = None
    failed: bool = False


class Events(Arguments, tag="browser_events", kw_only=True):
    """What is new since your last call, errors first: console, requests and navigations. Call again while
    `more` is true."""

    effect = "reads"
    cursor: Annotated[str | int | None, doc("Read from here instead. 0 is the start.")] = None
    events: Annotated[list[str] | None, doc("Globs of CDP events, such as Network.*, to get in full.")] = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200


class Video(Arguments, tag="browser_video", kw_only=True):
    """Start or stop recording your tab as WebM."""

    effect, positional = "prepares", ("action",)
    action: Literal["start", "stop"]


class Trace(Arguments, tag="browser_trace", kw_only=True):
    """Start or stop a Chrome performance trace. Start before you navigate. Stopping says what was slow."""

    effect, positional = "prepares", ("action",)
    action: Literal["start", "stop"]


class Rewind(Arguments, tag="browser_rewind", kw_only=True):
    """Save your tab's last 30 seconds, also after a crash, as a page with video, steps, requests and console
    for a person to look at. Returns its path."""

    effect = "prepares"
    seconds: Annotated[float, Meta(gt=0)] | None = None


class Cdp(Arguments, tag="chrome_cdp", kw_only=True):
    """Run operations in order until one fails, with unrestricted CDP:
    [{"kind":"open","label":"tab"},
    {"kind":"command","method":"Page.reload","params":{},"sessionId":"{{tab.result.sessionId}}"},
    {"kind":"wait","event":"Page.loadEventFired"}].
    A page's method needs that sessionId. {"kind":"help"} gives every kind's fields, and with "method" a CDP
    schema. The response of a raw Page.captureScreenshot is attached as an image. A Page.screencastFrame
    event never is: it goes to a file, which is the way to capture pixels that you need not see."""

    operations: Annotated[list[dict[str, Any]], doc(f"Each has a `kind`: {', '.join(KINDS)}.")]


TOOLS = {str(struct.__struct_config__.tag): struct for struct in Arguments.__subclasses__()}
