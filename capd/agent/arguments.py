"""The table of tools: a struct for each. Its tag is the tool's name, and the model reads its docstring.

A model reads all of this in every request, so it says only what the names do not.
"""

from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from ..wire import Json
from ..wire.operations import KINDS, Operation, actions, page, stills
from ..wire.operations.base import Fields, Selector, doc

# "reads" leaves the page as it is; "prepares" changes only the agent's own tab; "acts" may change the world.
Effect = Literal["reads", "prepares", "acts"]


class Arguments(Fields, tag_field="tool", kw_only=True):
    effect: ClassVar[Effect] = "acts"
    positional: ClassVar[tuple[str, ...]] = ()  # the fields that `capd browse` takes without a flag
    operation: ClassVar[type[Operation] | None] = None
    offered: ClassVar[tuple[str, ...]] = ()  # those of the operation's fields that the tool has

    def operation_fields(self) -> Json:
        return {name: getattr(self, name) for name in self.offered}


def _fields_of(operation: type[Operation], *names: str) -> Any:
    """Make the base of a tool that offers these fields of an operation."""
    declared = {field.name: field for field in msgspec.structs.fields(operation)}
    fields = [(name, declared[name].type, declared[name].default) for name in names]
    namespace = {"operation": operation, "offered": names}
    return msgspec.defstruct("Offered", fields, bases=(Arguments,), namespace=namespace, kw_only=True)


_ANSWER = ("dialog", "prompt_text")


class Navigate(_fields_of(page.Navigate, "wait_until"), tag="browser_navigate", kw_only=True):
    """Load a url in your own tab, or go back or reload. Read the page with browser_snapshot."""

    positional = ("url",)
    url: str | None = None
    action: Literal["back", "reload"] | None = None

    def __post_init__(self) -> None:
        if self.action is None and self.url in ("back", "reload"):
            self.action, self.url = "back" if self.url == "back" else "reload", None
        if (self.url is None) == (self.action is None):
            raise ValueError("missing required field `url`" if self.url is None else "give `url` or `action`")


class Snapshot(_fields_of(page.Snapshot, "selector", "find"), tag="browser_snapshot"):
    """Read the page, or one element, as compact text; with `find`, only the lines around those words. Each
    control has a selector, such as [capd=e7]. Any tool's selector may also be CSS, or text=Sign in."""

    effect, positional = "reads", ("selector",)


class Click(
    _fields_of(actions.Click, "selector", "x", "y", "button", "count", *_ANSWER), tag="browser_click"
):
    """Click an element, or a point. Every action answers when the page has settled, and names any tab,
    download or dialog that it caused. A confirm or a prompt is dismissed, unless `dialog` is accept."""

    positional = ("selector",)


class Fill(_fields_of(actions.Fill, *_ANSWER), tag="browser_fill", kw_only=True):
    """Set the exact value of a field, an editor, a date (2026-03-14) or a slider; or of several `fields`."""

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


class Type(_fields_of(actions.Type, "text", "clear", "submit", *_ANSWER), tag="browser_type", kw_only=True):
    """Type key by key, for a field that reacts to keys. Otherwise use browser_fill."""

    positional = ("selector", "text")
    selector: Selector


class Press(_fields_of(actions.Press, "key", *_ANSWER), tag="browser_press"):
    """Press a key, such as Escape or Control+a."""

    positional = ("key",)


class Select(_fields_of(actions.Select, "selector", "option", *_ANSWER), tag="browser_select"):
    """Choose in a select or a combobox, by label or value."""

    positional = ("selector", "option")


class Check(_fields_of(actions.Check, "selector", "checked", *_ANSWER), tag="browser_check"):
    """Set a checkbox, a radio button or a switch."""

    positional = ("selector",)


class Hover(_fields_of(actions.Hover, "selector"), tag="browser_hover"):
    """Move the mouse over an element."""

    effect, positional = "prepares", ("selector",)


class Drag(_fields_of(actions.Drag, "selector", "to", "x", "y", *_ANSWER), tag="browser_drag"):
    """Drag an element onto another, or to a point."""

    positional = ("selector", "to")


class Upload(_fields_of(actions.Upload, "selector", "files", *_ANSWER), tag="browser_upload"):
    """Give local files to a file input, or to what opens its chooser."""

    positional = ("selector", "files")


class Scroll(_fields_of(actions.Scroll, "to", "selector"), tag="browser_scroll"):
    """Scroll the page or a panel to an end or to a position in pixels; or, with no `to`, to an element."""

    effect, positional = "prepares", ("to",)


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


class Eval(_fields_of(page.Eval, "expression"), tag="browser_eval"):
    """Run JavaScript in the page and return its value as JSON. A promise is awaited."""

    positional = ("expression",)


class Screenshot(
    _fields_of(stills.Screenshot, "selector", "full_page"), tag="browser_screenshot", kw_only=True
):
    """Save a PNG and return its path. You see the image only with attach: true."""

    effect, positional = "reads", ("selector",)
    attach: bool = False


class Requests(Arguments, tag="browser_requests", kw_only=True):
    """List your tab's requests, or the `failed` ones. With an `id`, get one's headers and body."""

    effect, positional = "reads", ("id",)
    id: str | None = None
    failed: bool = False


class Route(Arguments, tag="browser_route", kw_only=True):
    """Mock, delay or abort your tab's requests that match a url glob. With only `url`, stop that."""

    effect, positional = "prepares", ("url",)
    url: str
    method: str | None = None
    status: int | None = None
    body: str | None = None
    file: str | None = None
    delay_ms: float | None = None
    abort: bool = False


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


TOOLS: dict[str, type[Arguments]] = {
    str(struct.__struct_config__.tag): struct
    for struct in tuple(globals().values())
    if isinstance(struct, type) and issubclass(struct, Arguments) and struct is not Arguments
}
