"""What a page gave to `console.log`, or threw, as text."""

import json

from ..wire import Json


def printed(value: Json) -> str:
    """A CDP RemoteObject, much as DevTools prints it."""
    if value["type"] == "string":
        return str(value["value"])
    if (preview := value.get("preview")) and value.get("subtype") in (None, "array"):
        members = [(member["name"], member.get("value", "")) for member in preview["properties"]]
        if value.get("subtype") == "array":
            return "[" + ", ".join(item for _, item in members) + "]"
        return "{" + ", ".join(f"{name}: {item}" for name, item in members) + "}"
    if "description" in value:
        return str(value["description"])
    return json.dumps(value["value"]) if "value" in value else "undefined"
