"""Bulk capture: a list of URLs in, a dataset out."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec

from ...client.page_options import PageOptions
from ...client.picture_options import PictureOptions
from ...common.extras import require_extra
from ...wire.devices import find_device
from ...wire.errors import CapdError
from .. import OnProgress
from ..folder import JobFolder
from ..lists import Row, Source, open_list
from .job import Job
from .plan import KINDS, Pace, Plan, Shard
from .shots import is_shot_list, read_shots
from .upgrade import FORMAT, VERSION, upgrade_record


def bulk(
    urls: Source,
    output: str | os.PathLike[str],
    *,
    capture: str | Iterable[str] = "screenshot",
    devices: str | Iterable[str] = (),
    format: str = "png",
    secrets: bool = False,
    url_column: str | None = None,
    allow_files: bool = False,
    tabs: int | None = None,
    chromes: int | None = None,
    isolate: bool = False,
    share_state: bool = False,
    per_host: int | None = None,
    delay: float = 0,
    robots: bool = False,
    retries: int = 2,
    retry_failed: bool = False,
    refresh: bool = False,
    strict: bool = False,
    shard: str | None = None,
    scheduler: str | None = None,
    webdataset: bool = False,
    progress: OnProgress | None = None,
    on_tabs: Callable[[int], object] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Capture every row of a list into the dataset at `output`, or resume it. Returns its summary.

    `urls` is a file's path, `-` for standard input, or an iterable of URLs or of mappings with a `url`.
    The keywords are the options of `capd bulk`, those of the page and the picture included. `progress` is
    called with how many pages are done, how many of those failed, and how many there are. `on_tabs` is
    called a few times a second with how many pages are loading.

    A page that fails gets its line in the manifest, and with `strict` makes `passed` false, as a note
    does. What stops the whole job raises CapdError or OSError.
    """
    try:
        named = [*_several(devices), *_several(options.pop("device", None) or ())]
        plan = msgspec.convert(
            {
                "picture": PictureOptions.take_from(options).for_a_job(),
                "page": PageOptions.from_keywords(**options),
                "capture": _kinds(capture),
                "devices": tuple(dict.fromkeys(find_device(name).name for name in named)) or (None,),
                "format": format,
                "secrets": secrets,
                "isolate": isolate,
                "share_state": share_state,
                "robots": robots,
                "allow_files": allow_files,
            },
            Plan,
        )
        pace = msgspec.convert(
            {"tabs": tabs, "chromes": chromes, "per_host": per_host, "delay": delay, "retries": retries}, Pace
        )
        part = None if shard is None else Shard.parse(shard)
        if refresh and part:
            raise ValueError("`refresh` cannot work with `shard`: each shard would undo the others' work")
        plan.check()
    except ValueError as error:
        raise CapdError("BAD_REQUEST", str(error)) from None
    with ExitStack() as stack:
        if is_shot_list(urls):
            shots, plan = read_shots(Path(str(urls)), plan)
            rows: Iterator[Row] = iter(shots)
        else:
            rows = stack.enter_context(open_list(urls, url_column=url_column, allow_files=allow_files))
        job = Job(
            folder=JobFolder(output, FORMAT, VERSION, upgrade_record),
            plan=plan,
            pace=pace,
            shard=part,
            scheduler=scheduler,
            retry_failed=retry_failed,
            refresh=refresh,
            webdataset=webdataset,
            progress=progress or (lambda *counts: None),
            on_tabs=on_tabs or (lambda tabs: None),
        )
        summary = job.run(rows)
    result: dict[str, Any] = msgspec.to_builtins(summary)
    return result | {"new": job.new, "reused": job.reused, "passed": summary.passes(strict=strict)}


def _several(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _kinds(capture: str | Iterable[str]) -> list[str]:
    asked = {name.strip().lower() for names in _several(capture) for name in names.split(",")} - {""}
    if wrong := asked.difference(KINDS) if asked else {""}:
        raise ValueError(f"`capture` takes any of {', '.join(KINDS)}, not {min(wrong)!r}")
    if "warc" in asked:
        require_extra("capturing warc", "warc")
    if "elements" in asked:
        asked.add("screenshot")  # the boxes are in its pixels
    return [kind for kind in KINDS if kind in asked]
