"""What each tool does in the agent's session."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from ..traces.explanation import explain_file
from ..traces.findings import findings_within
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.notes import merged, notes_of
from ..wire.operations.actions import Action
from ..wire.operations.page import BEHIND_A_DIALOG
from . import arguments
from .arguments import Arguments
from .events import EventReader
from .output import ANSWER_BYTES, Output, attach, size_of, start_of
from .session import Session, literal
from .traffic import change_route, list_requests, show_request

# An agent that has named the wrong element should hear so soon.
_ELEMENT_MS = 10_000
_SETTLE_MS = 5_000
_LOAD_MS = 15_000
_FINISH_MS = 120_000
_TRACE_ANSWER_BYTES = 1_900
_BEHIND_A_DIALOG_BYTES = 1_500
_CAUSED = ("opened", "downloads", "dialogs")
_OF_A_BATCH = ("results", "failedOperation", "skipped", "cursor", "id")


class Actions:
    def __init__(self, session: Session, output: Output) -> None:
        self._session, self._output = session, output
        self.events = EventReader(session, output)

    def answer(self, parse: Callable[[], Arguments]) -> Json:
        """Parse a call and perform it. Whatever happens, the answer is one that a model can take."""
        images: list[Json] = []
        try:
            answer = {"status": "success", **self._perform(parse(), images)}
        except CapdError as error:
            facts = {key: value for key, value in error.details.items() if key not in _OF_A_BATCH}
            answer = facts | _caused(error.details.get("results", []))
            answer = {"status": "error", "code": error.code, "error": _without_its_place(error), **answer}
        except OSError as error:
            answer = {"status": "error", "code": "CAPTURE_FAILED", "error": str(error)}
        try:
            return self._output.bounded(answer) | ({"images": images} if images else {})
        except OSError as error:
            message = f"the tool ran, but its long answer could not be saved: {error}"
            return {"status": "error", "code": "CAPTURE_FAILED", "error": message}

    def _perform(self, asked: Arguments, images: list[Json]) -> Json:
        """Pictures for the model to see are added to `images`."""
        one = self._session.one
        if inputs := self._inputs(asked):
            return self._act(inputs)
        match asked:
            case arguments.Navigate(action=str(action)):
                return one(action, waitUntil=asked.wait_until, waitMs=_LOAD_MS)
            case arguments.Navigate():
                return one("navigate", url=asked.url, waitUntil=asked.wait_until, allowPartial=True)
            case arguments.Snapshot():
                return self._snapshot(asked)
            case arguments.Wait(selector=None):
                return one("wait", settled=True)
            case arguments.Wait():
                return one("wait", selector=asked.selector, state=asked.state)
            case arguments.Tabs():
                change = [] if asked.action == "list" else [literal(f"tab.{asked.action}", tab=asked.tab)]
                return dict(self._session.run([*change, literal("tabs")])["results"][-1]["result"])
            case arguments.Emulate():
                size = None if asked.width is None else {"width": asked.width, "height": asked.height}
                one(
                    "open",
                    viewport=size,
                    device=asked.device,
                    colorScheme=asked.color_scheme,
                    locale=asked.locale,
                )
                return {}
            case arguments.Eval():
                return one("eval", expression=asked.expression)
            case arguments.Screenshot():
                return self._screenshot(asked, images)
            case arguments.Requests(id=str(request_id)):
                return show_request(self._session, self._output, request_id)
            case arguments.Requests():
                return list_requests(self._session, failed=asked.failed)
            case arguments.Route():
                return change_route(self._session, asked)
            case arguments.Events():
                return self.events.read(asked)
            case arguments.Video():
                cursor = True if asked.action == "start" else None
                return one(f"video.{asked.action}", cursor=cursor, timeoutMs=_FINISH_MS)
            case arguments.Trace():
                trace = one(f"trace.{asked.action}", timeoutMs=_FINISH_MS)
                return _explained(trace) if asked.action == "stop" else trace
            case arguments.Rewind():
                return one("rewind.save", seconds=asked.seconds, timeoutMs=_FINISH_MS)
        assert isinstance(asked, arguments.Cdp)
        return self._batch(asked.operations, images)

    def _inputs(self, asked: Arguments) -> list[Json]:
        """The actions that a tool stands for, or none if it gives the page no input."""
        if not (asked.operation and issubclass(asked.operation, Action)):
            return []
        fields = asked.operation_fields()
        answer = {"dialog": fields.get("dialog"), "prompt_text": fields.get("prompt_text")}
        match asked:
            case arguments.Fill():
                values = asked.fields or {str(asked.selector): str(asked.text)}
                *earlier, last = (_setting(selector, value, answer) for selector, value in values.items())
                if asked.submit and last["kind"] == "check":
                    return [*earlier, last, _input("press", key="Enter", **answer)]
                return [*earlier, last | ({"submit": True} if asked.submit else {})]
            case arguments.Type():
                keys = _input("type", selector=asked.selector, **fields)
                return [keys | {"timeoutMs": _ELEMENT_MS + 50 * len(asked.text)}]
        return [_input(asked.operation.kind(), **fields)]

    def _act(self, inputs: list[Json]) -> Json:
        """Tell of the page after the last of them, and of what they all caused."""
        outcomes = self._session.run(inputs)["results"]
        page = {key: value for key, value in outcomes[-1]["result"].items() if value != []}
        return page | _caused(outcomes)

    def _snapshot(self, asked: arguments.Snapshot) -> Json:
        timeout_ms = asked.selector and _ELEMENT_MS
        page = self._session.one("snapshot", **asked.operation_fields(), timeoutMs=timeout_ms)
        room = ANSWER_BYTES - 500 - size_of(page | {"text": ""})
        dialog, heading, _ = page["text"].partition(f"\n{BEHIND_A_DIALOG}\n")
        if heading and asked.find is None:
            room = min(room, size_of(dialog) + _BEHIND_A_DIALOG_BYTES)
        if size_of(page["text"]) <= room:
            return page
        start = start_of(page["text"], max(room, 1_000))
        path = self._output.save(page["text"].encode(), ".txt")
        text = start.rpartition("\n")[0] or start
        return page | {"text": text, "truncated": True, "path": path, "note": "`find` searches the rest too"}

    def _screenshot(self, asked: arguments.Screenshot, images: list[Json]) -> Json:
        timeout_ms = _ELEMENT_MS if asked.selector else None
        shot = self._session.one("screenshot", **asked.operation_fields(), timeoutMs=timeout_ms)
        return shot | attach(Path(shot["path"]).read_bytes(), images) if asked.attach else shot

    def _batch(self, operations: list[Json], images: list[Json]) -> Json:
        try:
            reply = self._session.run(operations)
        except CapdError as error:
            reply = {"status": "error", "code": error.code, "error": error.message, **error.details}
        for operation, outcome in zip(operations, reply.get("results", ()), strict=False):
            result = outcome["result"]
            if outcome["kind"] == "command" and operation["method"] == "Page.captureScreenshot":
                image = base64.b64decode(result.pop("data"))
                result.update(attach(image, images))
                if image and not result["attached"]:
                    result["path"] = self._output.save_image(image)
            elif outcome["kind"] in ("wait", "replay"):
                for event in result.get("events", [result]):
                    self._output.set_frame_aside(event)
        return reply


def _input(kind: str, **fields: Any) -> Json:
    return literal(kind, timeoutMs=_ELEMENT_MS, waitMs=_SETTLE_MS, **fields)


def _setting(selector: str, value: str | bool, answer: Json) -> Json:
    if isinstance(value, bool):
        return _input("check", selector=selector, checked=value, **answer)
    return _input("fill", selector=selector, text=value, **answer)


def _caused(outcomes: list[Json]) -> Json:
    caused = {key: [item for each in outcomes for item in each["result"].get(key, ())] for key in _CAUSED}
    notes = [notes_of(each["result"]) for each in outcomes]
    # What an earlier input found the page to be doing is no longer news.
    earlier = [note for each in notes[:-1] for note in each if note.code != "UNSETTLED"]
    caused["notes"] = msgspec.to_builtins(merged(earlier, *notes[-1:]))
    return {key: items for key, items in caused.items() if items}


def _without_its_place(error: CapdError) -> str:
    """A model has made a call, and knows of no batch."""
    failed = error.details.get("failedOperation")
    return error.message.removeprefix("operation {operation} ({kind}): ".format(**failed) if failed else "")


def _explained(trace: Json) -> Json:
    """Add a finished trace's findings to its result. The trace stands even if it cannot be read."""
    try:
        explanation = explain_file(Path(trace["path"]))
    except CapdError as error:
        return trace | {"findings": [error.message]}
    return trace | {"findings": findings_within(explanation, _TRACE_ANSWER_BYTES - size_of(trace))}
