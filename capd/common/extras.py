"""capd's optional parts, and the command that installs one into this very installation."""

import re
import shlex
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec

from ..wire.errors import CapdError


@cache
def requirements() -> dict[str, list[str]]:
    """Return each extra's packages, as capd's own metadata has them."""
    from importlib.metadata import requires

    by_extra: dict[str, list[str]] = {}
    for line in requires("capd") or ():
        package, _, marker = line.partition(";")
        if (extra := marker.partition("extra ==")[2].strip(" '\"")) not in ("", "dev"):
            by_extra.setdefault(extra, []).append(package.strip())
    return by_extra


def is_installed(extra: str) -> bool:
    return all(
        find_spec(re.split(r"[^\w-]", package)[0].replace("-", "_")) for package in requirements()[extra]
    )


def install_command(extras: Iterable[str]) -> str:
    """Name the packages themselves, since the name `capd` on PyPI is not ours."""
    pip = [sys.executable, "-m", "pip", "install"]
    if not find_spec("pip"):  # as in an environment that uv has made
        pip = ["uv", "pip", "install", "--python", sys.executable]
    return shlex.join([*pip, *(package for extra in extras for package in requirements()[extra])])


def needs_extra(what: str, extra: str) -> CapdError:
    return CapdError("BAD_REQUEST", f"{what} needs the extra `{extra}`; run: {install_command([extra])}")


def require_extra(what: str, extra: str) -> None:
    if not is_installed(extra):
        raise needs_extra(what, extra)
