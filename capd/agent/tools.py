"""The tools, as plain callables."""

import base64
import inspect
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import msgspec

from ..client.core import Json, PathLike
from ..settings.places import find_places
from ..settings.values import resolve
from ..wire.errors import CapdError
from ..wire.suggestions import did_you_mean
from . import arguments
from .arguments import Arguments
from .events import EventReader
from .output import ANSWER_BYTES, Output, attach, size_of, start_of
from .session import Session, literal

# An agent that has named the wrong element should hear so soon.
_ELEMENT_MS = 10_000
_FINISH_MS = 120_000

_STRUCTS = {str(struct.__struct_config__.tag): struct for struct in Arguments.__subclasses__()}


@dataclass(frozen=True)
class Tool:
    """Call it with the keywords of `input_schema`. A failure, too, is an answer: see its `status`."""

    name: str
    description: str
    input_schema: Json
    _call: Callable[[str, Json], Json] = field(repr=False)

    def __call__(self, /, **keywords: Any) -> Json:
        return self._call(self.name, keywords)


class Tools(Mapping[str, Tool]):
    """One agent's tools by name, all working in a session of its own. Calls from several threads take turns.

    `chrome_cdp` is among them with `chrome`, or for as long as the setting `enable` is true. With `logins`,
    the session shares the profile's cookies.
    """

    def __init__(self, socket: PathLike | None = None, *, chrome: bool = False, logins: bool = False) -> None:
        self._places = find_places(socket)
        self._chrome = chrome
        self._session = Session(self._places.socket, logins=logins)
        self._output = Output(self._places.state / "tool-output")
        self._events = EventReader(self._session, self._output)
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the session's recordings and close its tab."""
        self._session.close()

    def __iter__(self) -> Iterator[str]:
        return (name for name in _STRUCTS if self._offers(name))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Tool:
        if not self._offers(name):
            raise KeyError(name)
        struct = _STRUCTS[name]
        return Tool(name, " ".join((inspect.getdoc(struct) or "").split()), _schema(struct), self.call)

    def call(self, name: str, keywords: Mapping[str, Any]) -> Json:
        """Answer a model's call, whatever name and arguments it has made up."""
        images: list[Json] = []
        try:
            asked = self._parse(name, keywords)
            with self._turn:
                answer = {"status": "success", **self._perform(asked, images)}
        except CapdError as error:
            answer = {"status": "error", "code": error.code, "error": error.message}
        except OSError as error:
            answer = {"status": "error", "code": "CAPTURE_FAILED", "error": str(error)}
        try:
            return self._output.bounded(answer) | ({"images": images} if images else {})
        except OSError as error:
            message = f"the tool ran, but its long answer could not be saved: {error}"
            return {"status": "error", "code": "CAPTURE_FAILED", "error": message}

    def _offers(self, name: str) -> bool:
        if name != "chrome_cdp" or self._chrome:
            return name in _STRUCTS
        try:
            return resolve(self._places, {}).values.enable
        except CapdError:
            return False

    def _parse(self, name: str, keywords: Mapping[str, Any]) -> Arguments:
        if not self._offers(name):
            hint = (
                "; it is off until the user runs `capd chrome`"
                if name in _STRUCTS
                else did_you_mean(name, self)
            )
            raise CapdError("NOT_FOUND", f"there is no tool `{name[:100]}`{hint}")
        try:
            return msgspec.convert(dict(keywords), _STRUCTS[name])
        except msgspec.ValidationError as error:
            unknown = re.search(r"unknown field `([^`]*)`$", str(error))
            hint = did_you_mean(unknown[1], self[name].input_schema["properties"]) if unknown else ""
            raise CapdError("BAD_REQUEST", f"{name}: {error}{hint}") from None

    def _perform(self, asked: Arguments, images: list[Json]) -> Json:
        one = self._session.one
        match asked:
            case arguments.Navigate():
                return one("navigate", url=asked.url, waitUntil=asked.wait_until, allowPartial=True)
            case arguments.Snapshot():
                return self._snapshot(asked)
            case arguments.Click():
                return self._act(literal("click", selector=asked.selector, timeoutMs=_ELEMENT_MS))
            case arguments.Type():
                timeout = _ELEMENT_MS + 20 * len(asked.text)
                keys = literal(
                    "type", selector=asked.selector, text=asked.text, clear=asked.clear, timeoutMs=timeout
                )
                return self._act(keys, *([literal("press", key="Enter")] if asked.submit else []))
            case arguments.Press():
                return self._act(literal("press", key=asked.key))
            case arguments.Scroll():
                return one("scroll", to=asked.to, selector=asked.selector, timeoutMs=_ELEMENT_MS)
            case arguments.Wait():
                return one("wait", selector=asked.selector, state=asked.state)
            case arguments.Eval():
                return one("eval", expression=asked.expression)
            case arguments.Screenshot():
                timeout_ms = _ELEMENT_MS if asked.selector else None
                shot = one(
                    "screenshot", selector=asked.selector, fullPage=asked.full_page, timeoutMs=timeout_ms
                )
                return shot | attach(Path(shot["path"]).read_bytes(), images) if asked.attach else shot
            case arguments.Events():
                return self._events.read(asked)
            case arguments.Video():
                cursor = True if asked.action == "start" else None
                return one(f"video.{asked.action}", cursor=cursor, timeoutMs=_FINISH_MS)
            case arguments.Trace():
                return one(f"trace.{asked.action}", timeoutMs=_FINISH_MS)
        assert isinstance(asked, arguments.Cdp)
        return self._batch(asked.operations, images)

    def _act(self, *operations: Json) -> Json:
        """Input may have led to another page, and the agent should know."""
        status = self._session.run([*operations, {"kind": "status"}])["results"][-1]["result"]
        page: Json = next((s for s in status["sessions"] if s["name"] == self._session.name), {})
        return {"url": page.get("url"), "title": page.get("title")}

    def _snapshot(self, asked: arguments.Snapshot) -> Json:
        page = self._session.one(
            "snapshot", selector=asked.selector, timeoutMs=asked.selector and _ELEMENT_MS
        )
        if size_of(page) < ANSWER_BYTES - 100:
            return page
        start = start_of(page["text"], ANSWER_BYTES - 2_000)
        path = self._output.save(page["text"].encode(), ".txt")
        return page | {"text": start.rpartition("\n")[0] or start, "truncated": True, "path": path}

    def _batch(self, operations: list[Json], images: list[Json]) -> Json:
        try:
            reply = self._session.run(operations)
        except CapdError as error:
            reply = {"status": "error", "code": error.code, "error": error.message, **error.details}
        for operation, outcome in zip(operations, reply.get("results", ()), strict=False):
            result = outcome["result"]
            if outcome["kind"] == "command" and operation["method"] == "Page.captureScreenshot":
                image = base64.b64decode(result.pop("data"))
                result.update(attach(image, images))
                if not result["attached"]:
                    result["path"] = self._output.save_image(image)
            elif outcome["kind"] in ("wait", "replay"):
                for event in result.get("events", [result]):
                    self._output.set_frame_aside(event)
        return reply


def _schema(struct: type[Arguments]) -> Json:
    schema = msgspec.json.schema_components([struct])[1][struct.__name__]
    return {
        "type": "object",
        "properties": {name: each for name, each in schema["properties"].items() if name != "tool"},
        "required": [name for name in schema.get("required", ()) if name != "tool"],
        "additionalProperties": False,
    }
