"""A handler for each operation, in modules named like those of `wire.operations`."""

from . import control, history, jobs, page, recordings, stills, tabs
from .context import HANDLERS, Context

__all__ = ["HANDLERS", "Context", "control", "history", "jobs", "page", "recordings", "stills", "tabs"]
