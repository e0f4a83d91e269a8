"""The operations' reference, made from their structs."""

import inspect
import json
from typing import Any

import msgspec

from .operations import KINDS, Operation

_COMMON = {field.encode_name for field in msgspec.structs.fields(Operation)}


def json_schema(struct: type[Operation]) -> dict[str, Any]:
    """The schema of an operation's own fields, in one piece, without `$ref`."""
    (root,), definitions = msgspec.json.schema_components([struct], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        merged = {**definitions.get(node.get("$ref", ""), {}), **node}
        return {key: inlined(value) for key, value in merged.items() if key not in ("$ref", "title")}

    schema: dict[str, Any] = inlined(root)
    hidden = {"kind"} if struct is Operation else {"kind", *_COMMON}
    schema["properties"] = {name: p for name, p in schema["properties"].items() if name not in hidden}
    schema["required"] = [name for name in schema.get("required", []) if name != "kind"]
    schema["description"] = " ".join((inspect.getdoc(struct) or "").split())
    return schema


def reference() -> dict[str, Any]:
    """The result of `help`."""
    return {
        "operations": {kind: json_schema(struct) for kind, struct in KINDS.items()},
        "commonFields": json_schema(Operation)["properties"],
    }


def markdown() -> str:
    """The page docs/operations.md."""
    parts = [
        "# Operations",
        "Made from the structs in `capd/wire/operations/` by `make docs`. [The protocol](protocol.md) "
        "says how batches work. Every operation takes its `kind`, and these:",
        _table(json_schema(Operation)),
    ]
    for kind, struct in KINDS.items():
        schema = json_schema(struct)
        parts += [f"## {kind}", schema["description"], _table(schema)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(schema: dict[str, Any]) -> str:
    rows = []
    for name, field in schema["properties"].items():
        default = "" if field.get("default") is None else f"`{json.dumps(field['default'])}`"
        if name in schema["required"]:
            default = "required"
        rows.append(f"| `{name}` | {_type(field)} | {default} | {field['description']} |")
    return "\n".join(["| Field | Type | Default | Meaning |", "|---|---|---|---|", *rows]) if rows else ""


def _type(field: dict[str, Any]) -> str:
    if "anyOf" in field:
        return " or ".join(_type(option) for option in field["anyOf"] if option.get("type") != "null")
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"] if value is not None)
    if "properties" in field:
        return f"`{{{', '.join(field['properties'])}}}`"
    if "items" in field:
        return f"list of {_type(field['items'])}s"
    name: str = field.get("type", "object")
    return (
        f"{name}, {field['minimum']:,.15g} to {field['maximum']:,.15g}"
        if {"minimum", "maximum"} <= field.keys()
        else name
    )


if __name__ == "__main__":
    print(markdown(), end="")
