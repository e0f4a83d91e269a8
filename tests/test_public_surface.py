"""What programs may depend on: the names that a released manual shows.

A line of `public_surface.txt` goes only with an upgrade step in CHANGELOG.md. Before a release,
`python -m tests.test_public_surface` adds the new ones.
"""

import inspect
import json
import re
from pathlib import Path
from typing import get_args

import click

import capd
from capd.cli import capd as commands
from capd.client.page_options import PageOptions
from capd.client.picture_options import PictureOptions
from capd.settings.values import Settings
from capd.wire import manual
from capd.wire.errors import Code
from capd.wire.requests import Follow, Request

PINNED = Path(__file__).with_name("public_surface.txt")


def call(name, function):
    yield f"python {name}"
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters):
        if each.kind == each.KEYWORD_ONLY:
            yield f"python {name} {each.name}"
        elif each.kind == each.POSITIONAL_OR_KEYWORD:
            yield f"python {name} {each.name} = #{place}"


def python_names():
    for name in capd.__all__:
        thing = getattr(capd, name)
        yield from call(name, thing)
        if inspect.isclass(thing):
            for member, function in inspect.getmembers(thing, inspect.isfunction):
                if not member.startswith("_") and function.__module__.startswith("capd"):
                    yield from call(f"{name} {member}", function)


def job_keywords():
    yield from (f"python {job} {name}" for job in ("bulk", "perf") for name in PageOptions.__struct_fields__)
    yield from (f"python bulk {name}" for name in PictureOptions.__struct_fields__)


def command_line():
    yield from (f"command {flag}" for parameter in commands.params for flag in parameter.opts)
    for name in commands.list_commands(None):
        for parameter in commands.get_command(None, name).params:
            if isinstance(parameter, click.Option) and not parameter.hidden:
                yield from (f"command {name} {flag}" for flag in parameter.opts)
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
            yield f"tool {name}"
            yield from (f"tool {name} {field}" for field in tool.input_schema["properties"])


def surface():
    return {*python_names(), *job_keywords(), *command_line(), *protocol(), *agents_tools()}


def folded(name):
    """A field has one spelling on the socket, one in Python and one on the command line."""
    return re.sub(r"[-_.]", "", name).lower()


def shown_in_the_manual(lines):
    root = PINNED.parents[1]
    text = "".join(page.read_text() for page in [root / "README.md", *root.glob("docs/*.md")])
    words = {folded(word) for pattern in (r"[\w.-]+", r"[\w-]+") for word in re.findall(pattern, text)}
    names = {line: line.partition(" = ")[0].split()[1:] for line in lines}
    return {line for line in lines if {*map(folded, names[line])} <= words | {"*"}}


def pinned():
    return set(PINNED.read_text().splitlines())


def test_every_pinned_name_still_holds(home):
    assert pinned() - surface() == set()


def test_only_what_the_manual_shows_is_pinned():
    assert pinned() - shown_in_the_manual(pinned()) == set()
    assert not shown_in_the_manual({"command shot --no-such-flag"})


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | shown_in_the_manual(surface()))))
