"""`browser_events`: a page of what is new, cut to fit an answer."""

from collections.abc import Callable

from ..wire import Json
from ..wire.errors import CapdError
from .arguments import Events
from .output import ANSWER_BYTES, Output, size_of
from .session import Session

_EVENT_BYTES = 6_000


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
    "Network.loadingFailed": lambda p: _pick(p, "requestId", "errorText", "blockedReason"),
    "Page.frameNavigated": lambda p: _pick(p["frame"], "url", "parentId"),
    "Page.navigatedWithinDocument": lambda p: _pick(p, "url"),
    "Page.loadEventFired": lambda p: {},
    "Page.javascriptDialogOpening": lambda p: _pick(p, "type", "message"),
    "Page.windowOpen": lambda p: _pick(p, "url"),
    "Page.downloadWillBegin": lambda p: _pick(p, "url", "suggestedFilename"),
    "Inspector.targetCrashed": lambda p: {},
    "capd.recordingEnded": lambda p: p,
}


class EventReader:
    def __init__(self, session: Session, output: Output) -> None:
        self._session, self._output = session, output
        self._cursor: str | None = None

    def read(self, asked: Events) -> Json:
        try:
            page = self._replay(asked, self._unread() if asked.cursor is None else asked.cursor)
        except CapdError as error:
            if error.code != "BAD_CURSOR" or asked.cursor is not None:
                raise
            page = self._replay(asked, 0) | {"lost": True}  # the spool has been started afresh
        cursor, more, gaps = page["next"], page["more"], page["gaps"]
        events: list[Json] = []
        room = ANSWER_BYTES - 2_000
        for line in page["events"]:
            event = self._shown(line, in_brief=asked.events is None)
            if (room := room - size_of(event) - 1) < 0:
                last = events[-1]["seq"]
                cursor, more = f"{cursor.partition(':')[0]}:{last}", True
                gaps = [gap for gap in gaps if gap["to"] < last]
                page["lost"] = bool(gaps) or (not page["gaps"] and page["lost"])
                break
            events.append(event)
        self._cursor = cursor
        return {"events": events, "gaps": gaps, "lost": page["lost"], "cursor": cursor, "more": more}

    def _unread(self) -> str | int:
        if self._session.first_cursor is None:
            self._session.one("status")
        return self._cursor or self._session.first_cursor or 0

    def _replay(self, asked: Events, cursor: str | int) -> Json:
        globs = list(_IN_BRIEF) if asked.events is None else asked.events
        return self._session.one(
            "replay", replayFrom=cursor, events=globs, session=self._session.name, limit=asked.limit
        )

    def _shown(self, line: Json, *, in_brief: bool) -> Json:
        self._output.set_frame_aside(line)
        event = _pick(line, "seq", "method", "params", "path")
        if in_brief:
            event["params"] = _IN_BRIEF[line["method"]](line["params"])
        if size_of(event) > _EVENT_BYTES:
            return _pick(line, "seq", "method") | {"truncated": True, "path": self._output.save_json(line)}
        return event
