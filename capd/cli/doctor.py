"""`capd doctor`: is everything there that capd needs, and what do the settings say?"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import click
import msgspec

from ..client.blocking import Client
from ..client.deadlines import went_unanswered
from ..client.own_daemon import own_daemon
from ..client.versions import why_outdated
from ..common import extras
from ..settings.failures import recent_failures
from ..settings.ffmpeg import FOR_REPACKING, INSTALL_FFMPEG, find_ffmpeg
from ..settings.places import Places, find_places
from ..settings.values import Resolved, resolve
from ..wire.errors import CapdError
from .common import example, json_option, print_json, printable, socket_option

_LETTERS = {
    "Arabic": "ع",
    "Chinese": "中",
    "Cyrillic": "Ж",
    "Devanagari": "ह",
    "Japanese": "の",
    "Korean": "한",
    "Thai": "ท",
    "emoji": "🎉",
}
_COLOURS = {"ok": "green", "note": "yellow", "fail": "red"}


class _Check(msgspec.Struct):
    name: str
    status: Literal["ok", "note", "fail"]  # a note is about something that only some jobs need
    detail: str


@click.command(epilog=example("capd doctor"))
@json_option
@socket_option
def doctor(as_json: bool, socket: str | None) -> None:
    """Check Chrome, ffmpeg and the folders, say how to mend each, and show the settings.

    It tries the browser in a daemon of its own. Exits 1 if capd cannot work.
    """
    places = find_places(socket)
    settings = resolve(places, {})
    checks = [
        *_settings(settings),
        *_daemon(socket),
        *_browsers(places, settings),
        *_ffmpeg(),
        *_folders(places, settings),
        *_extras(),
    ]
    values = {
        key: {
            "value": None if key in settings.errors else value,
            "source": settings.sources.get(key, "default"),
        }
        for key, value in msgspec.to_builtins(settings.values).items()
    }
    if as_json:
        print_json({"checks": checks, "settings": values})
    else:
        for check in checks:
            status = click.style(f"{check.status:<5}", fg=_COLOURS[check.status])
            detail = ("\n" + " " * 17).join(map(printable, check.detail.splitlines()))
            click.echo(f"{status} {check.name:<10} {detail}")
        click.echo(f"\nSettings (yours go in {printable(str(places.config))})")
        for key, each in values.items():
            shown = "(not set)" if each["value"] is None else msgspec.json.encode(each["value"]).decode()
            click.echo(
                printable(
                    f"  {key:<15} {'(invalid)' if key in settings.errors else shown:<24} {each['source']}"
                )
            )
    sys.exit(1 if any(check.status == "fail" for check in checks) else 0)


def _settings(settings: Resolved) -> Iterator[_Check]:
    fatal = {error for key, error in settings.errors.items() if key != "enable"}
    for warning in settings.warnings:
        yield _Check("settings", "fail" if warning in fatal else "note", warning)
    if not settings.warnings:
        yield _Check("settings", "ok", "valid")


def _daemon(socket: str | None) -> Iterator[_Check]:
    """Check the daemon, if one runs."""
    try:
        with Client(socket, start=False) as client:
            version = client.status()["version"]
    except CapdError as error:
        if went_unanswered(error):
            yield _Check("daemon", "fail", str(error))
    else:
        outdated = why_outdated(version)
        yield _Check("daemon", "fail" if outdated else "ok", outdated or f"capd {version}")


def _browsers(places: Places, settings: Resolved) -> Iterator[_Check]:
    """Try the browsers afresh, and say why any was passed over."""
    with suppress(OSError):
        places.failed_browsers.unlink()
    yield from _browser(settings)
    for failure in recent_failures(places.failed_browsers).values():
        yield _Check("chrome", "note", f"passed over: {failure.reason}")


def _browser(settings: Resolved) -> list[_Check]:
    """Launch the browser, since only that shows a missing library, display or sandbox."""
    if settings.errors.keys() - {"enable"}:
        return [_Check("chrome", "fail", "not tried; mend the settings first")]
    try:
        with own_daemon() as socket, Client(socket, start=False) as client:
            fonts = _fonts(client)
            chrome = client.status()["chrome"]
    except CapdError as error:
        advice = "\nMend that, or name another browser in `executablePath` or `endpoint`."
        return [_Check("chrome", "fail", f"{error}{advice if error.code == 'LAUNCH_FAILED' else ''}")]
    except OSError as error:
        return [_Check("chrome", "fail", f"not tried: {error}")]
    return [_Check("chrome", "ok", f"{chrome['version']}, {chrome['executablePath'] or 'remote'}"), fonts]


def _fonts(client: Client) -> _Check:
    """Have the browser draw a letter of each widely read script."""
    client.navigate(f"data:text/html;charset=utf-8,{quote(' '.join(_LETTERS.values()))}")
    with tempfile.TemporaryDirectory() as folder:
        notes = client.screenshot(Path(folder, "letters.png"))["notes"]
    missing = [note["text"] for note in notes if note["code"] == "NO_FONT"]
    return _Check("fonts", "note", missing[0]) if missing else _Check("fonts", "ok", ", ".join(_LETTERS))


def _ffmpeg() -> Iterator[_Check]:
    try:
        ffmpeg = find_ffmpeg()
    except CapdError as error:
        yield _Check("ffmpeg", "note", str(error))
        return
    yield _Check("ffmpeg", "ok", ffmpeg.path)
    if too_old := ffmpeg.why_too_old(FOR_REPACKING, "MP4, AV1 and sound need"):
        yield _Check("ffmpeg", "note", too_old)
    if ffmpeg.encoders:
        yield _Check(
            "codecs", "ok", ", ".join(f"{codec} ({name})" for codec, name in ffmpeg.encoders.items())
        )
    if ffmpeg.lacking:
        yield _Check("codecs", "note", f"no {', '.join(ffmpeg.lacking)}; for a full ffmpeg, {INSTALL_FFMPEG}")


def _folders(places: Places, settings: Resolved) -> Iterator[_Check]:
    captures = Path(settings.values.artifact_dir or places.captures)
    for name, path, folder, way_out in (
        ("socket", places.socket, places.socket.parent, "CAPD_SOCKET"),
        ("spool", places.spool, places.spool, "CAPD_HOME"),
        ("profiles", places.profiles, places.profiles, "CAPD_HOME"),
        ("captures", captures, captures, "`artifactDir`"),
        ("temporary", Path(tempfile.gettempdir()), Path(tempfile.gettempdir()), "TMPDIR"),
    ):
        existing = next(filter(os.path.lexists, (folder, *folder.parents)))
        try:
            with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
                probe.write(b"capd")
        except OSError as error:
            yield _Check(
                name, "fail", f"cannot write in {existing}: {error.strerror}; mend that, or set {way_out}"
            )
        else:
            yield _Check(name, "ok", str(path))


def _extras() -> Iterator[_Check]:
    installed = [extra for extra in extras.requirements() if extras.is_installed(extra)]
    if installed:
        yield _Check("extras", "ok", ", ".join(installed))
    for extra in extras.requirements():
        if extra not in installed:
            yield _Check(
                "extras", "note", f"`{extra}` is optional; to add it: {extras.install_command([extra])}"
            )
