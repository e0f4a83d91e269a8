"""The terms in which an option of `open` or `screenshot` is declared. `operations/` has the options."""

from collections.abc import Callable, Container, Iterable
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import msgspec

from . import Json

PAGES = ("page",)  # a tab and its popups
FRAMES = ("page", "iframe")
EVERYWHERE = ("page", "iframe", "worker", "shared_worker", "service_worker")


class Command(NamedTuple):
    method: str
    params: Json


class Script(NamedTuple):
    """A module in `page/inpage/`, whose `install` is called now and at the start of every document."""

    name: str
    argument: object


class Effect(NamedTuple):
    """What some options do to the kinds of target in `scope`.

    `steps` is given all the options and Chrome's version, and yields what brings a target into that state
    from any other. So what it yields for options that are not set is their undo.
    """

    scope: Container[str]
    steps: Callable[[Any, str], Iterable[Command | Script]]
    refusable: bool  # only Chrome knows whether the value is good


def effect(
    scope: Container[str], *, refusable: bool = False
) -> Callable[[Callable[[Any, str], Iterable[Command | Script]]], Effect]:
    return lambda steps: Effect(scope, steps, refusable)


class Flag(NamedTuple):
    """Makes an option one that the capture commands and the jobs share. A list's flag can be repeated."""

    metavar: str | None = None
    name: str | None = None  # by default the field's, with dashes
    parse: Callable[[str], object] = str
    record: Callable[[Any], object] = lambda value: value  # for `job.json`, which leaves out None


class Option(NamedTuple):
    effect: Effect | None = None
    flag: Flag | None = None
    check: Callable[[Any], object] | None = None  # raises ValueError
    holds_selectors: bool = False  # which only a page can check
    sticky: bool = True  # it stays when a later `open` leaves it out
    of_context: bool = False  # Chrome fixes it when it makes the session's cookie jar


class Declared(NamedTuple):
    name: str
    wire_name: str
    annotation: Any
    default: Any
    description: str
    option: Option

    @property
    def value_type(self) -> Any:
        """Its type, without its bounds and its `| None`."""
        bare = self.annotation
        while get_origin(bare) in (Annotated, Union, UnionType):
            bare = get_args(bare)[0]
        return bare

    @property
    def flag_name(self) -> str:
        return (self.option.flag and self.option.flag.name) or "--" + self.name.replace("_", "-")


def declared_in(struct: type[msgspec.Struct]) -> tuple[Declared, ...]:
    """List the fields that are annotated with a description and an `Option`."""
    declared = []
    for field in msgspec.structs.fields(struct):
        match getattr(field.type, "__metadata__", ()):
            case (msgspec.Meta(description=str(about)), Option() as option):
                declared.append(
                    Declared(field.name, field.encode_name, field.type, field.default, about, option)
                )
            case others if any(isinstance(each, Option) for each in others):
                raise TypeError(f"annotate {field.name} with just its `doc`, and then its `Option`")
    return tuple(declared)
