"""Operations that do to a page what a person would. Each does what it says, or fails with the reason."""

from typing import Annotated, Literal

from msgspec import Meta

from .base import DAY_MS, FilePath, Operation, Selector, doc
from .page import Milestone

CssOrText = Annotated[Selector, doc("CSS, or `text=…`.")]
Submit = Annotated[bool, doc("End with Enter, in place of leaving the field.")]
Pixels = Annotated[float, Meta(ge=0, le=1e6)]


class Action(Operation, kw_only=True):
    """Its result has `url`, `title` and `notes`, and any `dialogs`, `opened`, `downloads` and `invalid`."""

    wait_until: Annotated[Milestone, doc("How far the page must then get.")] = "settled"
    wait_ms: Annotated[
        Annotated[float, Meta(ge=0, le=DAY_MS)] | None,
        doc("The longest wait for `waitUntil`, on top of `timeoutMs`. After it the result is `partial`."),
    ] = None
    dialog: Annotated[
        Literal["accept", "dismiss"] | None, doc("The answer to a confirm or a prompt that it opens.")
    ] = None
    prompt_text: Annotated[str | None, doc("Accept a prompt with this text.")] = None

    @property
    def seconds(self) -> float:
        return (self.timeout_ms + (self.wait_ms or 0)) / 1000


class Click(Action, tag="click", kw_only=True):
    """Wait until an element is visible, enabled and uncovered, then click it with the mouse."""

    selector: Annotated[Selector | None, doc("CSS, or `text=…`.")] = None
    x: Annotated[Pixels | None, doc("With `y`, a point in the viewport, in place of `selector`.")] = None
    y: Annotated[Pixels | None, doc("In CSS pixels, as is `x`.")] = None
    button: Annotated[Literal["left", "middle", "right"], doc("The mouse's button.")] = "left"
    count: Annotated[int, doc("2 for a double click.", ge=1, le=100)] = 1

    def __post_init__(self) -> None:
        if {self.x is None, self.y is None} != {self.selector is not None}:
            raise ValueError("give either `selector`, or `x` and `y`")


class Hover(Action, tag="hover", kw_only=True):
    """Move the mouse over an element, and leave it there."""

    selector: CssOrText


class Drag(Action, tag="drag", kw_only=True):
    """Drag an element with the mouse, and drop it on another, or at a point."""

    selector: CssOrText
    to: Annotated[Selector | None, doc("Where to drop it.")] = None
    x: Annotated[Pixels | None, doc("With `y`, a point in the viewport, in place of `to`.")] = None
    y: Annotated[Pixels | None, doc("In CSS pixels, as is `x`.")] = None

    def __post_init__(self) -> None:
        if {self.x is None, self.y is None} != {self.to is not None}:
            raise ValueError("give either `to`, or `x` and `y`")


class Fill(Action, tag="fill", kw_only=True):
    """Make `text` the exact value of a field, an editor, a date or a slider, commit it, and read it back."""

    selector: Annotated[Selector, doc("The field, its label, or an element with no other field in it.")]
    text: Annotated[str, doc("A date is `2026-03-14`, and a time `09:30`.")]
    submit: Submit = False


class Type(Action, tag="type", kw_only=True):
    """Type text, key by key. Then commit it, and read it back. The field may format it."""

    text: Annotated[str, doc("What to type.")]
    selector: Annotated[Selector | None, doc("The field. By default, whatever has the focus.")] = None
    clear: Annotated[bool, doc("Empty the field first.")] = False
    submit: Submit = False
    delay_ms: Annotated[float, doc("A pause after each key.", ge=0, le=10_000)] = 0


class Press(Action, tag="press", kw_only=True):
    """Press a key."""

    key: Annotated[str, doc("Such as `Enter`, `ArrowDown`, `a` or `Control+a`.", min_length=1)]
    selector: Annotated[Selector | None, doc("An element to focus first.")] = None


class Select(Action, tag="select", kw_only=True):
    """Choose in a select, or in a combobox that a script draws, and read the choice back."""

    selector: CssOrText
    option: Annotated[str | list[str], doc("A label or a value, or a list of them.")]


class Check(Action, tag="check", kw_only=True):
    """Click a checkbox, a radio button or a switch if it is not yet as asked, and read it back."""

    selector: CssOrText
    checked: Annotated[bool, doc("With false, clear it.")] = True


class Upload(Action, tag="upload", kw_only=True):
    """Give files to a file input, and read their names and sizes back."""

    selector: Annotated[Selector, doc("The input, even a hidden one, or what opens its chooser.")]
    files: Annotated[
        FilePath | Annotated[list[FilePath], Meta(min_length=1, max_length=1_000)], doc("The files' paths.")
    ]

    @property
    def paths(self) -> list[str]:
        return [self.files] if isinstance(self.files, str) else self.files


class Scroll(Action, tag="scroll", kw_only=True):
    """Scroll the page, or its main panel, with the mouse wheel. Returns the new position, `x` and `y`."""

    to: Annotated[Literal["top", "bottom"] | float | None, doc("An end, or a position in CSS pixels.")] = None
    selector: Annotated[Selector | None, doc("What to bring into view or, with `to`, to scroll in.")] = None
    smooth: Annotated[bool, doc("Glide there, for a video.")] = False

    def __post_init__(self) -> None:
        if self.to is None and self.selector is None:
            raise ValueError("give `to`, `selector` or both")


class Back(Action, tag="back", kw_only=True):
    """Go to the previous page in the tab's history. Returns what `navigate` does."""


class Reload(Action, tag="reload", kw_only=True):
    """Load the page again. Returns what `navigate` does."""
