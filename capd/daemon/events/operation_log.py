"""`capd.operation`: the event that tells of each page operation's end, without its typed text or script."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import trio

from ...wire import Json
from ...wire.errors import CapdError
from ...wire.excerpts import ELLIPSIS, QUOTED, excerpt
from ...wire.operations import Operation, control, history, recordings
from ...wire.operations.actions import Fill, Press, Type
from ...wire.urls import split_leading_login, with_scheme, without_logins
from .hub import EventHub

_NOT_ON_A_PAGE = {module.__name__ for module in (control, history, recordings)}
_MOST_CHARACTERS = 2_000
_WORD = re.compile(r"\w{3,}")
# Chrome's own messages use these words, which give nothing of a script away.
_COMMON_WORDS = re.compile(
    r"\w*Error|and|async|await|defined|document|false|fetch|for|function|JSON|new|not|null|the|true|undefined"
)


def is_on_a_page(operation: Operation) -> bool:
    return type(operation).__module__ not in _NOT_ON_A_PAGE or isinstance(operation, control.Wait)


@contextmanager
def announcing(events: EventHub, session: str, operation: Operation) -> Iterator[None]:
    """Spool a `capd.operation` when the block ends, if the operation is one that works on a page."""
    if not is_on_a_page(operation):
        yield
        return
    began, failure = trio.current_time(), {}
    try:
        yield
    except CapdError as error:
        failure = {"code": error.code, "error": discreet_message(operation, error)}
        raise
    except trio.Cancelled:
        failure = {"code": "CANCELLED", "error": "its client left, or the daemon stopped"}
        raise
    finally:
        ms = round((trio.current_time() - began) * 1000, 1)
        events.announce("operation", session, kind=operation.kind(), **_subject(operation), ms=ms, **failure)


def _subject(operation: Operation) -> Json:
    if url := getattr(operation, "url", None):
        is_script = url.strip().lower().startswith("javascript:")
        bare = with_scheme(split_leading_login(url.strip())[1])
        return {"url": f"javascript:{ELLIPSIS}" if is_script else _without_logins(bare)}
    if selector := getattr(operation, "selector", None):
        return {"selector": excerpt(selector, _MOST_CHARACTERS)}
    return {}


def _without_logins(text: str) -> str:
    return excerpt(without_logins(text[: 4 * _MOST_CHARACTERS]), _MOST_CHARACTERS)


def discreet_message(operation: Operation, error: CapdError) -> str:
    """Return the error's message, less whatever it repeats of the operation's text or script."""
    message = _without_logins(error.message)
    url = getattr(operation, "url", "").strip()
    if script := getattr(operation, "expression", None) or (url.lower().startswith("javascript:") and url):
        return _without_script(message.partition("\n    at ")[0], script)
    if isinstance(operation, Fill | Type | Press):
        typed = operation.key if isinstance(operation, Press) else operation.text
        return _without_typed(message, typed, operation.selector)
    return message


def _without_script(message: str, script: str) -> str:
    for quoted in QUOTED.finditer(script):
        if len(literal := quoted[0][1:-1]) > 3:
            message = message.replace(literal, ELLIPSIS)
    words = set(_WORD.findall(script))
    return _WORD.sub(
        lambda word: ELLIPSIS if word[0] in words and not _COMMON_WORDS.fullmatch(word[0]) else word[0],
        message,
    )


def _without_typed(message: str, typed: str, selector: str | None) -> str:
    """Every quotation but the selector goes, since it may be the text as the field has changed it."""
    message = QUOTED.sub(lambda quoted: quoted[0] if quoted[0] == repr(selector) else ELLIPSIS, message)
    return message.replace(typed, ELLIPSIS) if len(typed) > 3 else message
