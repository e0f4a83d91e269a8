"""Operations that prepare and drive a session's tab."""

from typing import Annotated, Literal

from msgspec import Meta

from ..devices import find_device
from .base import Fields, FilePath, Operation, Selector, doc

Milestone = Literal["commit", "domcontentloaded", "load", "networkidle"]


class Viewport(Fields, kw_only=True):
    width: Annotated[int, Meta(ge=1, le=16_384)]
    height: Annotated[int, Meta(ge=1, le=16_384)]
    scale: Annotated[float, Meta(ge=0.1, le=10)] | None = None
    mobile: bool | None = None


class Open(Operation, tag="open", kw_only=True):
    """Make the session's tab, or change a live one: options left out stay as they are.

    Returns `session`, `sessionId` and `targetId`.
    """

    viewport: Annotated[Viewport | None, doc("In CSS pixels. Its fields override the device's.")] = None
    device: Annotated[str | None, doc("Emulate a device, such as `iPhone 15` or `Pixel 7`.")] = None
    isolated: Annotated[bool | None, doc("Have cookies and cache of its own. All but `default` do.")] = None
    ephemeral: Annotated[bool | None, doc("Close the session when this connection ends.")] = None
    domains: Annotated[
        list[Annotated[str, Meta(pattern=r"^\w+$")]] | None,
        doc("The CDP domains to spool. At first `Page`, `Runtime`, `Network` and `Log`."),
    ] = None
    auth: Annotated[FilePath | None, doc("Cookies and local storage, as Playwright's storage state.")] = None
    headers: Annotated[dict[str, str] | None, doc("HTTP headers to add to every request.")] = None
    user_agent: Annotated[str | None, doc("Overrides the browser's or the device's.")] = None
    block: Annotated[list[str] | None, doc("URLs not to load. `*` stands for any text.")] = None
    hide: Annotated[list[Selector] | None, doc("CSS selectors of elements to hide.")] = None
    dialogs: Annotated[
        Literal["accept", "dismiss", "leave"] | None, doc("What to do with a dialog. At first `accept`.")
    ] = None

    def __post_init__(self) -> None:
        if self.device is not None:
            find_device(self.device)


class Navigate(Operation, tag="navigate", kw_only=True):
    """Load a URL, following redirects. Returns `url`, `httpStatus` and `title`.

    Also `partial` if the page had not finished loading, and `retryAfter` if the server sent that header.
    """

    url: Annotated[str, doc("Without a scheme: `https`, or `http` for loopback or a port.", min_length=1)]
    wait_until: Annotated[Milestone, doc("How far the page must get.")] = "load"
    allow_partial: Annotated[bool, doc("When time runs out on a page that has painted, succeed.")] = False


class Eval(Operation, tag="eval", kw_only=True):
    """Run JavaScript in the page. Returns its `value` as JSON."""

    expression: Annotated[str, doc("A promise is awaited.")]
    discard: Annotated[bool, doc("Return no `value`, so that it need not be JSON.")] = False


class Snapshot(Operation, tag="snapshot", kw_only=True):
    """Describe the visible page as compact `text`, with `url`, `title` and `truncated`.

    Each link, button and field has a line that starts with a selector for it, such as `[capd=e7]`.
    """

    selector: Annotated[Selector | None, doc("Only this element: CSS, or `text=…`.")] = None


class Click(Operation, tag="click", kw_only=True):
    """Wait until an element is visible, enabled and uncovered, then click it with the mouse."""

    selector: Annotated[Selector, doc("CSS, or `text=…`.")]


class Type(Operation, tag="type", kw_only=True):
    """Type text, key by key."""

    text: Annotated[str, doc("What to type.")]
    selector: Annotated[Selector | None, doc("The field. By default, whatever has the focus.")] = None
    clear: Annotated[bool, doc("Empty the field first.")] = False
    delay_ms: Annotated[float, doc("A pause after each key.", ge=0, le=10_000)] = 0


class Press(Operation, tag="press", kw_only=True):
    """Press a key."""

    key: Annotated[str, doc("Such as `Enter`, `ArrowDown`, `a` or `Control+a`.", min_length=1)]
    selector: Annotated[Selector | None, doc("An element to focus first.")] = None


class Scroll(Operation, tag="scroll", kw_only=True):
    """Scroll with the mouse wheel. Returns the new position, `x` and `y`."""

    to: Annotated[Literal["top", "bottom"] | float | None, doc("An end, or a position in CSS pixels.")] = None
    selector: Annotated[Selector | None, doc("What to bring into view or, with `to`, to scroll in.")] = None
    smooth: Annotated[bool, doc("Glide there, for a video.")] = False

    def __post_init__(self) -> None:
        if self.to is None and self.selector is None:
            raise ValueError("give `to`, `selector` or both")


class SaveAuth(Operation, tag="auth.save", kw_only=True):
    """Save the session's cookies and local storage for `auth`. Returns `path`, `cookies` and `origins`."""

    path: Annotated[FilePath, doc("The file to write. It holds secrets.")]
