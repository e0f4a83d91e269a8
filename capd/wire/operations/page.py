"""Operations that prepare and drive a session's tab."""

from typing import Annotated, Literal

from .base import FilePath, Operation, Selector, doc

Milestone = Literal["commit", "domcontentloaded", "load", "networkidle"]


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
    """Save the session's cookies, local storage and IndexedDB for `auth`.

    Returns `path`, `cookies` and `origins`, and `unsaved` if that many IndexedDB records were left out.
    """

    path: Annotated[FilePath, doc("The file to write. It holds secrets.")]
