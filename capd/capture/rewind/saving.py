"""`rewind.save`: a history's last seconds as a folder of private files."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from io import BytesIO
from itertools import chain
from pathlib import Path

import msgspec
import trio
from PIL import Image

from ...secrets.redaction import Redactor
from ...settings.ffmpeg import find_ffmpeg
from ...wire import Json, limits
from ...wire.errors import CapdError
from ...wire.operations.recordings import SaveRewind, StartVideo
from ..artifacts import Artifact, Artifacts, writing
from ..network.har import write_har
from ..timeline import Row, event_row, has_failed, request_row, with_parameters
from ..video import ffmpeg_commands
from ..video.encoder import encoding
from ..video.reel import Reel, Size
from ..video.subtitles import webvtt
from . import page
from .history import History
from .playback import Playback
from .ring import Record
from .track import Records

FILES = ("index.html", "video.webm", "video.vtt", "last.png", "requests.har", "events.jsonl")

_VIDEO = StartVideo(fps=10, quality=65)
_SHORTEST_SECONDS = 0.2
_MOST_ROWS = 5_000
_PRIVACY = {
    False: "Passwords, cookies, credential headers and posted text were left out. "
    "Pictures, URLs and response bodies remain.",
    True: "It holds typed passwords, cookies, credential headers and posted text, "
    "beside pictures, URLs and response bodies.",
}

_decode, _encode = msgspec.json.Decoder(Json).decode, msgspec.json.Encoder().encode


async def save_rewind(history: History, operation: SaveRewind, artifacts: Artifacts) -> Json:
    folder = _prepared_folder(operation.dir, artifacts)
    await history.catch_up()
    with ExitStack() as stack, writing(folder):
        drafts = {name: artifacts.begin(str(folder / name), "", "", secret=True) for name in FILES}
        for draft in drafts.values():
            stack.callback(draft.discard)
        saving = _Saving(history, operation, drafts, stack)
        await saving.write()
        for name in reversed(FILES):  # the page last, so that it never points at nothing
            if name in saving.files:
                drafts[name].publish()
            else:
                drafts[name].path.unlink(missing_ok=True)  # an earlier rewind's
    return {
        "id": drafts["index.html"].id,
        "dir": str(folder),
        "path": str(folder / "index.html"),
        "files": saving.files,
        "seconds": round(saving.seconds, 2),
        "ended": saving.ended,
        "missing": saving.missing,
        "privacy": _PRIVACY[operation.secrets],
    }


def _prepared_folder(path: str | None, artifacts: Artifacts) -> Path:
    """Make the folder. An earlier rewind in it may be replaced, but nobody's own files."""
    folder = artifacts.folder(path, "rewind", secret=True)
    if taken := [name for name in FILES if (folder / name).exists()]:
        index = folder / "index.html"
        with writing(folder):
            if not index.is_file() or page.MARK not in _start_of(index):
                message = f"{folder} holds {taken[0]}, which is not a rewind's; give another `dir`"
                raise CapdError("CAPTURE_FAILED", message)
    return folder


def _start_of(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(500)


class _Saving:
    """Takes what the history holds at one moment, so that the session can go on while it writes."""

    def __init__(
        self, history: History, operation: SaveRewind, drafts: dict[str, Artifact], stack: ExitStack
    ) -> None:
        self._session, self._operation = history.session, operation
        self._drafts = {name: artifact.draft for name, artifact in drafts.items()}
        self._end = history.end
        self._activity = history.activity.copy()
        self._active_seconds = min(operation.seconds_ or math.inf, history.activity.seconds)
        self._start = max(history.began, history.activity.start_of_last(self._active_seconds, self._end))
        self._earlier_seconds = self._start - history.began
        self._tracks = {name: track.snapshot(stack) for name, track in history.tracks.items()}
        unfinished = history.requests.unfinished(self._start)
        self._unfinished = list(map(_encode, unfinished))
        self._step_count = history.step_count
        self._failed_request_count = history.failed_request_count + sum(map(has_failed, unfinished))
        self._redactor = Redactor(history.secrets, keep_secrets=operation.secrets, keep_posted=False)
        self.seconds = max(_SHORTEST_SECONDS, self._end - self._start)
        self.ended = history.ended
        self.files = list(FILES)
        self.missing = list(self._lacks(history))

    async def write(self) -> None:
        rows = await trio.to_thread.run_sync(self._write_records)
        if self._earlier_seconds:
            self.missing.insert(0, self._aged_out(rows))
        times, size, last = await trio.to_thread.run_sync(self._measure_frames)
        end = self._start + self.seconds
        playback = Playback(self._start, end - self._active_seconds, end, self._activity, times)
        try:
            await self._write_pictures(playback, size, last)
        except CapdError as error:
            self.files.remove("video.webm")
            self.missing.append(f"the video: {error}")
        await trio.to_thread.run_sync(self._write_page, rows, playback)

    def _lacks(self, history: History) -> Iterator[str]:
        for name, track in history.tracks.items():
            for ring, what in ((track.active, name), (track.idle, f"{name} from the idle time")):
                if ring.lost_until >= self._start:
                    why = (
                        f"they could not be written ({ring.write_error})"
                        if ring.write_error
                        else "the rewind reached its size limit"
                    )
                    yield f"{what} of the first {ring.lost_until - self._start:.1f} s: {why}"
        if history.oversized_at >= self._start:
            yield f"the content of events of over {limits.REWIND_EVENT_BYTES >> 10} KiB"
        if not history.has_console:
            yield "the console, since `Runtime` is not among the session's `domains`"

    def _aged_out(self, rows: list[Row]) -> str:
        steps = self._step_count - sum(row.kind == "step" for row in rows)
        failures = self._failed_request_count - sum(row.kind == "request" and row.failed for row in rows)
        what = f"the {self._earlier_seconds:.1f} s before the last {self._active_seconds:g} s of activity"
        why = "were not asked for" if self._active_seconds < self._activity.seconds else "have aged out"
        return f"{what}, which {why} (steps: {steps:,}; failed requests: {failures:,})"

    def _write_records(self) -> list[Row]:
        """Write events.jsonl and requests.har, and return their rows."""
        events = sorted(chain(*(self._tracks[t].since(self._start) for t in ("steps", "events"))), key=_time)
        entries = [record.data for record in self._tracks["requests"].since(self._start)] + self._unfinished
        for record in _decoded(chain((event.data for event in events), entries)):
            self._redactor.learn(record)
        rows = []
        with self._drafts["events.jsonl"].open("wb") as file:
            for event in map(self._redactor.redacted, _decoded(each.data for each in events)):
                file.write(_encode(event) + b"\n")
                if (row := event_row(event["method"], event["params"], event["time"])).kind != "event":
                    rows.append(row if row.details else with_parameters(row, event["params"]))
        redacted = map(self._redactor.redacted, _decoded(entries))
        requests = sorted(redacted, key=lambda entry: entry["startedDateTime"])
        write_har(self._drafts["requests.har"], requests, [], _PRIVACY[self._operation.secrets])
        return sorted(chain(rows, map(request_row, requests)), key=_time)

    async def _write_pictures(self, playback: Playback, size: Size, last: Record | None) -> None:
        """Write last.png and the video. A CapdError means that there is no video."""
        if last is None:
            self.files.remove("last.png")
            raise CapdError("CAPTURE_FAILED", "no picture of the tab was kept")
        await trio.to_thread.run_sync(lambda: self._drafts["last.png"].write_bytes(_as("PNG", last.data)))
        ffmpeg = await trio.to_thread.run_sync(find_ffmpeg)
        codec = "vp8" if "vp9" in ffmpeg.lacking and "vp8" in ffmpeg.encoders else "vp9"
        reel = Reel(_VIDEO.fps)
        reel.length = round(playback.seconds * _VIDEO.fps)
        async with encoding(
            ffmpeg_commands.encode(ffmpeg, codec, _VIDEO, size, self._drafts["video.webm"])
        ) as backlog:
            for number, frame in enumerate(_shown_since(self._tracks["frames"], self._start)):
                slot = int(playback.position(frame.time) * _VIDEO.fps) if number else 0
                for piece in reel.add(slot, await trio.to_thread.run_sync(_as, "JPEG", frame.data)):
                    backlog.put(piece)
                await backlog.room()
            for piece in reel.close():
                backlog.put(piece)

    def _measure_frames(self) -> tuple[list[float], Size, Record | None]:
        """Return their times, the largest size, so that a popup does not shrink the video, and the last."""
        times, size, last = [], (0, 0), None
        for last in _shown_since(self._tracks["frames"], self._start):
            trio.from_thread.check_cancelled()
            size = max(size, Image.open(BytesIO(last.data)).size, key=lambda each: each[0] * each[1])
            times.append(last.time)
        return times, size, last

    def _write_page(self, rows: list[Row], playback: Playback) -> None:
        cues = [(playback.position(row.ended), caption) for row in rows if (caption := row.caption())]
        self._drafts["video.vtt"].write_text(webvtt(sorted(cues), playback.seconds), "utf-8")
        if len(rows) > _MOST_ROWS:
            self.missing.append(f"{len(rows) - _MOST_ROWS:,} rows of index.html, which the other files have")
            rows = sorted(sorted(rows, key=self._worth)[-_MOST_ROWS:], key=_time)
        html = page.render(
            rows,
            self._start,
            playback.places(rows),
            session=self._session,
            seconds=self.seconds,
            video_seconds=playback.seconds,
            until=f"{datetime.fromtimestamp(self._end, UTC):%Y-%m-%d %H:%M:%S} UTC",
            ended=self.ended,
            reason=self._operation.reason and self._redactor.text(self._operation.reason),
            missing=self.missing,
            privacy=_PRIVACY[self._operation.secrets],
            files=self.files[1:],
        )
        self._drafts["index.html"].write_text(html, "utf-8")

    def _worth(self, row: Row) -> tuple[bool, bool, bool, float]:
        return row.kind not in ("console", "request"), row.failed, self._activity.covers(row.time), row.time


def _decoded(records: Iterable[bytes]) -> Iterator[Json]:
    """In a worker thread, which thus ends soon after its operation is cancelled."""
    for record in records:
        trio.from_thread.check_cancelled()
        yield _decode(record)


def _time(item: Record | Row) -> float:
    return item.time


def _shown_since(frames: Records, start: float) -> Iterator[Record]:
    """Yield the frame that was on the screen at the start, and all later ones."""
    before = None
    for frame in frames:
        if frame.time > start:
            yield from filter(None, (before, frame))
        before = None if frame.time > start else frame
    if before:
        yield before


def _as(format: str, picture: bytes) -> bytes:
    image = Image.open(BytesIO(picture))
    if image.format == format:
        return picture
    image.convert("RGB").save(converted := BytesIO(), format, quality=90)
    return converted.getvalue()
