"""How each front end words a remedy. A request names the front end that it comes from."""

from typing import Literal

from .operations import KINDS
from .operations.opening import SHARED_OPTIONS
from .operations.stills import PICTURE_OPTIONS
from .remedies import Remedy, Wording, as_field

FrontEnd = Literal["fields", "flags", "tools", "browse"]

_FLAGS = {
    "timeoutMs": "--timeout",
    "waitUntil": "--wait-until",
    "viewport": "--viewport",
    **{each.wire_name: each.flag_name for each in (*SHARED_OPTIONS, *PICTURE_OPTIONS)},
}
_TOOL_FIELDS = ("selector", "dialog")
_WAIT_LONGER = Remedy("wait", "wait longer with {}")


def as_flag(remedy: Remedy) -> str:
    """What has no flag can still be given in `--steps`."""
    return remedy.calling_it(_FLAGS[remedy.name]) if remedy.name in _FLAGS else as_field(remedy)


def _as_tool(tool: str) -> Wording:
    """An agent has a tool for an operation, and hardly any options."""

    def wording(remedy: Remedy) -> str | None:
        if remedy.name in ("timeoutMs", "waitMs"):
            remedy = _WAIT_LONGER
        if remedy.name in KINDS and remedy.name != "open":
            return remedy.calling_it(tool.format(remedy.name))
        return as_field(remedy) if remedy.name in _TOOL_FIELDS else None

    return wording


WORDINGS: dict[FrontEnd, Wording] = {
    "fields": as_field,
    "flags": as_flag,
    "tools": _as_tool("browser_{}"),
    "browse": _as_tool("`capd browse {}`"),
}
