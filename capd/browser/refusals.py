"""What Chrome's refusals mean. It gives nearly all of them one code, so only their words tell them apart."""

from typing import Literal

from ..wire.errors import CapdError

Cause = Literal["context lost", "not JSON"]

_WORDS: dict[Cause, tuple[str, ...]] = {
    "context lost": (
        "No frame for given id",
        "context",
        "navigated or closed",
        "Could not find object",
        "Promise was collected",
    ),
    "not JSON": ("reference chain is too long", "returned by value", "Failed to convert response"),
}


def is_about(error: CapdError, cause: Cause) -> bool:
    return error.code == "CDP_ERROR" and any(words in error.message for words in _WORDS[cause])
