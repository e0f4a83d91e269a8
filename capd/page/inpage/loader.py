"""Sends modules to a document when they are first needed, and calls their functions."""

import posixpath
import re
from collections.abc import Awaitable, Callable, Iterable
from functools import cache, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, get_args, get_type_hints

import msgspec

from ...browser.connection import Call, Channel
from ..javascript import MODULES, Frame, Handle, ScriptError, World, is_paused, own_world

P = ParamSpec("P")
R = TypeVar("R")
W = TypeVar("W", bound=Channel | Frame | Handle)

_FOLDER = Path(__file__).parent
_LIBRARY = 'globalThis[Symbol.for("capd")]'
_SHIM = "shim.js"
_REQUIRE = re.compile(r'\brequire\("(.+?)"\)')
_COMMENT_OR_INDENT = re.compile(r"^ *(?://.*|/\*\*(?s:.*?)\*/)? *|(?<=[;,{])  // .*", re.MULTILINE)


def entry(
    module: str,
) -> Callable[[Callable[Concatenate[W, P], Awaitable[R]]], Callable[Concatenate[W, P], Awaitable[R]]]:
    """Give a declaration its body: a call of the function that `module` exports under its name in camel case.

    The first parameter says where it runs. A `Handle` there is also the function's first argument. The result
    is checked against the return type.
    """

    def implement(declared: Callable[Concatenate[W, P], Awaitable[R]]) -> Any:
        name = re.sub(r"_(.)", lambda match: match[1].upper(), declared.__name__)
        function = f"{_LIBRARY}.require({_json(module)}).{name}"
        returns = get_type_hints(declared)["return"]
        by_value = Handle not in (returns, *get_args(returns))

        @wraps(declared)
        async def call(where: Any, /, *arguments: object) -> object:
            world = where.world if isinstance(where, Handle) else await own_world(where)
            options = {"returnByValue": by_value, "awaitPromise": not is_paused.get()}
            definitions = _unsent(world, module)
            if isinstance(where, Handle):
                if definitions:
                    world.channel.post("Runtime.evaluate", expression=definitions, contextId=world.id)
                sent = where.send(f"(...all) => {function}(...all)", arguments, **options)
            else:
                expression = f"{definitions}{function}(...{_json(arguments)})"
                sent = world.channel.send(
                    "Runtime.evaluate", expression=expression, contextId=world.id, **options
                )
            return await (_checked(world, sent, returns, module) if by_value else world.handle(sent))

        return call

    return implement


async def _checked(world: World, call: Call, returns: Any, module: str) -> object:
    try:
        return msgspec.json.decode((await world.value(call)).value, type=returns)
    except msgspec.ValidationError as error:
        raise ScriptError.logged(f"{module} gave a wrong answer: {error}") from None


def standalone(module: str, function: str, *arguments: object) -> str:
    """A call that brings all that it needs: for the page's own world, or for the start of every document."""
    if module.startswith("main_world/"):
        return _named(f"({unbound(module, function)})(...{_json(arguments)})", module)
    definitions = "".join(f"{_LIBRARY}.define({_json(name)}, {_factory(name)});" for name in _needs(module))
    call = f"{_LIBRARY}.require({_json(module)}).{function}(...{_json(arguments)})"
    return _named(f"{_source(_SHIM)}{definitions}{call}", module)


def unbound(module: str, function: str) -> str:
    """A function of `main_world/`, whose modules import nothing and leave no global behind."""
    return f"(...all) => ({_factory(module)})({{}}).{function}(...all)"


def _unsent(world: World, module: str) -> str:
    """The statements that give a world the modules that it still lacks."""
    shim = "" if world.modules else _source(_SHIM)
    missing = {name: _source(name) for name in _needs(module) if name not in world.modules}
    world.modules.update(missing)
    return f"{shim}{_LIBRARY}.compile({_json(missing)});" if missing else ""


def _factory(module: str) -> str:
    return f'((module, require) => {{"use strict";{_source(module)};return module.exports}})'


def _named(source: str, module: str) -> str:
    return f"{source}\n//# sourceURL={MODULES}{module}"


@cache
def _needs(module: str) -> Iterable[str]:
    """A module, and all that it imports."""
    paths = _REQUIRE.findall(_source(module))
    imports = (posixpath.normpath(posixpath.join(posixpath.dirname(module), path)) for path in paths)
    return sorted({module, *(needed for each in imports for needed in _needs(each))})


@cache
def _source(module: str) -> str:
    """Without its comments and indentation, but with each line where it was."""
    text = (_FOLDER / module).read_text("utf-8")
    return _COMMENT_OR_INDENT.sub(lambda match: "\n" * match[0].count("\n"), text)


def _json(value: object) -> str:
    """Arguments go in as JSON, so their text stays text."""
    return msgspec.json.encode(value).decode()
