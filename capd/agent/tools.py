"""The tools, as plain callables."""

import inspect
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec

from ..client.core import PathLike
from ..settings.places import find_places
from ..settings.values import resolve
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.suggestions import did_you_mean
from .actions import Actions
from .arguments import Arguments
from .output import Output
from .session import Session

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
        self._actions = Actions(self._session, self._output)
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
                answer = {"status": "success", **self._actions.perform(asked, images)}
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


def _schema(struct: type[Arguments]) -> Json:
    schema = msgspec.json.schema_components([struct])[1][struct.__name__]
    return {
        "type": "object",
        "properties": {name: each for name, each in schema["properties"].items() if name != "tool"},
        "required": [name for name in schema.get("required", ()) if name != "tool"],
        "additionalProperties": False,
    }
