"""The settings. Each key resolves alone: a flag, the trusted project's file, the user's file, its default."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from ..wire.errors import CapdError
from ..wire.suggestions import did_you_mean
from .places import Places
from .trust import PROJECT_FILE, notice_about, why_ignored

_VERSION = 1

# A job puts this among `flags`, to spare the headless shell the cost of site isolation. Chrome ignores it.
NO_LOGINS_FLAG = "--capd-no-logins"
# Chrome keeps a spare renderer for one context, and replaces it as sessions take turns: a fifth of their CPU.
NO_SPARE_RENDERER = "--disable-features=SpareRendererForSitePerProcess"

_Text = Annotated[str, Meta(min_length=1)]


class Settings(Struct, rename="camel", frozen=True):
    enable: bool = False
    headless: bool = True
    debug_port: bool = False
    debug: bool = False
    profile: _Text | None = None
    executable_path: _Text | None = None
    artifact_dir: _Text | None = None
    provider: _Text | None = None
    endpoint: _Text | None = None
    flags: tuple[str, ...] = ()
    spool_quota_mi_b: Annotated[int, Meta(ge=1, le=1 << 20)] = 16
    rewind: Annotated[float, Meta(ge=0, le=600)] = 0


_TYPES = {field.encode_name: field.type for field in msgspec.structs.fields(Settings)}


class Resolved(Struct):
    """A key with an invalid value has its default in `values`, and its fault in `errors`."""

    values: Settings
    sources: dict[str, str]
    errors: dict[str, str]
    notices: list[str]

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys([*self.errors.values(), *self.notices]))

    def for_launch(self) -> Settings:
        if fatal := [error for key, error in self.errors.items() if key != "enable"]:
            raise CapdError("BAD_SETTING", "; ".join(dict.fromkeys(fatal)))
        return self.values


class _Layer(NamedTuple):
    source: str
    values: Mapping[str, Any]
    folder: Path = Path()  # what its relative paths start from
    fault: str | None = None  # why it could not be read


def resolve(places: Places, flags: Mapping[str, Any]) -> Resolved:
    resolved = Resolved(Settings(), {}, {}, [])
    chosen: dict[str, Any] = {}
    for layer in _layers(places, flags, resolved.notices):
        # A file that cannot be read might have held any key.
        for key in _TYPES if layer.fault else layer.values:
            if key not in _TYPES:
                resolved.notices.append(f"{layer.source}: unknown key `{key}`{did_you_mean(key, _TYPES)}")
            elif key not in resolved.sources:
                resolved.sources[key] = layer.source
                if layer.fault:
                    resolved.errors[key] = f"{layer.source}: {layer.fault}"
                    continue
                try:
                    chosen[key] = _checked(key, layer.values[key], layer.folder)
                except ValueError as error:
                    resolved.errors[key] = f"{layer.source}: `{key}`: {error}"
    resolved.values = msgspec.convert(chosen, Settings)
    return resolved


def _layers(places: Places, flags: Mapping[str, Any], notices: list[str]) -> Iterator[_Layer]:
    if (forced := os.environ.get("CAPD_DEBUG")) in ("0", "1"):
        yield _Layer("CAPD_DEBUG", {"debug": forced == "1"})
    elif forced:
        notices.append(f"CAPD_DEBUG is {forced!r}, and is ignored; make it 1 or 0")
    yield _Layer("the command line", flags)
    if notice := notice_about(places.trust, places.nearby_file):
        notices.append(notice)
    if places.project:
        project = _file_layer(places.project / PROJECT_FILE, places, notices)
        if "debug" in project.values:
            notices.append(f"{project.source}: `debug` counts only in {places.config}")
        yield project._replace(values={key: value for key, value in project.values.items() if key != "debug"})
    yield _file_layer(places.config, places, notices)


def _file_layer(file: Path, places: Places, notices: list[str]) -> _Layer:
    try:
        content = file.read_bytes()
        if file != places.config and (notice := why_ignored(places.trust, file, content)):
            notices.append(notice)
            return _Layer(str(file), {})
        values = msgspec.toml.decode(content.decode("utf-8-sig"))
        if (version := values.pop("version", _VERSION)) != _VERSION:
            raise ValueError(f"`version` is {version!r}, but this capd reads only {_VERSION}; upgrade capd")
        return _Layer(str(file), values, file.parent)
    except FileNotFoundError:
        return _Layer(str(file), {})
    except (OSError, ValueError, RecursionError) as error:
        return _Layer(str(file), {}, fault=str(error))


def _checked(key: str, given: Any, folder: Path) -> Any:
    value = msgspec.convert(os.fspath(given) if isinstance(given, os.PathLike) else given, _TYPES[key])
    if any("\0" in text for text in (value if key == "flags" else [value]) if isinstance(text, str)):
        raise ValueError("it cannot hold a NUL character")
    if not isinstance(value, str):
        return value
    if key == "profile" and not re.fullmatch(r"\w[\w. -]{0,59}", value):
        raise ValueError(
            f"{value!r} is no profile name: give up to 60 letters, digits, spaces, `.`, `-` or `_`, "
            "starting with a letter or a digit"
        )
    if key == "endpoint":
        url = urlsplit(value)
        if url.scheme not in ("ws", "wss", "http", "https") or not url.hostname or url.port == 0:
            raise ValueError("give a ws://, wss://, http:// or https:// URL, such as http://127.0.0.1:9222")
    # A program's bare name is looked up on PATH, as a shell would.
    if key == "artifactDir" or (key == "executablePath" and "/" in value):
        return str((folder / os.path.expanduser(value)).absolute())  # noqa: PTH111 (Path's raises)
    return value
