"""What Chrome's refusals mean. It gives nearly all of them one code, so only their words tell them apart."""

from ..wire.errors import CapdError


class DocumentGone(CapdError):
    """The document went away under a command."""


class NotJson(CapdError):
    """A script's value cannot be sent."""


_WORDS: dict[type[CapdError], tuple[str, ...]] = {
    DocumentGone: (
        "No frame for given id",
        "find context with specified id",
        "Cannot find default execution context",
        "Cannot find execution context",
        "Execution context was destroyed",
        "Execution context is detached",
        "Inspected target navigated or closed",
        "Node with given id does not belong to the document",
        "Could not find object with given id",
        "Promise was collected",
    ),
    NotJson: ("reference chain is too long", "returned by value", "Failed to convert response"),
}


def refusal(message: str) -> CapdError:
    kinds = (kind for kind, phrases in _WORDS.items() if any(phrase in message for phrase in phrases))
    return next(kinds, CapdError)("CDP_ERROR", message)
