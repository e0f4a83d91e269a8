"""Runs a batch: its operations in order, until the first error."""

import logging

import msgspec
import trio
from msgspec import Raw

from ..common.scratch import restore_scratch
from ..secrets.redaction import Redactor
from ..wire import Json, limits, replies
from ..wire.errors import CapdError
from ..wire.notes import no_request_matched, notes_of
from ..wire.operations import Operation
from ..wire.operations.actions import Action
from ..wire.operations.jobs import StopWaterfall
from ..wire.operations.stills import Pdf, Screenshot
from ..wire.references import Results
from ..wire.remedies import MORE_TIME, Wording
from ..wire.replies import Outcome, Spooled
from ..wire.requests import Request
from ..wire.steps import Step
from ..wire.wording import WORDINGS
from .callers import Caller
from .core import Core
from .discretion import discreet_error, discreet_notes
from .events.operation_log import announcing
from .events.waits import Waits
from .handlers import HANDLERS, Context

_REPLY_IS_FULL = (
    f"the results so far are past a reply's limit of {limits.REPLY_BYTES // limits.MIB} MiB, "
    "so this operation did not run; send it and the rest in another batch"
)

_log = logging.getLogger(__name__)


async def run_batch(
    core: Core, caller: Caller, request: Request, steps: list[Step], request_bytes: int
) -> bytes:
    """Run the steps, and return the reply's line."""
    restore_scratch()
    core.sessions.introduce(caller, request)
    waits = Waits(core.events, request.session, steps)
    context = Context(core, request.session, caller, core.pins.batch_starts(caller, request.client), waits)
    results, wording = Results(request_bytes), WORDINGS[request.front_end]
    outcomes: list[Outcome] = []
    reply_bytes = 0
    try:
        with waits.armed():
            for index, step in enumerate(steps):
                if index:  # some operations never wait, and must not hog the daemon
                    await trio.lowlevel.checkpoint()
                if reply_bytes > limits.REPLY_BYTES:
                    raise CapdError("TOO_LARGE", _REPLY_IS_FULL)
                waits.begin(index)
                operation = step.operation(results)
                with (
                    announcing(core.events, request.session, operation),
                    core.rewinds.stepping(request.session, operation),
                ):
                    result = await _perform(context, operation, wording)
                if step.label is not None:
                    results.add(step.label, result)
                outcomes.append(_outcome(context, step, result, request.inline_bytes))
                reply_bytes += len(outcomes[-1].result or b"")
    except CapdError as error:
        if error.code == "TIMEOUT":
            core.chrome.check_pulse()
        done = len(outcomes)
        failed = {"operation": done, "kind": steps[done].kind}
        where = {"results": outcomes, "failedOperation": failed, "skipped": list(range(done + 1, len(steps)))}
        message = error.worded(wording)
        if "BAD_RE" in error.code:
            message = f"operation {done} ({steps[done].kind}): {message}"
        failure = CapdError(error.code, message, **error.details, **where)
        return replies.failure(request.id, failure, core.spool.cursor(), **_instance(caller, request))
    except trio.Cancelled:
        core.events.announce(
            "batchCancelled",
            request.session,
            id=request.id or None,
            client=request.client,
            completed=len(outcomes),
            total=len(steps),
            kind=steps[len(outcomes)].kind,
        )
        raise
    return replies.success(request.id, outcomes, core.spool.cursor(), **_instance(caller, request))


def _instance(caller: Caller, request: Request) -> Json:
    """Return what a client with several connections must repeat on its next one."""
    return {"instance": caller.opened.get(request.session)} if request.owner else {}


async def _perform(context: Context, operation: Operation, wording: Wording) -> Raw:
    try:
        with trio.move_on_after(operation.seconds):
            result = await HANDLERS[type(operation)](context, operation)
            if isinstance(result, dict):
                result = _finished(context, operation, result, wording)
            return result if isinstance(result, Raw) else Raw(msgspec.json.encode(result or {}))
    except CapdError as error:
        error.cause = discreet_error(context.core.sessions.secrets.of_all([context.session]), error)
        raise
    except Exception as error:
        _log.exception("`%s` failed", operation.kind())
        raise CapdError("INTERNAL", f"a fault in capd, which the daemon's log shows: {error!r}") from None
    what = getattr(operation, "method", None) or f"`{operation.kind()}`"
    raise CapdError("TIMEOUT", f"{what} did not finish within {operation.timeout_ms:g} ms", MORE_TIME)


def _finished(context: Context, operation: Operation, result: Json, wording: Wording) -> Json:
    """Remember the files that a result names, add the archive's and the routes' notes, and word them all."""
    if tab := context.core.sessions.last_tab(context.session):
        tab.group.targets.files.note_made(result)
        if (replay := tab.group.targets.replay) and "notes" in result:
            only_new = isinstance(operation, Action)  # an action tells only what is news
            misses = replay.misses.notes(Redactor(tab.group.secrets).text, only_new=only_new)
            result = result | {"notes": [*result["notes"], *misses]}
        if isinstance(operation, Screenshot | Pdf | StopWaterfall):  # a list's pages share their routes
            names = (route.name for route in tab.options.route_list())
            idle = (("the route", name) for name in names if name not in tab.group.targets.used_routes)
            result = result | {"notes": [*result.get("notes", ()), *no_request_matched(idle)]}
    if result.get("notes"):
        notes = discreet_notes(tab.group, notes_of(result)) if tab else notes_of(result)
        result = result | {"notes": [note.worded(wording) for note in notes]}
    return result


def _outcome(context: Context, step: Step, result: Raw, inline_bytes: int | None) -> Outcome:
    if inline_bytes is None or len(result) <= inline_bytes or step.kind == "replay":
        return Outcome(step.kind, step.label, result)
    path = context.core.spool.store(context.pin_owner, bytes(result))
    return Outcome(step.kind, step.label, spooled=Spooled(str(path), len(result)))
