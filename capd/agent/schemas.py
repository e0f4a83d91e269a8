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


def description_of(struct: type[Arguments]) -> str:
    return " ".join((inspect.getdoc(struct) or "").split())


def annotations_of(struct: type[Arguments]) -> Json:
    return dict(_ANNOTATIONS[struct.effect])


def schema_of(struct: type[Arguments]) -> Json:
    schema = msgspec.json.schema_components([struct])[1][struct.__name__]
    return {
        "type": "object",
        "properties": {name: _brief(each) for name, each in schema["properties"].items() if name != "tool"},
        "required": [name for name in schema.get("required", ()) if name != "tool"],
        "additionalProperties": False,
    }


def _brief(field: Json) -> Json:
    """Leave out that an optional field may be null or is off at first, and that a string may not be empty."""
    choices = [_brief(choice) for choice in field.get("anyOf", ()) if choice.get("type") != "null"]
    brief = {key: value for key, value in field.items() if key not in ("anyOf", "minLength")}
    if not brief.get("default"):
        brief.pop("default", None)
    if "enum" in brief:
        brief |= {"type": "string", "enum": [value for value in brief["enum"] if value is not None]}
    return (choices[0] if len(choices) == 1 else {"anyOf": choices} if choices else {}) | brief
