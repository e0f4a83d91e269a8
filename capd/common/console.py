"""What a page gave to `console.log`, or threw, as text."""

import json
import re
from typing import NamedTuple

from ..wire import Json

CONSOLE_EVENTS = ("Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded")

_SPECIFIER = re.compile(r"%[sdifoOc%]")


class ConsoleMessage(NamedTuple):
    source: str  # "console", "exception", or the part of Chrome that logged it, such as "network"
    level: str
    text: str
    url: str | None


def console_message(method: str, params: Json) -> ConsoleMessage:
    """Read one of the CONSOLE_EVENTS."""
    if method == "Log.entryAdded":
        entry = params["entry"]
        return ConsoleMessage(entry["source"], entry["level"], entry["text"], entry.get("url"))
    if method == "Runtime.exceptionThrown":
        thrown = params["exceptionDetails"]
        text = printed(thrown["exception"]) if "exception" in thrown else thrown["text"]
        return ConsoleMessage("exception", "error", text, thrown.get("url"))
    url = next((frame["url"] for frame in params.get("stackTrace", {}).get("callFrames", [])), None)
    return ConsoleMessage("console", params["type"], _formatted(params["args"]), url)


def _formatted(arguments: list[Json]) -> str:
    """Put the arguments in place of the first one's `%s` and its like, and the rest after it."""
    if len(arguments) < 2 or arguments[0]["type"] != "string":
        return " ".join(map(printed, arguments))
    rest = iter(arguments[1:])

    def fill(specifier: re.Match[str]) -> str:
        if specifier[0] == "%%":
            return "%"
        if (argument := next(rest, None)) is None:
            return specifier[0]
        return "" if specifier[0] == "%c" else printed(argument)  # `%c` takes CSS

    first = _SPECIFIER.sub(fill, arguments[0]["value"])
    return " ".join([first, *map(printed, rest)])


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
