"""Writes `typed.pyi` from the methods, the operations' structs and their results. `make docs` runs it."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

import msgspec.inspect as types

from ..wire import results
from ..wire.operations import KINDS
from ..wire.operations.base import FilePath
from ..wire.operations.opening import Viewport
from .methods import Methods

_HEAD = '''"""Made by `make docs`: see stub.py. Do not edit."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, Literal, NotRequired, TypedDict

from ..wire import Json, results
from .core import PathLike
'''
_PLAIN: dict[type[types.Type], str] = {
    types.StrType: "str",
    types.IntType: "int",
    types.FloatType: "float",
    types.BoolType: "bool",
    types.NoneType: "None",
}


class _Stub:
    def __init__(self) -> None:
        self._objects: dict[str, str] = {}  # the TypedDicts for fields that are objects, by name

    def text(self) -> str:
        (parsed,) = ast.parse(inspect.getsource(Methods)).body
        assert isinstance(parsed, ast.ClassDef)
        public = [node for node in parsed.body if isinstance(node, ast.FunctionDef) and node.name[0] != "_"]
        classes = [
            "\n".join([f"class {name}:", *(self._method(node, is_async) for node in public)])
            for name, is_async in (("BlockingMethods", False), ("AsyncMethods", True))
        ]
        return "\n".join([_HEAD, *self._objects.values(), *classes])

    def _method(self, node: ast.FunctionDef, is_async: bool) -> str:
        """A method `video_stop` sends `video.stop`. A `with` block's method, `video`, sends both halves."""
        kind = result_of = node.name.replace("_", ".")
        returns = "{}"
        if is_block := node.returns is not None and ast.unparse(node.returns) == "Recording":
            kind, result_of = f"{kind}.start", f"{kind}.stop"
            returns = f"Abstract{'Async' * is_async}ContextManager[{{}}]"
        result = f"{result_of.title().replace('.', '')}Result"
        returns = returns.format(f"results.{result}" if hasattr(results, result) else "Json")
        parameters = ",\n".join(f"        {line}" for line in _packed(self._parameters(node.args, kind)))
        about = ast.get_docstring(node) or (kind in KINDS and inspect.getdoc(KINDS[kind])) or ""
        head = f"    {'async ' * (is_async and not is_block)}def {node.name}(\n{parameters},\n"
        docstring = textwrap.indent(f'"""{about}"""' if about else "...", " " * 8)
        return f"{head}    ) -> {returns}:\n{docstring}\n"

    def _parameters(self, arguments: ast.arguments, kind: str) -> Iterator[str]:
        """The method's own, and then in place of `**fields` the rest of its operation's."""
        defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
        yield from map(_parameter, arguments.args, defaults)
        keywords = list(map(_parameter, arguments.kwonlyargs, arguments.kw_defaults))
        if arguments.kwarg and kind in KINDS:
            taken = {argument.arg for argument in (*arguments.args, *arguments.kwonlyargs)}
            struct = types.type_info(KINDS[kind])
            assert isinstance(struct, types.StructType)
            for field in struct.fields:
                if (name := field.name.replace("_mi_b", "_mib").removesuffix("_")) not in taken:
                    # A method leaves out a keyword that is None.
                    annotation = self._annotation(field.type).removesuffix(" | None")
                    keywords.append(f"{name}: {annotation}{'' if field.required else ' | None = ...'}")
        yield from ["*", *keywords] if keywords else ()
        if arguments.kwarg and kind not in KINDS:
            yield "**fields: Any"

    def _annotation(self, node: types.Type) -> str:
        match node:
            case types.Metadata():
                return self._annotation(node.type)
            case types.StrType() if node == types.type_info(FilePath):
                return "PathLike"
            case types.UnionType():
                options = dict.fromkeys(map(self._annotation, node.types))
                return " | ".join(sorted(options, key=lambda option: option == "None"))
            case types.LiteralType():
                return f"Literal[{', '.join(map(_quoted, node.values))}]"
            case types.CollectionType():
                return f"Sequence[{self._annotation(node.item_type)}]"
            case types.DictType():
                return f"Mapping[str, {self._annotation(node.value_type)}]"
            case types.StructType() if node.cls is Viewport:
                return f"{self._object(node)} | tuple[int, int] | str"
            case types.StructType():
                return self._object(node)
        return _PLAIN.get(type(node), "Any")

    def _object(self, struct: types.StructType) -> str:
        name = f"_{struct.cls.__name__}"
        lines = [f"class {name}(TypedDict):\n"]
        for field in struct.fields:
            annotation = self._annotation(field.type)
            annotation = annotation if field.required else f"NotRequired[{annotation}]"
            lines.append(f"    {field.encode_name}: {annotation}\n")
        self._objects[name] = "".join(lines)
        return name


def _parameter(argument: ast.arg, default: ast.expr | None) -> str:
    return ast.unparse(argument) + (f" = {ast.unparse(default)}" if default else "")


def _quoted(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else repr(value)


def _packed(parameters: Iterator[str]) -> list[str]:
    """Put as many on each line as fit."""
    lines = [next(parameters)]
    for parameter in parameters:
        if len(lines[-1]) + len(parameter) < 100:
            lines[-1] += f", {parameter}"
        else:
            lines.append(parameter)
    return lines


def stub() -> str:
    return _Stub().text()


if __name__ == "__main__":
    print(stub(), end="")
