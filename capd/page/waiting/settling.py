"""Waits until a page has settled: samples it again and again, and asks `settling_rule.py` each time."""

import math
from contextlib import suppress
from dataclasses import dataclass

import trio

from ...browser.refusals import DocumentGone
from ...wire import Json
from ...wire.notes import Note
from ...wire.remedies import MORE_TIME, Remedy
from ..inpage import main_world
from ..inpage.settle import (
    Sample,
    announce_input,
    boxes_of_regions,
    idle_point,
    is_plain_document,
    take_sample,
)
from ..javascript import ScriptError
from ..tabs.loading import Document
from ..tabs.tab import Tab
from .foreign_frames import sign_in_frames
from .open_work import OpenWork
from .settling_rule import Rule

_FIRST_PAUSE_SECONDS = 0.01
_LONGEST_PAUSE_SECONDS = 0.08
_RECENT_SECONDS = 0.5
_LIVE_SECONDS = 5
_NO_FONT = Note("UNSETTLED", "a font had not come in time, so a fallback may be shown")


def prepare(tab: Tab) -> None:
    """Have the tab's pages note their timers from now on. A tab that never settles is left alone."""
    if not tab.loading.notes_timers:
        tab.loading.begin_noting_timers()
        main_world.note_timers(tab.channel)


async def watch(tab: Tab) -> None:
    """Call this before an input, so that `settle` can tell what it set off from the page's routine."""
    prepare(tab)
    tab.loading.document.accept_routine()
    with suppress(DocumentGone):
        await announce_input(tab.channel)


@dataclass
class _Verdict:
    objection: str | None = "it had not finished loading"
    is_routine: bool = False  # too slight for a note, should time run out
    failure: str | None = None  # why the page could not be sampled
    lacks_font: bool = False  # one that was asked for after `load`, which tells of the others


async def settle(tab: Tab, seconds: float) -> list[Note]:
    """Wait until the page has settled, following it to other documents. Returns a note if time runs out."""
    prepare(tab)
    loading, verdict = tab.loading, _Verdict()

    async def attempt() -> None:
        verdict.objection, verdict.is_routine = "it had not finished loading", False
        await loading.until_time(loading.document.loaded_at)
        await _sample_until_settled(tab, loading.document, verdict)

    with trio.move_on_after(seconds), tab.dialog_left_open.interrupting() as dialog:
        try:
            await loading.of_one_document(attempt)
        except ScriptError as error:
            verdict.failure = error.message.partition("\n")[0]
    if loading.leaving:
        verdict = _Verdict("it was on its way to another page")
    notes = []
    if dialog.cancelled_caught:
        notes = [
            Note(
                "UNSETTLED",
                "the page is held up by an open dialog",
                (Remedy("dialogs", "answer it, or set {}"),),
            )
        ]
    elif verdict.failure:
        notes = [Note("UNSETTLED", f"the page may not have settled: {verdict.failure}")]
    elif verdict.objection and not verdict.is_routine:
        problem = f"the page had not settled after {round(seconds, 1):g} s: {verdict.objection}"
        notes = [Note("UNSETTLED", problem, (MORE_TIME, Remedy("waitUntil", "wait for less with {}")))]
    elif verdict.lacks_font:
        notes = [_NO_FONT]
    loading.document.waited(notes)
    return notes


async def moving_boxes(tab: Tab) -> list[Json]:
    """Where in the viewport the page still changed by itself when the waits for it ended."""
    document, now = tab.loading.document, trio.current_time()
    if not document.moving:
        return []
    hears_from_server = document.traffic.report(now - _LIVE_SECONDS, now).messaged
    return await boxes_of_regions(tab.channel, sorted(document.moving), hears_from_server)


async def _sample_until_settled(tab: Tab, document: Document, verdict: _Verdict) -> None:
    since, is_new_page = trio.current_time(), document.begin_sampling()
    rule, pause, is_first = Rule(since, is_new_page=is_new_page), _FIRST_PAUSE_SECONDS, True
    talked = document.traffic.report(since - _RECENT_SECONDS, since).messaged
    moved_before, sign_in_frame = document.moving, None
    open_work, work = OpenWork(tab, is_new_page=is_new_page), None
    verdict.objection = "its scripts were too busy to answer"
    while True:
        sample = await _sample(tab, document, is_first)
        if is_new_page and sample.awaits_visitor and document.greet_once():
            await _greet(tab)
            sample.changed = True
        if sign_in_frame:
            sign_in_frame = await sign_in_frames(tab)
            sample.sign = sample.sign or sign_in_frame
        now = trio.current_time()
        network = document.traffic.report(since, now)
        if is_first and talked:
            network = network._replace(messaged=True)
        if sample.empty and document.traffic.report(math.inf, now).routine:  # it awaits an answer right now
            network = network._replace(overdue=True)
        open_work.take(network)
        if document.has_unseen_timers and document.loader_id:
            sample.timers = None
        objection = rule.objection(sample, network, now)
        document.moving = moved_before | rule.moving
        # Workers and frames are dear to ask, so they have the last word only.
        if (work or not objection) and (work := await open_work.objection(sample)):
            rule.note_progress()
            objection, rule.sees_only_routine = work, False
        if not objection and sample.has_foreign_frame and (sign_in_frame := await sign_in_frames(tab)):
            objection = f"it still showed {sign_in_frame}"
        verdict.objection, verdict.is_routine = objection, rule.sees_only_routine
        if not objection:
            verdict.lacks_font = "load" in document.reached and open_work.lacks_font()
            document.accept_routine()
            return
        await trio.sleep(pause)
        since, pause, is_first = now, min(2 * pause, _LONGEST_PAUSE_SECONDS), False


async def _greet(tab: Tab) -> None:
    """Move the mouse, as any visitor has. Some pages pass over the first move."""
    x, y = tab.mouse if any(tab.mouse) else await idle_point(tab.channel)
    for nudge in (1, 0):
        await tab.channel.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y - nudge)


async def _sample(tab: Tab, document: Document, is_first: bool) -> Sample:
    if is_first and not document.traffic.has_fetched and await is_plain_document(tab.channel):
        return Sample()
    return await take_sample(tab.channel, is_first)
