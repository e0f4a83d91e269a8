"""Checks a batch's operations before any of them runs.

An operation with no reference is decoded at once. One with references is checked around them now, and
decoded at its turn, when they have values.
"""

import re
from collections.abc import Container
from functools import cache
from typing import Any, Union

import msgspec
from msgspec import Raw, Struct

from . import limits, references
from .errors import CapdError, Code
from .operations import KINDS, Operation
from .operations.control import Close, Shutdown
from .operations.jobs import JOB_KINDS
from .references import OMIT, Reference, Results
from .suggestions import did_you_mean

_NEVER_REFERENCES = ("kind", "label", "after", "event", "references")
_decode_operation = msgspec.json.Decoder(Union[*KINDS.values(), *JOB_KINDS.values()]).decode


class Step(Struct):
    """One operation of an admitted batch. Only fields that cannot hold a reference are known early."""

    kind: str
    label: str | None = None
    event: str | None = None
    after: str | None = None
    ready: Operation | None = None
    fields: dict[str, Raw] = {}

    def operation(self, results: Results) -> Operation:
        if self.ready is not None:
            return self.ready
        expanded = {
            name: value if name in _NEVER_REFERENCES else references.replace(value, results.expand)
            for name, value in self.fields.items()
        }
        try:
            operation: Operation = _decode_operation(msgspec.json.encode(expanded))
        except (msgspec.ValidationError, RecursionError) as error:
            raise CapdError("BAD_REFERENCE", f"with its references replaced: {error}") from None
        return operation


def admit(operations: list[Raw]) -> list[Step]:
    if len(operations) > limits.OPERATIONS:
        message = f"`operations` has {len(operations):,} items; the limit is {limits.OPERATIONS:,} a batch"
        raise CapdError("TOO_LARGE", message)
    steps = []
    labels: set[str] = set()
    for index, raw in enumerate(operations):
        try:
            step = _step(raw, labels)
            if step.label in labels:
                raise ValueError(f"duplicate `label` {step.label!r}")
            if step.after is not None:
                _require_label(step.after, labels, "`after`")
            if KINDS.get(step.kind) in (Close, Shutdown) and len(operations) > 1:
                raise ValueError("it must stand alone in its batch")
        except CapdError as error:
            raise _refusal(error.code, error.message, index, operations) from None
        except ValueError as error:
            raise _refusal("BAD_REQUEST", str(error), index, operations) from None
        steps.append(step)
        if step.label is not None:
            labels.add(step.label)
    return steps


class _Head(Struct):
    kind: str
    label: str | None = None
    event: str | None = None
    after: str | None = None
    references: bool = True


def _step(raw: Raw, labels: Container[str]) -> Step:
    if references.may_hold_reference(raw):
        head = msgspec.json.decode(raw, type=_Head)
        if head.references and head.kind in KINDS:
            fields = msgspec.json.decode(raw, type=dict[str, Raw])
            if _check_around_references(KINDS[head.kind], fields, labels):
                return Step(head.kind, head.label, head.event, head.after, fields=fields)
    ready = _decode_operation(raw)
    return Step(
        ready.kind(), ready.label, getattr(ready, "event", None), getattr(ready, "after", None), ready
    )


@cache
def _fields(struct: type[Operation]) -> dict[str, tuple[msgspec.json.Decoder[Any], bool]]:
    """Each field's decoder, and whether the field is required."""
    return {f.encode_name: (msgspec.json.Decoder(f.type), f.required) for f in msgspec.structs.fields(struct)}


def _check_around_references(struct: type[Operation], fields: dict[str, Raw], labels: Container[str]) -> int:
    """Returns how many references there are."""
    known = _fields(struct)
    found: list[Reference] = []

    def leave_out(reference: Reference) -> object:
        _require_label(reference.label, labels, str(reference))
        found.append(reference)
        return OMIT

    for name in fields.keys() - known.keys() - {"kind"}:
        raise ValueError(f"Object contains unknown field `{name}`")
    for name, (decoder, required) in known.items():
        if name not in fields:
            if required:
                raise ValueError(f"Object missing required field `{name}`")
            continue
        rest = fields[name] if name in _NEVER_REFERENCES else references.replace(fields[name], leave_out)
        try:
            if rest is not OMIT:
                decoder.decode(msgspec.json.encode(rest))
        except msgspec.ValidationError as error:
            # What is missing may be just the reference that was left out.
            if "missing required field" not in str(error):
                raise ValueError(f"in `{name}`: {error}") from None
    return len(found)


def _require_label(label: str, labels: Container[str], user: str) -> None:
    if label not in labels:
        raise CapdError("BAD_REFERENCE", f"{user}: no earlier operation has the label {label!r}")


def _refusal(code: Code, problem: str, index: int, operations: list[Raw]) -> CapdError:
    kind = _kind_of(operations[index])
    if kind is not None and kind not in KINDS | JOB_KINDS:
        problem = "unknown `kind`" + (did_you_mean(kind, KINDS) or f"; the kinds are {', '.join(KINDS)}")
    elif kind in KINDS and (unknown := re.search(r"unknown field `([^`]*)`$", problem)):
        problem += did_you_mean(unknown[1], _fields(KINDS[kind]))
    return CapdError(
        code,
        f"operation {index}{f' ({kind})' if kind else ''}: {problem[:1000]}",
        failedOperation={"operation": index, "kind": kind},
        skipped=[other for other in range(len(operations)) if other != index],
    )


class _Kind(Struct):
    kind: str


def _kind_of(raw: Raw) -> str | None:
    try:
        return msgspec.json.decode(raw, type=_Kind).kind[:100]
    except ValueError:
        return None
