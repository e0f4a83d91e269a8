"""The tools, as plain callables."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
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
from .arguments import TOOLS, Arguments
from .output import Output
from .schemas import annotations_of, description_of, schema_of
from .session import Session, session_options

_WHY_OFF = {
    "chrome_cdp": "; it is off until the user runs `capd chrome`, or with --public-only adds --chrome",
    "browser_rewind": "; it is off with --no-rewind",
}


@dataclass(frozen=True)
class Tool:
    """Call it with the keywords of `input_schema`. A failure, too, is an answer: see its `status`."""

    name: str
    description: str
    input_schema: Json
    annotations: Json
    _call: Callable[[str, Json], Json] = field(repr=False)

    def __call__(self, /, **keywords: Any) -> Json:
        return self._call(self.name, keywords)


class Tools(Mapping[str, Tool]):
    """One agent's tools by name, all working in a session of its own. Calls from several threads take turns.

    `chrome_cdp` is among them with `chrome`, or for as long as the setting `enable` is true. With `logins`,
    the session shares the profile's cookies. With `public_only` it reaches only public addresses and
    `allow_hosts`. Without `allow_files` it loads and uploads only what is in the working folder, and its own
    captures and downloads. Without `rewind` it keeps no history.
    """

    def __init__(
        self,
        socket: PathLike | None = None,
        *,
        chrome: bool = False,
        logins: bool = False,
        public_only: bool = False,
        allow_hosts: Iterable[str] = (),
        allow_files: bool = False,
        rewind: bool = True,
    ) -> None:
        self._places = find_places(socket)
        self._chrome = chrome
        options = session_options(
            logins=logins,
            public_only=public_only,
            allow_hosts=list(allow_hosts),
            allow_files=allow_files,
            rewind=rewind,
        )
        self._session = Session(self._places, options=options)
        self._actions = Actions(self._session, Output(self._places.state / "tool-output"))
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the session's recordings and close its tab."""
        self._session.close()

    def __iter__(self) -> Iterator[str]:
        return (name for name in TOOLS if self._offers(name))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Tool:
        if not self._offers(name):
            raise KeyError(name)
        struct = TOOLS[name]
        return Tool(name, description_of(struct), schema_of(struct), annotations_of(struct), self.call)

    def call(self, name: str, keywords: Mapping[str, Any]) -> Json:
        """Answer a model's call, whatever name and arguments it has made up."""
        with self._turn:
            return self._actions.answer(lambda: self._parse(name, keywords))

    def _offers(self, name: str) -> bool:
        if name == "browser_rewind":
            return bool(self._session.options["rewind"])
        if name != "chrome_cdp" or self._chrome:
            return name in TOOLS
        if self._session.options["publicOnly"]:
            return False  # it could open a session without that limit
        try:
            return resolve(self._places, {}).values.enable
        except CapdError:
            return False

    def _parse(self, name: str, keywords: Mapping[str, Any]) -> Arguments:
        if not self._offers(name):
            hint = _WHY_OFF.get(name) or did_you_mean(name, self)
            raise CapdError("NOT_FOUND", f"there is no tool `{name[:100]}`{hint}")
        return parse_call(name, keywords)


def parse_call(name: str, keywords: Mapping[str, Any]) -> Arguments:
    try:
        return msgspec.convert(dict(keywords), TOOLS[name])
    except msgspec.ValidationError as error:
        unknown = re.search(r"unknown field `([^`]*)`$", str(error))
        hint = did_you_mean(unknown[1], TOOLS[name].__struct_encode_fields__) if unknown else ""
        raise CapdError("BAD_REQUEST", f"{name}: {error}{hint}") from None
