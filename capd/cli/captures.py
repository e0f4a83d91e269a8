"""`capd shot`, `record`, `trace` and `auth`: one page, one file."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..client.blocking import Client
from ..client.methods import operation
from ..client.page_options import PageOptions, check_operations
from ..client.picture_options import PictureOptions
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.notes import Note, merged, notes_of
from ..wire.operations.page import Milestone
from ..wire.replies import only_result
from .common import example, json_option, print_json, secrets_option, socket_option, strict_option, warn
from .login_check import require_login
from .page_options import URL, Parsed, page_options, picture_options

_FINISH_MS = 600_000  # an encoder may be far behind, and a trace large
_NOTED_AS = {"UNSETTLED": "partial", "CUT": "truncated"}
_WARNINGS = {
    "partial": "the page had not finished loading",
    "truncated": "the picture shows only part of what was asked for",
    "skipped": "the machine could not keep up, so some frames repeat; lower --fps or --viewport",
    "silent": "the page made no sound; if it waits for a click, give one in --steps",
    "dataLoss": "Chrome's trace buffer filled up, so events are missing; raise --buffer-mib",
    "unsaved": "some IndexedDB records, such as keys or files, cannot be saved; a login may need them",
}


class _Visit(NamedTuple):
    client: Client
    url: str | None
    page: PageOptions
    session: str | None
    notes: list[Note]  # so far

    def open(self) -> None:
        sessions = self.client.status()["sessions"] if self.session else []
        live = next((each["url"] for each in sessions if each["name"] == self.session), "")
        if not (self.url or live):
            raise click.UsageError("give a URL, or the name of a live --session")
        page = self.page.for_urls([self.url or live])
        is_guarded = bool(page.public_only or page.proxy)
        opening = page.opening(live=bool(live), ephemeral=None if self.session else True, revive=is_guarded)
        if only_result(self.client.run([opening])).get("replaced"):
            lost = f"the page of session {self.session!r} stopped answering, so its tab was replaced"
            if not self.url:
                raise CapdError("TARGET_GONE", f"{lost}; give a URL to load")
            warn(lost)

    def load(self) -> None:
        if self.url:
            self.run([self.page.navigation(self.url)])

    def load_or_find_download(self) -> bool:
        """Load the page. Returns whether the URL serves a file instead, which Chrome downloads or views."""
        try:
            self.load()
        except CapdError as error:
            if not error.details.get("download"):
                raise
            return True
        if not self.url:
            return False
        page = only_result(self.client.run([self.page.timed("job.content", wait_until="commit")]))
        return bool(page["contentType"] == "application/pdf")

    def run(self, operations: list[Json]) -> None:
        outcomes = self.client.run(operations)["results"] if operations else []
        for asked, outcome in zip(operations, outcomes, strict=True):
            if asked.get("settled"):  # the latest word on that is the one that counts
                self.notes[:] = [note for note in self.notes if note.code != "UNSETTLED"]
            if outcome["kind"] != "command":  # whose result is Chrome's own
                self._keep_notes(outcome.get("result", {}))

    def load_and_act(self) -> None:
        self.load()
        self.run(self.page.after_load())

    def with_notes(self, result: Json) -> Json:
        """Return a capture's result, with the notes of all that led up to it."""
        self._keep_notes(result)
        is_unsettled = any(note.code == "UNSETTLED" for note in self.notes)
        return result | {"notes": self.notes} | ({"partial": True} if is_unsettled else {})

    def _keep_notes(self, result: Json) -> None:
        self.notes[:] = merged(self.notes, notes_of(result))


def _capture_command(
    *examples: str, wait_until: Milestone = "settled"
) -> Callable[[Callable[..., Json]], click.Command]:
    """Make a command of a function from a visit, an output path and its own options to a result."""

    def decorate(capture: Callable[..., Json]) -> click.Command:
        @page_options()
        @click.option(
            "--session", metavar="NAME", help="Work in this live session. The URL is then optional."
        )
        @strict_option
        @json_option
        @socket_option
        def run(
            url: str | None,
            page: PageOptions,
            session: str | None,
            strict: bool,
            as_json: bool,
            socket: str | None,
            **own: Any,
        ) -> None:
            with Client(socket, session=session or f"cli-{os.urandom(6).hex()}", front_end="flags") as client:
                visit = _Visit(client, url, page.by_default(wait_until), session, notes=[])
                try:
                    result = visit.with_notes(capture(visit, **own))
                finally:  # a note may be why a step failed
                    for note in visit.notes:
                        warn(f"{note.code}: {note.text}")
            warnings = _warnings(result)
            for warning in warnings:
                warn(warning)
            if as_json:
                print_json(result)
            else:
                click.echo(result["path"])
            if strict and (visit.notes or warnings):
                raise click.ClickException("the file is written, but --strict allows no warning")

        own = click.command(capture)
        params = [
            click.Argument(["url"], type=URL, required=False),
            click.Option(["-o", "--output"], type=Parsed("file", _output_file), help="The file to write."),
            *own.params,
        ]
        return click.command(own.name, help=own.help, params=params, epilog=example(*examples))(run)

    return decorate


def _output_file(path: str) -> str:
    if path == "-" or path.endswith("/") or Path(path).is_dir():
        raise ValueError(f"{path!r} is not the name of a file")
    return path


def _warnings(result: Json) -> list[str]:
    """What a result's flags say that its notes do not."""
    noted = {_NOTED_AS.get(note.code) for note in result["notes"]}
    return [warning for flag, warning in _WARNINGS.items() if result.get(flag) and flag not in noted]


@_capture_command(
    "capd shot example.com -o page.png --full-page", "capd shot card.html -o og.png --viewport 1200x630"
)
@picture_options
@click.option(
    "--elements",
    type=Parsed("file", _output_file),
    help="Also save each element's box, role and name as JSON.",
)
def shot(visit: _Visit, output: str | None, elements: str | None, **options: Any) -> Json:
    """Save a screenshot as PNG, JPEG or WebP, or print the page as PDF. A PDF's URL is saved as it is."""
    as_pdf = Path(output or "").suffix.lower() == ".pdf"
    fields = PictureOptions.take_from(options).given() | ({"elements": elements} if elements else {})
    if as_pdf and "mask" in fields:
        raise click.UsageError("a PDF would still hold what --mask hides; save a picture, or use --hide")
    if as_pdf and (unfit := fields.keys() - {"full_page", "quality"}):
        raise click.UsageError(f"a PDF is of the whole page; leave out --{min(unfit).replace('_', '-')}")
    operation = visit.page.timed(
        "pdf" if as_pdf else "screenshot",
        path=output,
        animations=visit.page.animations,
        references=False,
        **({} if as_pdf else fields),
    )
    check_operations([operation])
    visit.open()
    if not as_pdf:
        visit.load()
    elif visit.load_or_find_download():
        operation = visit.page.timed("job.fetchPdf", url=visit.url, path=output, references=False)
        return only_result(visit.client.run([operation]))
    visit.run(visit.page.after_load())
    return only_result(visit.client.run([operation]))


@_capture_command("capd record example.com -o demo.webm --seconds 6 --fps 60", wait_until="load")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=6,
    metavar="N",
    help="The video's length, or longer if the steps take longer. [default: 6]",
)
@click.option("--fps", type=click.IntRange(1, 60), metavar="N", help="Frames a second. [default: 30]")
@click.option(
    "--codec",
    type=click.Choice(["vp9", "vp8", "av1", "h264"], case_sensitive=False),
    help="[default for WebM: vp9]",
)
@click.option("--quality", type=click.IntRange(0, 100), metavar="N", help="Higher is sharper and larger.")
@click.option("--audio", is_flag=True, help="Record the page's sound too.")
@click.option("--cursor", is_flag=True, help="Draw the mouse pointer.")
@click.option("--subtitles", is_flag=True, help="Write navigations and errors to a WebVTT file.")
def record(visit: _Visit, output: str | None, seconds: float, **fields: Any) -> Json:
    """Load a page, then record it, and any steps, as WebM, MP4 or GIF."""
    check_operations([operation("video.start", path=output, references=False, **fields)])
    visit.open()
    visit.load()
    visit.run(visit.page.readying())
    limit = None if visit.page.acting() else seconds
    with visit.client.video(output, max_seconds=limit, timeout_ms=_FINISH_MS, **fields) as result:
        end = time.monotonic() + seconds
        visit.run(visit.page.acting())
        time.sleep(max(0, end - time.monotonic()))
    return dict(result)


@_capture_command("capd trace example.com -o load.json.gz")
@click.option("--screenshots", is_flag=True, help="Include a filmstrip.")
@click.option(
    "--category",
    "categories",
    metavar="NAME",
    multiple=True,
    help="A trace category to record, in place of DevTools' set. Repeatable.",
)
@click.option("--buffer-mib", type=click.IntRange(1), metavar="N", help="The size of Chrome's buffer.")
@secrets_option
def trace(visit: _Visit, output: str | None, categories: tuple[str, ...], **fields: Any) -> Json:
    """Trace a page's load and any steps, for DevTools (.json, .json.gz) or Perfetto (.pftrace)."""
    check_operations([operation("trace.start", path=output, references=False, **fields)])
    visit.open()
    with visit.client.trace(output, categories=categories or None, timeout_ms=_FINISH_MS, **fields) as result:
        visit.load_and_act()
        visit.client.run([operation("job.painted")])
    from .explain import print_top_findings  # here, or every `shot` would import it

    print_top_findings(result["path"])
    return dict(result)


@_capture_command(
    "capd auth example.com/login --steps login.json -o auth.json", "capd auth --session default -o auth.json"
)
def auth(visit: _Visit, output: str | None) -> Json:
    """Save a session's cookies, storage and IndexedDB, for --auth."""
    if not output:
        raise click.UsageError("give the file to write with -o")
    visit.open()
    visit.load()
    before = only_result(visit.client.run([visit.page.timed("job.login")]))
    visit.run(visit.page.after_load())
    after = only_result(visit.client.run([visit.page.timed("job.login")]))
    require_login(before, after, visit.page.steps)
    if after["state"] is None:
        warn("the session has no cookies and no storage, so the file logs nobody in")
    return dict(visit.client.auth_save(output))
