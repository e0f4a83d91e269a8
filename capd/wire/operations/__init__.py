"""Every operation is one struct, from which come its validation, its help and its JSON Schema."""

from . import actions, control, history, opening, page, recordings, stills, tabs
from .base import Operation

__all__ = ["KINDS", "Operation"]

KINDS: dict[str, type[Operation]] = {
    struct.kind(): struct
    for module in (opening, page, actions, tabs, stills, recordings, history, control)
    for struct in vars(module).values()
    if isinstance(struct, type)
    and issubclass(struct, Operation)
    and struct not in (Operation, actions.Action)
}
