"""A handler for each operation, in modules named like those of `wire.operations`."""

from . import control, history, page, recordings, stills
from .context import HANDLERS, Context

__all__ = ["HANDLERS", "Context", "control", "history", "page", "recordings", "stills"]
