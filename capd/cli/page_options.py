"""The page options of the capture commands, defined once."""

import functools
from collections.abc import Callable
from typing import Any, Literal, TextIO, get_args, get_origin

import click
import msgspec

from ..client.page_options import PageOptions, page_url, read_steps
from ..client.picture_options import PictureOptions
from ..wire.devices import find_device, read_size
from ..wire.operations.opening import SHARED_OPTIONS
from ..wire.operations.page import Milestone
from ..wire.operations.stills import PICTURE_OPTIONS
from ..wire.options import Declared
from .common import TEXT_FILE, Decorator, adding


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """An option's type, from a function that raises ValueError."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> object:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


def _flag_of(declared: Declared, options: type[msgspec.Struct]) -> Decorator:
    """Make an option's flag from its declaration. `options` is the struct that will hold its value."""
    flag, value_type = declared.option.flag, declared.value_type
    assert flag is not None
    kind: dict[str, Any] = {"multiple": get_origin(value_type) in (list, tuple, dict)}
    if value_type is bool:
        kind["is_flag"] = True
    elif get_origin(value_type) is Literal:
        kind["type"] = click.Choice(get_args(value_type), case_sensitive=False)
    else:
        kind["type"] = value_type if value_type in (int, float) else Parsed(declared.name, flag.parse)

    def checked(_context: click.Context, _parameter: click.Parameter, value: Any) -> object:
        value = dict(value) if get_origin(value_type) is dict else value
        try:
            msgspec.convert({} if value is None else {declared.name: value}, options)
            if value and declared.option.check:
                declared.option.check(value)
        except ValueError as error:
            raise click.BadParameter(str(error).partition(" - at ")[0]) from None
        return value

    return click.option(
        declared.flag_name,
        declared.name,
        metavar=flag.metavar,
        help=declared.description,
        callback=checked,
        **kind,
    )


def opening_options(*names: str) -> Decorator:
    """Add the flags of some of `open`'s options to a command."""
    return adding([_flag_of(each, PageOptions) for each in SHARED_OPTIONS if each.name in names])


picture_options = adding([_flag_of(each, PictureOptions) for each in PICTURE_OPTIONS])


def _steps(file: TextIO) -> tuple[dict[str, Any], ...]:
    try:
        return read_steps(file.read())
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(
            f"{file.name} is not a JSON list of operations: {error}", param_hint="--steps"
        ) from None


URL = Parsed("url", page_url)
_DEVICE = Parsed("name", lambda name: find_device(name).name)


def page_options(*, many_devices: bool = False) -> Decorator:
    """Add the options to a command, which gets them as `page`, and with `many_devices` also `devices`."""
    option = click.option
    options: list[Decorator] = [
        option("--viewport", type=Parsed("size", read_size), metavar="WxH", help="[default: 1280x720]"),
        option("--scale", type=click.FloatRange(0.1, 10), metavar="N", help="Pixels for each CSS pixel."),
        option(
            "--device", type=_DEVICE, multiple=many_devices, help="Emulate a device, such as 'iPhone 15'."
        ),
        *(_flag_of(each, PageOptions) for each in SHARED_OPTIONS),
        option(
            "--wait-until",
            type=click.Choice(get_args(Milestone), case_sensitive=False),
            help="How far the page must load. [default: settled, but load for record and perf]",
        ),
        option("--wait-for", metavar="CSS", help="Then wait until this is visible."),
        option("--js", metavar="CODE", help="Then run this JavaScript."),
        option("--steps", type=TEXT_FILE, help="Then run this JSON list of operations."),
        option(
            "--timeout",
            type=click.FloatRange(0, 86_400, min_open=True),
            default=30,
            metavar="SECONDS",
            help="The time limit for each step. [default: 30]",
        ),
    ]

    def decorate(command: Callable[..., None]) -> Any:
        @functools.wraps(command)
        def with_page(**arguments: Any) -> None:
            fields = {name: arguments.pop(name) for name in PageOptions.__struct_fields__}
            fields["steps"] = _steps(fields["steps"]) if fields["steps"] else ()
            if many_devices:
                arguments["devices"] = fields.pop("device")
            try:
                page = PageOptions.from_keywords(**fields)
            except ValueError as error:
                raise click.UsageError(str(error)) from None
            command(page=page, **arguments)

        return adding(options)(with_page)

    return decorate
