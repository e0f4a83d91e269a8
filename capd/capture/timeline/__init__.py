"""One list of steps, navigations, requests and console messages, for the dashboard and a saved rewind.

This makes the rows, and `rows.js` draws them. No I/O.
"""

import json
from datetime import datetime
from typing import Literal

from msgspec import Struct

from ...common.console import CONSOLE_EVENTS, console_message
from ...wire import Json
from ...wire.errors import is_error_status, request_failed

Kind = Literal["step", "navigation", "request", "console", "browser", "event"]

_TEXT_CHARACTERS = 1_000
_DETAIL_CHARACTERS = 20_000
_BODY_CHARACTERS = 200_000
_BROWSER_NEWS = {
    "Inspector.targetCrashed": "The tab crashed",
    "Page.javascriptDialogOpening": "A dialog opened: {message}",
    "capd.chromeStarted": "Chrome started",
    "capd.sessionOpened": "The session got a tab",
    "capd.sessionClosed": "The session was closed",
}
# The events that may make a row of another kind than `event`.
TELLING_METHODS = {
    *CONSOLE_EVENTS,
    *_BROWSER_NEWS,
    *("Page.frameNavigated", "Page.navigatedWithinDocument"),
    *("capd.operation", "capd.chromeExited", "capd.recordingEnded"),
}


class Row(Struct, omit_defaults=True):
    kind: Kind  # `event` is for one that says too little to be listed unless it is asked for
    time: float
    text: str
    method: str
    outcome: str = ""  # such as a status, a level or an error's code
    failed: bool = False
    ms: float | None = None
    details: dict[str, str] = {}  # by heading
    session: str | None = None
    seq: int = 0

    def __post_init__(self) -> None:
        self.text = _shortened(self.text, _TEXT_CHARACTERS)

    @property
    def ended(self) -> float:
        return self.time + (self.ms or 0) / 1000

    def caption(self) -> str | None:
        """Return the row as a line of subtitles, if it is a step, a navigation or a failure."""
        line = self.text.partition("\n    at ")[0]
        if self.kind == "navigation":
            return f"Navigated to {line}"
        if self.kind == "step":
            return f"{'Failed' if self.failed else 'Step'}: {line}"
        if not self.failed:
            return None
        if self.kind == "request":
            return f"Request failed ({'HTTP ' * self.outcome.isdigit()}{self.outcome}): {line}"
        return f"Console error: {line}" if self.method == "Runtime.consoleAPICalled" else line


def event_row(method: str, params: Json, time: float) -> Row:
    """Describe an event. The requests among them are left to `request_row`."""
    try:
        row = _described(method, params, time)
    except KeyError:  # it was cut short, or a client's raw CDP has put an odd one in the spool
        row = None
    return row or Row("event", time, json.dumps(params, ensure_ascii=False), method)


def with_parameters(row: Row, params: Json) -> Row:
    """Let an event's row open to the event itself."""
    shown = _shortened(json.dumps(params, indent=2, ensure_ascii=False), _DETAIL_CHARACTERS)
    row.details = row.details | {row.method: shown}
    return row


def _described(method: str, params: Json, time: float) -> Row | None:
    if method == "capd.operation":
        return _step_row(params, time)
    if method in CONSOLE_EVENTS:
        return _console_row(method, params, time)
    if method == "Page.frameNavigated" and "parentId" not in (frame := params["frame"]):
        url = frame.get("unreachableUrl", frame["url"]) + frame.get("urlFragment", "")
        return Row("navigation", time, url, method)
    if method == "Page.navigatedWithinDocument":
        return Row("navigation", time, params["url"], method)
    if method == "capd.chromeExited":
        died = not params["expected"]
        return Row("browser", time, "Chrome died" if died else "Chrome was closed", method, failed=died)
    if method == "capd.recordingEnded":
        text = f"The {params['kind']} ended: {params.get('error') or params.get('path') or params['dir']}"
        return Row("browser", time, text, method, params.get("code", ""), "error" in params)
    if news := _BROWSER_NEWS.get(method):
        return Row("browser", time, news.format_map(params), method, failed="Crashed" in method)
    return None


def _step_row(params: Json, ended: float) -> Row:
    text = f"{params['kind']} {params.get('selector') or params.get('url', '')}".strip()
    row = Row("step", ended - params["ms"] / 1000, text, "capd.operation", ms=params["ms"])
    if "error" in params:
        row.text += f" — {params['error']}"
        row.outcome, row.failed, row.details = params["code"], True, {"Error": params["error"]}
    return row


def _console_row(method: str, params: Json, time: float) -> Row:
    message = console_message(method, params)
    if message.source == "network" and message.text.startswith("Failed to load resource"):
        return Row("event", time, f"{message.text} {message.url}", method)  # the request has its own row
    text = message.text
    if message.source == "exception" and not text.startswith("Uncaught"):
        text = f"{params['exceptionDetails']['text']} {text}"
    details = {"Message": _shortened(text, _DETAIL_CHARACTERS)} | (
        {"From": message.url} if message.url else {}
    )
    return Row(
        "console", time, text, method, message.level, message.level in ("error", "assert"), None, details
    )


def request_row(entry: Json) -> Row:
    """Describe a request, given as an entry of HAR."""
    request, response = entry["request"], entry["response"]
    status, error = response["status"], response.get("_error")
    details = {
        "URL": _shortened(request["url"], _DETAIL_CHARACTERS),
        "Error": error,
        "Response body": _body(response["content"]),
        "Posted": _shortened(request.get("postData", {}).get("text", ""), _DETAIL_CHARACTERS),
        "Response headers": _headers(response),
        "Request headers": _headers(request),
    }
    return Row(
        "request",
        datetime.fromisoformat(entry["startedDateTime"]).timestamp(),
        f"{request['method']} {request['url']}",
        "Network.requestWillBeSent",
        str(status) if is_error_status(status) else error or str(status or "pending"),
        has_failed(entry),
        entry["time"] if status or error else None,
        {heading: text for heading, text in details.items() if text},
    )


def has_failed(entry: Json) -> bool:
    """Judge an entry of HAR. An abort is the page's own choice."""
    status, error = entry["response"]["status"], entry["response"].get("_error")
    return request_failed(status, None if error == "net::ERR_ABORTED" else error)


def _body(content: Json) -> str:
    if content.get("encoding") == "base64":
        return f"({content['mimeType']}, which is no UTF-8 text: see requests.har)"
    if content.get("text"):
        return _shortened(content["text"], _BODY_CHARACTERS)
    return f"({content.get('comment', 'No body: the server sent none')})"


def _headers(message: Json) -> str:
    lines = "\n".join(f"{header['name']}: {header['value']}" for header in message["headers"])
    return _shortened(lines, _DETAIL_CHARACTERS)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"
