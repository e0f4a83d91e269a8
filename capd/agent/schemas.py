"""What a model is told of a tool: its description, its schema and its annotations."""

import inspect

import msgspec

from ..wire import Json
from .arguments import Arguments, Effect

# MCP takes a tool to be destructive and to reach the outside world, unless it says otherwise.
_ANNOTATIONS: dict[Effect, Json] = {
    "reads": {"readOnlyHint": True},
    "prepares": {"readOnlyHint": False, "destructiveHint": False},
    "acts": {"readOnlyHint": False, "destructiveHint": True},
}
_WORTH_READING = ("description", "type", "enum", "items", "additionalProperties", "default")


def description_of(struct: type[Arguments]) -> str:
    return " ".join((inspect.getdoc(struct) or "").split())


def annotations_of(struct: type[Arguments]) -> Json:
    return dict(_ANNOTATIONS[struct.effect])


def schema_of(struct: type[Arguments]) -> Json:
    schema = msgspec.json.schema_components([struct])[1][struct.__name__]
    properties = {}
    for name, wire_name in zip(struct.__struct_fields__, struct.__struct_encode_fields__, strict=True):
        properties[wire_name] = _brief(schema["properties"][wire_name])
        if name in struct.offered:  # what the reference says of it is too long for every request
            properties[wire_name].pop("description", None)
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in schema.get("required", ()) if name != "tool"],
        "additionalProperties": False,
    }


def _brief(field: Json) -> Json:
    """Leave out a field's bounds, and that an optional one may be null or is off at first."""
    choices = [_brief(choice) for choice in field.get("anyOf", ()) if choice.get("type") != "null"]
    brief = {key: field[key] for key in _WORTH_READING if key in field}
    if "items" in brief:
        brief["items"] = _brief(brief["items"])
    if not brief.get("default"):
        brief.pop("default", None)
    if "enum" in brief:
        brief |= {"type": "string", "enum": [value for value in brief["enum"] if value is not None]}
    return (choices[0] if len(choices) == 1 else {"anyOf": choices} if choices else {}) | brief
