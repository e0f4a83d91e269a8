"""What programs may depend on. A line may be added to `public_surface.txt`, but none may change or go."""

import inspect
import json
from pathlib import Path
from typing import get_args

import click

import capd
from capd.cli import capd as commands
from capd.client.page_options import PageOptions
from capd.settings.values import Settings
from capd.wire import manual
from capd.wire.errors import Code
from capd.wire.requests import Follow, Request

PINNED = Path(__file__).with_name("public_surface.txt")


def call(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return f"python {name}{bare}"


def python_names():
    for name in capd.__all__:
        thing = getattr(capd, name)
        yield call(name, thing)
        if inspect.isclass(thing):
            for member, function in inspect.getmembers(thing, inspect.isfunction):
                if not member.startswith("_") and function.__module__.startswith("capd"):
                    yield call(f"{name}.{member}", function)


def job_keywords():
    return (f"python bulk and perf: {name}" for name in PageOptions.__struct_fields__)


def command_line():
    yield from (f"command {' '.join(parameter.opts)}" for parameter in commands.params)
    for name in commands.list_commands(None):
        for parameter in commands.get_command(None, name).params:
            if isinstance(parameter, click.Argument):
                yield f"command {name} {parameter.name.upper()}"
            elif not parameter.hidden:
                yield f"command {name} {' '.join(parameter.opts)}"
        yield f"command {name}"


def protocol():
    reference = manual.reference()
    for kind, schema in {**reference["operations"], "*": {"properties": reference["commonFields"]}}.items():
        yield f"operation {kind}"
        for name, field in schema["properties"].items():
            yield f"operation {kind} {name}" + (
                f" = {json.dumps(field['default'])}" if field.get("default") else ""
            )
    for title, struct in {"request": Request, "follow": Follow, "setting": Settings}.items():
        yield from (f"{title} {name}" for name in struct.__struct_encode_fields__)
    yield from (f"code {code}" for code in get_args(Code))


def agents_tools():
    with capd.Tools(chrome=True) as tools:
        for name, tool in tools.items():
            yield f"tool {name} {' '.join(tool.input_schema['properties'])}"


def surface():
    return sorted([*python_names(), *job_keywords(), *command_line(), *protocol(), *agents_tools()])


def test_the_public_surface_is_the_pinned_one(home):
    assert surface() == PINNED.read_text().splitlines()
