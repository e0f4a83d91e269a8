"""A daemon that owns one Chrome: a replayable event spool, screenshots, video and traces.

The names in `__all__` are the public interface. Each is imported at first use, so that a program pays
only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .agent.tools import Tools as Tools
    from .browser.providers import Provider as Provider
    from .client.asynchronous import AsyncClient as AsyncClient
    from .client.blocking import Client as Client
    from .diffs.api import approve as approve
    from .diffs.api import diff as diff
    from .jobs.bulk import bulk as bulk
    from .jobs.perf.collect import perf as perf
    from .jobs.perf.comparison import compare as compare
    from .runtime import Runtime as Runtime
    from .traces.explanation import explain as explain
    from .wire.errors import CapdError as CapdError

__version__ = "2.0.0"

_MODULES = {
    "AsyncClient": ".client.asynchronous",
    "CapdError": ".wire.errors",
    "Client": ".client.blocking",
    "Provider": ".browser.providers",
    "Runtime": ".runtime",
    "Tools": ".agent.tools",
    "approve": ".diffs.api",
    "bulk": ".jobs.bulk",
    "compare": ".jobs.perf.comparison",
    "diff": ".diffs.api",
    "explain": ".traces.explanation",
    "perf": ".jobs.perf.collect",
}

__all__ = list(_MODULES)

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'capd' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)
