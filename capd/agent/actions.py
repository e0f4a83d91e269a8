"""What each tool does in the agent's session."""

import base64
from pathlib import Path

from ..traces.explanation import explain_file
from ..traces.findings import findings_within
from ..wire import Json
from ..wire.errors import CapdError
from . import arguments
from .arguments import Arguments
from .events import EventReader
from .output import ANSWER_BYTES, Output, attach, size_of, start_of
from .session import Session, literal

# An agent that has named the wrong element should hear so soon.
_ELEMENT_MS = 10_000
_FINISH_MS = 120_000
_TRACE_ANSWER_BYTES = 1_900


class Actions:
    def __init__(self, session: Session, output: Output) -> None:
        self._session, self._output = session, output
        self._events = EventReader(session, output)

    def perform(self, asked: Arguments, images: list[Json]) -> Json:
        """Pictures for the model to see are added to `images`."""
        one = self._session.one
        match asked:
            case arguments.Navigate():
                return one("navigate", url=asked.url, waitUntil=asked.wait_until, allowPartial=True)
            case arguments.Snapshot():
                return self._snapshot(asked)
            case arguments.Click():
                return self._act(literal("click", selector=asked.selector, timeoutMs=_ELEMENT_MS))
            case arguments.Type():
                timeout = _ELEMENT_MS + 20 * len(asked.text)
                keys = literal(
                    "type", selector=asked.selector, text=asked.text, clear=asked.clear, timeoutMs=timeout
                )
                return self._act(keys, *([literal("press", key="Enter")] if asked.submit else []))
            case arguments.Press():
                return self._act(literal("press", key=asked.key))
            case arguments.Scroll():
                return one("scroll", to=asked.to, selector=asked.selector, timeoutMs=_ELEMENT_MS)
            case arguments.Wait():
                return one("wait", selector=asked.selector, state=asked.state)
            case arguments.Eval():
                return one("eval", expression=asked.expression)
            case arguments.Screenshot():
                timeout_ms = _ELEMENT_MS if asked.selector else None
                shot = one(
                    "screenshot", selector=asked.selector, fullPage=asked.full_page, timeoutMs=timeout_ms
                )
                return shot | attach(Path(shot["path"]).read_bytes(), images) if asked.attach else shot
            case arguments.Events():
                return self._events.read(asked)
            case arguments.Video():
                cursor = True if asked.action == "start" else None
                return one(f"video.{asked.action}", cursor=cursor, timeoutMs=_FINISH_MS)
            case arguments.Trace():
                trace = one(f"trace.{asked.action}", timeoutMs=_FINISH_MS)
                return _explained(trace) if asked.action == "stop" else trace
        assert isinstance(asked, arguments.Cdp)
        return self._batch(asked.operations, images)

    def _act(self, *operations: Json) -> Json:
        """Input may have led to another page, and the agent should know."""
        status = self._session.run([*operations, {"kind": "status"}])["results"][-1]["result"]
        page: Json = next((s for s in status["sessions"] if s["name"] == self._session.name), {})
        return {"url": page.get("url"), "title": page.get("title")}

    def _snapshot(self, asked: arguments.Snapshot) -> Json:
        page = self._session.one(
            "snapshot", selector=asked.selector, timeoutMs=asked.selector and _ELEMENT_MS
        )
        if size_of(page) < ANSWER_BYTES - 100:
            return page
        start = start_of(page["text"], ANSWER_BYTES - 2_000)
        path = self._output.save(page["text"].encode(), ".txt")
        return page | {"text": start.rpartition("\n")[0] or start, "truncated": True, "path": path}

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


def _explained(trace: Json) -> Json:
    """Add a finished trace's findings to its result. The trace stands even if it cannot be read."""
    try:
        explanation = explain_file(Path(trace["path"]))
    except CapdError as error:
        return trace | {"findings": [error.message]}
    return trace | {"findings": findings_within(explanation, _TRACE_ANSWER_BYTES - size_of(trace))}
