"""The settings. Each key resolves alone: a flag, the trusted project's file, the user's file, its default."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ..wire.errors import CapdError
from ..wire.suggestions import did_you_mean
from .places import Places
from .trust import PROJECT_FILE, is_trusted

COMMAND_LINE = "the command line"

_Text = Annotated[str, Meta(min_length=1)]


class Settings(Struct, rename="camel", frozen=True):
    enable: bool = False
    headless: bool = True
    debug_port: bool = False
    debug: bool = False
    profile: Annotated[str, Meta(pattern=r"\A\w[\w. -]*\Z", max_length=100)] | None = None
    executable_path: _Text | None = None
    artifact_dir: _Text | None = None
    provider: _Text | None = None
    endpoint: _Text | None = None
    flags: tuple[str, ...] = ()
    spool_quota_mi_b: Annotated[int, Meta(ge=1)] = 16


_TYPES = {field.encode_name: field.type for field in msgspec.structs.fields(Settings)}


class Resolved(Struct):
    """A key with an invalid value has its default in `values`, and its fault in `errors`."""

    values: Settings
    sources: dict[str, str]
    errors: dict[str, str]
    notices: list[str]

    @property
    def warnings(self) -> list[str]:
        return [*dict.fromkeys(self.errors.values()), *self.notices]

    def for_launch(self) -> Settings:
        if fatal := [error for key, error in self.errors.items() if key != "enable"]:
            raise CapdError("BAD_SETTING", "; ".join(dict.fromkeys(fatal)))
        return self.values


def resolve(places: Places, flags: Mapping[str, Any]) -> Resolved:
    resolved = Resolved(Settings(), {}, {}, [])
    chosen: dict[str, Any] = {}
    layers = [(COMMAND_LINE, flags)]
    if places.project:
        layers.append(_layer(places.project / PROJECT_FILE, places, resolved))
    layers.append(_layer(places.config, places, resolved))
    for source, layer in layers:
        for key, value in layer.items():
            if key not in _TYPES:
                resolved.notices.append(f"{source}: unknown key `{key}`{did_you_mean(key, _TYPES)}")
            elif key not in resolved.sources:
                resolved.sources[key] = source
                try:
                    chosen[key] = msgspec.convert(value, _TYPES[key])
                except msgspec.ValidationError as error:
                    resolved.errors[key] = f"{source}: `{key}`: {error}"
    resolved.values = msgspec.convert(chosen, Settings)
    return resolved


def _layer(file: Path, places: Places, resolved: Resolved) -> tuple[str, Mapping[str, Any]]:
    try:
        content = file.read_bytes()
        if file != places.config and not is_trusted(places, file.parent, content):
            resolved.notices.append(f"{file} has changed, and is ignored until you run `capd trust`")
            return str(file), {}
        return str(file), msgspec.toml.decode(content.decode("utf-8-sig"))
    except FileNotFoundError:
        return str(file), {}
    except (OSError, ValueError) as error:
        # Any key might have been in there.
        resolved.errors.update(dict.fromkeys(_TYPES, f"{file}: {error}"))
        return str(file), {}
