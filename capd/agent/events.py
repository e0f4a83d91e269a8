"""`browser_events`: a page of what is new, errors first, cut to fit an answer."""

from collections.abc import Callable

from ..wire import Json
from ..wire.errors import CapdError, is_error_status
from .arguments import Events
from .output import ANSWER_BYTES, Output, size_of
from .session import Session

STATIC_TYPES = ("Image", "Font", "Stylesheet", "Script", "Media", "Manifest")

_EVENT_BYTES = 6_000
_LOOK_AHEAD = 5_000  # events, among which errors are sought


def _pick(source: Json, *keys: str) -> Json:
    return {key: source[key] for key in keys if key in source}


def _argument(remote_object: Json) -> object:
    if "preview" in remote_object and remote_object.get("subtype") in (None, "array"):
        return {each["name"]: each.get("value") for each in remote_object["preview"]["properties"]}
    return remote_object.get("value", remote_object.get("description", remote_object["type"]))


def _exception(params: Json) -> Json:
    details = params["exceptionDetails"]
    thrown = _argument(details["exception"]) if "exception" in details else details["text"]
    return {"exception": thrown, **_pick(details, "url", "lineNumber")}


# The events that an agent gets unless it asks for others, and what it gets of each one's `params`.
_IN_BRIEF: dict[str, Callable[[Json], Json]] = {
    "Runtime.consoleAPICalled": lambda p: {"type": p["type"], "args": list(map(_argument, p["args"]))},
    "Runtime.exceptionThrown": _exception,
    "Log.entryAdded": lambda p: _pick(p["entry"], "level", "text", "url"),
    "Network.requestWillBeSent": lambda p: _pick(p, "requestId") | _pick(p["request"], "method", "url"),
    "Network.responseReceived": lambda p: _pick(p, "requestId") | _pick(p["response"], "status", "url"),
    "Network.loadingFailed": lambda p: _pick(p, "requestId", "errorText", "blockedReason", "url"),
    "Page.frameNavigated": lambda p: _pick(p["frame"], "url", "parentId"),
    "Page.navigatedWithinDocument": lambda p: _pick(p, "url"),
    "Page.loadEventFired": lambda p: {},
    "Page.javascriptDialogOpening": lambda p: _pick(p, "type", "message"),
    "Page.windowOpen": lambda p: _pick(p, "url"),
    "Page.downloadWillBegin": lambda p: _pick(p, "url", "suggestedFilename"),
    "Inspector.targetCrashed": lambda p: {},
    "capd.recordingEnded": lambda p: p,
}


def _is_error(line: Json) -> bool:
    params = line["params"]
    match line["method"]:
        case "Runtime.consoleAPICalled":
            return params["type"] in ("error", "assert")
        case "Log.entryAdded":
            return bool(params["entry"]["level"] == "error")
        case "Network.responseReceived":
            return is_error_status(params["response"]["status"])
        case "Network.loadingFailed":
            return not params.get("canceled")
    return line["method"] in ("Runtime.exceptionThrown", "Inspector.targetCrashed")


def _is_static_file(line: Json) -> bool:
    return line["method"].startswith("Network.") and line["params"].get("type") in STATIC_TYPES


class EventReader:
    def __init__(self, session: Session, output: Output) -> None:
        self._session, self._output = session, output
        self.cursor: str | None = None
        self.errors_shown_to = 0  # errors go ahead, so some that follow the cursor may have been shown

    def read(self, asked: Events) -> Json:
        if asked.cursor not in (None, self.cursor):
            self.errors_shown_to = 0
        try:
            page = self._replay(asked, self._unread() if asked.cursor is None else asked.cursor)
        except CapdError as error:
            if error.code != "BAD_CURSOR" or asked.cursor is not None:
                raise
            self.errors_shown_to = 0
            page = self._replay(asked, 0) | {"lost": True}  # the spool has been started afresh
        errors, others = self._sorted_out(page["events"]) if asked.events is None else ([], page["events"])
        events = self._as_many_as_fit([*errors, *others], asked)
        for error_line in errors[: len(events)]:
            self.errors_shown_to = error_line["seq"]
        cursor, more, gaps = page["next"], page["more"], page["gaps"]
        if left := [*errors, *others][len(events) :]:
            last = min(line["seq"] for line in left) - 1
            cursor, more = f"{cursor.partition(':')[0]}:{last}", True
            gaps = [gap for gap in gaps if gap["to"] <= last]
            page["lost"] = bool(gaps) or (not page["gaps"] and page["lost"])
        self.cursor = cursor
        return {"events": events, "gaps": gaps, "lost": page["lost"], "cursor": cursor, "more": more}

    def _sorted_out(self, lines: list[Json]) -> tuple[list[Json], list[Json]]:
        """The errors that are yet to be shown, and the other events but for those of static files."""
        errors = [line for line in lines if _is_error(line) and line["seq"] > self.errors_shown_to]
        return errors, [line for line in lines if not _is_error(line) and not _is_static_file(line)]

    def _as_many_as_fit(self, lines: list[Json], asked: Events) -> list[Json]:
        events, room = [], ANSWER_BYTES - 2_000
        for line in lines[: asked.limit]:
            event = self._shown(line, in_brief=asked.events is None)
            if (room := room - size_of(event) - 1) < 0:
                break
            events.append(event)
        return events

    def _unread(self) -> str | int:
        if self._session.first_cursor is None:
            self._session.one("status")
        return self.cursor or self._session.first_cursor or 0

    def _replay(self, asked: Events, cursor: str | int) -> Json:
        globs, limit = (list(_IN_BRIEF), _LOOK_AHEAD) if asked.events is None else (asked.events, asked.limit)
        page = self._session.one(
            "replay", replayFrom=cursor, events=globs, session=self._session.name, limit=limit
        )
        if asked.events is None:
            self._name_failed_requests(page["events"], cursor)
        return page

    def _name_failed_requests(self, lines: list[Json], cursor: str | int) -> None:
        """Add the URL to each failure, since Chrome leaves it out."""
        if failures := [line["params"] for line in lines if line["method"] == "Network.loadingFailed"]:
            found = self._session.one("requests", replayFrom=cursor, session=self._session.name, failed=True)
            urls = {request["requestId"]: request["url"] for request in found["requests"]}
            for params in failures:
                if url := urls.get(params["requestId"]):
                    params["url"] = url

    def _shown(self, line: Json, *, in_brief: bool) -> Json:
        self._output.set_frame_aside(line)
        event = _pick(line, "seq", "method", "params", "path")
        if in_brief:
            event["params"] = _IN_BRIEF[line["method"]](line["params"])
        if size_of(event) > _EVENT_BYTES:
            return _pick(line, "seq", "method") | {"truncated": True, "path": self._output.save_json(line)}
        return event
