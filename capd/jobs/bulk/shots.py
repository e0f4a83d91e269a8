"""`shots.toml`: the one kind of list whose rows have options of their own."""

import os
import re
import tomllib
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import asdict, replace

from ...client.core import with_absolute_paths
from ...client.methods import camel, operation
from ...client.page_options import PageOptions, check_operations, read_steps
from ...client.picture_options import PictureOptions
from ...common.archive_files import archive_files
from ...secrets.fingerprints import fingerprint
from ...wire.devices import read_size
from ...wire.errors import CapdError
from ...wire.operations.opening import SHARED_OPTIONS, read_header
from ...wire.routes import require_servable
from ...wire.suggestions import did_you_mean
from ..lists.rows import Row, to_row
from .names import file_names, output_key, output_problem
from .pending import shown_url
from .plan import Plan, Shot

MOST_SHOTS = 10_000

_MOST_BYTES = 16 << 20
_VARIABLE = re.compile(r"\$\$\{|\$\{(\w+)\}")  # `$${` is a plain `${`, as a script's template needs
_OF_THE_ROW = ("url", "output", "label")


def _folded(key: str) -> str:
    return re.sub(r"[-_]", "", key).lower()


_NAMES = (*_OF_THE_ROW, *PageOptions.__struct_fields__, *PictureOptions.__struct_fields__)
_KEYS = {_folded(name): name for name in _NAMES} | {_folded(o.flag_name): o.name for o in SHARED_OPTIONS}


class ShotList(NamedTuple):
    rows: list[Row]
    plan: Plan


def is_shot_list(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml"


def read_shots(path: Path, plan: Plan) -> ShotList:
    """Read the file, whose options win over the plan's. Any mistake in it raises BAD_REQUEST."""
    rows, shots, place = [], [], ""
    try:
        defaults, tables = _tables(path)
        place = ", [defaults]"
        defaults, outputs = _by_name(defaults), dict[str, int]()
        for index, table in enumerate(tables):
            place = f", shot {index + 1}"
            written, secrets = defaults | _by_name(table), list[str]()
            values = _expanded(written, secrets)
            rows.append(row := _row(index, written, values, path.parent, plan))
            shots.append(_shot(row, values, secrets, path.parent, plan))
            if row.output and (owner := outputs.setdefault(output_key(row, plan), index)) != index:
                raise ValueError(f"`output` names the same file as shot {owner + 1}")
    except UnicodeDecodeError:
        raise CapdError("BAD_REQUEST", f"{path}{place}: a file is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, OSError, CapdError) as error:
        raise CapdError("BAD_REQUEST", f"{path}{place}: {_in_its_words(str(error))}") from None
    # Of the file as it is written, so that a job resumes with a new token.
    written_as = fingerprint([defaults, tables])
    return ShotList(rows, replace(plan, shots=tuple(shots), shots_fingerprint=written_as))


def _in_its_words(problem: str) -> str:
    """The file has keys in camelCase, and no operations but its steps."""
    problem = re.sub(r"^operation 0 \((?:open|screenshot)\): ", "", problem)
    return re.sub(r"`\$\.(\w+)", lambda key: f"`{camel(key[1])}", problem)


def _tables(path: Path) -> tuple[Any, list[Any]]:
    if path.stat().st_size > _MOST_BYTES:
        raise ValueError(f"it is larger than the limit of {_MOST_BYTES >> 20} MiB")
    document = {key.lower(): value for key, value in tomllib.loads(path.read_text("utf-8-sig")).items()}
    defaults, tables = document.pop("defaults", {}), document.pop("shot", [])
    if document or not isinstance(tables, list):
        raise ValueError(
            f"it may hold `[defaults]` and `[[shot]]` tables, not `{min(document, default='[shot]')}`"
        )
    if len(tables) > MOST_SHOTS:
        raise ValueError(f"it has more than the limit of {MOST_SHOTS:,} shots")
    return defaults, tables


def _by_name(table: object) -> dict[str, Any]:
    """A key may be spelled as a field, a keyword or a flag."""
    if not isinstance(table, dict):
        raise ValueError("write `[defaults]` once, and `[[shot]]` above each shot")
    named: dict[str, Any] = {}
    for key, value in table.items():
        if (name := _KEYS.get(_folded(key))) is None:
            raise ValueError(f"unknown key `{key[:100]}`{did_you_mean(key, map(camel, _NAMES))}")
        if name in named:
            raise ValueError(f"`{key}` is given twice")
        named[name] = value
    return named


def _expanded(value: Any, secrets: list[str]) -> Any:
    """Put the environment's values in, and add them to `secrets`."""

    def from_environment(variable: re.Match[str]) -> str:
        if not variable[1]:
            return "${"
        if not os.environ.get(variable[1]):
            raise ValueError(f"the variable {variable[1]} is not set; write `$${{` for a plain `${{`")
        secrets.append(os.environ[variable[1]])
        return secrets[-1]

    if isinstance(value, Mapping):
        return {key: _expanded(each, secrets) for key, each in value.items()}
    if isinstance(value, list):
        return [_expanded(each, secrets) for each in value]
    return _VARIABLE.sub(from_environment, value) if isinstance(value, str) else value


def _row(index: int, written: dict[str, Any], values: dict[str, Any], folder: Path, plan: Plan) -> Row:
    """`output` and `label` are written to the dataset, so they stay as the file has them."""
    url, output, label = (msgspec.convert(written.get(name, ""), str) for name in _OF_THE_ROW)
    if "${" in output:
        raise ValueError("`output` cannot come from the environment, whose values are secrets")
    typed = values.get("url", "").strip()
    if typed and os.path.isfile(folder / typed):  # noqa: PTH113 - pathlib raises for a very long name
        typed = (folder / typed).resolve().as_uri()
    row = to_row(index, (typed, output, {"label": label} if label else {}, None), plan.allow_files)
    if problem := row.problem or (row.output and output_problem(row, plan)):
        raise ValueError(problem)
    return replace(row, written_as=shown_url(url, is_valid=False)) if _VARIABLE.search(url) else row


def _shot(row: Row, values: dict[str, Any], secrets: list[str], folder: Path, plan: Plan) -> Shot:
    options = {
        name: _as_keyword(name, value, folder) for name, value in values.items() if name not in _OF_THE_ROW
    }
    if options.get("device") and any(plan.devices):
        raise ValueError("it has a `device`, so leave out --device")
    options = plan.picture.given() | asdict(plan.page) | options
    picture = PictureOptions.take_from(options).for_a_job()
    page = PageOptions.from_keywords(**options).for_urls([row.url])
    url = urlsplit(row.url)
    origin = () if "@" in url.netloc else (url.netloc, f"{url.scheme}://{url.netloc}")
    shot = Shot(page, picture, tuple(value for value in secrets if value.rstrip("/") not in origin))
    _check(row, plan.with_shot(shot))
    return shot


def _check(row: Row, plan: Plan) -> None:
    """Raise what would otherwise fail the row, once its turn has come."""
    page = plan.page
    try:
        check_operations(page.steps)
    except CapdError as error:
        problem = re.sub(r"^operation (\d+)", lambda step: f"step {int(step[1]) + 1}", str(error))
        raise ValueError(problem) from None
    plan.check()
    if name := file_names(row, plan.devices[0], plan).get("screenshot"):
        check_operations([operation("screenshot", path=name, references=False, **plan.picture.given())])
    if page.archive:
        archive_files(page.archive)
    for route in page.routes or ():
        if route.file:
            require_servable(Path(route.file))


def _as_keyword(name: str, value: Any, folder: Path) -> Any:
    """Take a value as its flag would too. A path is relative to the file."""
    match name, value:
        case "viewport", str():
            return read_size(value)
        case "viewport", {"width": width, "height": height}:
            return width, height
        case "headers", str() | list():
            return dict(map(read_header, [value] if isinstance(value, str) else map(str, value)))
        case "auth", str():
            if not (folder / value).is_file():
                raise ValueError(f"`auth`: no such file: {folder / value}")
            return folder / value
        case "archive" | "routes", _:
            return with_absolute_paths({name: value}, folder)[name]
        case "steps", str():
            return _as_keyword(name, list(read_steps((folder / value).read_text("utf-8-sig"))), folder)
        case "steps", list():
            return [with_absolute_paths(step, folder) for step in value]
        case "clock", date():
            return value.isoformat()
    return value
