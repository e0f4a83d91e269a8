"""Operations that prepare and drive a session's tab."""

from typing import Annotated, Literal

from .base import FilePath, Operation, Selector, doc

Milestone = Literal["commit", "domcontentloaded", "load", "networkidle", "settled"]

# In a snapshot, this line stands between an open dialog and the page that it blocks.
BEHIND_A_DIALOG = "behind the dialog, and not usable until it closes:"


class Navigate(Operation, tag="navigate", kw_only=True):
    """Load a URL, following redirects. Returns `url`, `httpStatus`, `title` and `notes`.

    Also `partial` if the page had not finished loading, and `retryAfter` if the server sent that header.
    """

    url: Annotated[str, doc("Without a scheme: `https`, or `http` for loopback or a port.", min_length=1)]
    wait_until: Annotated[Milestone, doc("How far the page must get.")] = "settled"
    allow_partial: Annotated[bool, doc("When time runs out on a page that has painted, succeed.")] = False


class Eval(Operation, tag="eval", kw_only=True):
    """Run JavaScript in the page. Returns its `value` as JSON."""

    expression: Annotated[str, doc("A function is called, and a promise is awaited.")]
    discard: Annotated[bool, doc("Return no `value`, so that it need not be JSON.")] = False


class Snapshot(Operation, tag="snapshot", kw_only=True):
    """Describe the visible page as compact `text`, with `url`, `title` and `truncated`.

    Each link, button and field has a line that starts with a selector for it, such as `[capd=e7]`.
    """

    selector: Annotated[Selector | None, doc("Only this element: CSS, or `text=…`.")] = None
    find: Annotated[
        Selector | None,
        doc("Only lines with these words, in any case, and their neighbours. Adds `matches`."),
    ] = None


class SaveAuth(Operation, tag="auth.save", kw_only=True):
    """Save the session's cookies, storage and IndexedDB for `auth`.

    Returns `path`, `cookies` and `origins`, and `unsaved` if that many IndexedDB records were left out.
    """

    path: Annotated[FilePath, doc("The file to write. It holds secrets.")]
