"""`screenshot`: prepare the page, take its pixels with the masks on, and describe the file."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec
import trio

from ...common.waiting import time_left
from ...page.inpage.dom import next_frames
from ...page.inpage.picture import has_lost_panel, was_shaken
from ...page.reading.content import paused, read_content
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.notes import Note, merged
from ...wire.operations.stills import Screenshot
from ...wire.remedies import MORE_TIME
from ..artifacts import Artifacts
from .area import Area, Box
from .elements import Element, Inventory
from .files import PictureLimits, blank_note, describe, only_colour
from .holes import expected_ink, holes_among, probes_for
from .layers import Edges
from .masks import MaskedTexts, MaskFailure, masked
from .moving import moving_in_picture
from .notes import uncovered
from .patched_elements import patched
from .pixels import Picture, composing, viewport_picture, without_pointer
from .preparation import Scene, hold_animations, prepared, report
from .reach import located, unseen
from .readiness import of_one_document, patience, title_if_ready
from .tiles import tiles_of

_ELEMENTS_VERSION = 1
_TAKES = 3
_MOVED = Note("UNSETTLED", "the page kept moving, so element boxes may be misplaced; wait until it is still")
_OVERFULL = Note(
    "CUT", "a section stands still while the scrolling shows its parts in turn, and only one is pictured"
)
_REBUILT = Note("CUT", "the page replaced the panel in which it scrolls while that was pictured")
_HURRIED = Note("UNSETTLED", "the page changed during the picture, with no time for another", (MORE_TIME,))
_TORN = "a block changes with the scrolling, and its parts are pictured in different states"


@dataclass
class Shot:
    """A picture's `result`, and what else was read at the moment of its pixels."""

    result: Json = field(default_factory=dict)
    elements: list[Element] = field(default_factory=list)
    content: Json = field(default_factory=dict)
    is_one_colour: bool = False
    notes: list[Note] = field(
        default_factory=list
    )  # of the taking; `result` has those of the preparation too

    def note(self, note: Note | None) -> None:
        if note:
            self.notes = merged(self.notes, [note])


async def screenshot(tab: Tab, operation: Screenshot, artifacts: Artifacts, **forms: bool) -> Shot:
    """With any `forms` of `read_content`, the page is also read."""
    suffix = {"jpeg": ".jpg"}.get(operation.image_format, f".{operation.image_format}")
    with ExitStack() as files:
        picture = files.enter_context(artifacts.creating(operation.path, "screenshot", suffix))
        if operation.elements is True:
            path = str(picture.path.with_suffix(".elements.json"))
            listing = files.enter_context(artifacts.creating(path, "", "", secret=picture.is_private))
        elif operation.elements:
            listing = files.enter_context(artifacts.creating(operation.elements, "", ""))
        shot = await _take_until_masks_hold(tab, operation, picture.draft, forms)
        facts = await describe(picture.draft) | await uncovered(tab, has_masks=bool(operation.mask))
        if not (operation.selector or operation.clip) and (colour := await only_colour(picture.draft, facts)):
            shot.is_one_colour = True
            shot.result["notes"] += filter(None, [blank_note(colour)])
        if operation.elements:
            size = {"width": facts["width"], "height": facts["height"]}
            content = msgspec.json.encode({"version": _ELEMENTS_VERSION, **size, "elements": shot.elements})
            listing.draft.write_bytes(content)
            facts |= {"elements": str(listing.path), "elementsSha256": hashlib.sha256(content).hexdigest()}
    shot.result = {"id": picture.id, "path": str(picture.path), **facts, **shot.result}
    return shot


async def _take_until_masks_hold(tab: Tab, operation: Screenshot, file: Path, forms: dict[str, bool]) -> Shot:
    give_up = None
    while True:
        try:
            return await of_one_document(tab, partial(_take, tab, operation, file, forms))
        except MaskFailure:
            give_up = give_up or trio.current_time() + patience()
            if trio.current_time() > give_up:
                raise
        await trio.sleep(0.1)


async def _take(tab: Tab, operation: Screenshot, file: Path, forms: dict[str, bool]) -> Shot:
    if operation.is_of_viewport and (view := tab.viewport) and view.scale:
        size = round(view.width * view.scale), round(view.height * view.scale)
        PictureLimits(operation.image_format).check_size(*size)
    if operation.is_of_viewport and not (operation.mask or operation.elements):
        async with tab.camera, without_pointer(tab):
            if facts := await title_if_ready(tab):
                with _background(tab, transparent=operation.transparent):
                    content = await _take_viewport(tab, operation, file, forms)
                return Shot({"url": tab.loading.document.url, "notes": []}, content=facts | content)
    async with prepared(tab, operation) as page:
        with _background(tab, transparent=operation.transparent):
            scene = await page.for_picture()
            if scene.area:
                shot = await _take_when_steady(scene, operation, scene.area, file, forms)
            else:
                shot = Shot(content=await _take_viewport(tab, operation, file, forms))
        if scene.has_panel and await has_lost_panel(scene.documents.top.edits):
            shot.note(_REBUILT)
        shot.note(await moving_in_picture(tab, scene.area))
        shot.result = report(tab, merged(list(scene.notes), shot.notes))
        return shot


async def _take_viewport(tab: Tab, operation: Screenshot, file: Path, forms: dict[str, bool]) -> Json:
    async with paused(tab) if forms else nullcontext():
        file.write_bytes(await viewport_picture(tab, operation))
        return await read_content(tab, **forms) if forms else {}


async def _take_when_steady(
    scene: Scene, operation: Screenshot, area: Area, file: Path, forms: dict[str, bool]
) -> Shot:
    """Take the picture between two measurements, and again if they differ. Then check it by the screen."""
    tab, witness, takes_left = scene.documents.tab, scene.witness, _TAKES
    is_checked, has_waited_for_paint = operation.full_page and witness.has_toured, False
    while True:
        is_retake, has_time = takes_left < _TAKES, partial(_has_time_to_repeat, trio.current_time())
        takes_left -= 1
        in_layers = bool(operation.mask) or witness.has_seen
        # Texts alone are no reason to decode a picture, unless a take has gone wrong.
        with_texts = in_layers or is_retake or len(tiles_of(area)) > 1
        expected = await expected_ink(scene.documents, area, with_texts=with_texts) if is_checked else []
        async with composing(tab, operation, area, file, in_layers=in_layers or bool(expected)) as picture:
            shot = await _take_tiles(scene, picture, forms, has_time, is_last_take=takes_left <= 0)
            if testimony := shot and await witness.testimony(area):
                await picture.add(testimony.evidence)
            if expected:
                await picture.add(probes_for(expected, area))
        if shot and picture.stitcher:
            holes = holes_among(expected, picture.stitcher.mending.are_empty, area)
            shot.note(holes.note)
            if holes.may_be_late and has_time() and not has_waited_for_paint:
                shot, has_waited_for_paint = None, True
        if shot:
            if testimony and picture.stitcher:
                shot.note(located(_OVERFULL, testimony.overfull, area))
                mending, seen_rows = picture.stitcher.mending, area.size[1]
                if mending.patches and witness.unseen_from is not None:  # the rest may need them too
                    shot.note(unseen(area, witness.unseen_from))
                    seen_rows = area.pixels(witness.unseen_from - area.box.y)
                shot.note(_torn_note([block for block in mending.torn if block[3] <= seen_rows]))
                bounds = Box(0, 0, *area.size)
                shot.elements = patched(shot.elements, testimony.elements, mending.patches, bounds)
            return shot
        await next_frames(tab.channel)
        await hold_animations(scene.documents, operation)
        if operation.is_of_viewport or operation.selector:
            area, _ = await scene.framing.measure()


def _has_time_to_repeat(began: float) -> bool:
    return time_left() > 3 * (trio.current_time() - began)


def _torn_note(blocks: list[Edges]) -> Note | None:
    boxes = tuple((left, top, right - left, bottom - top) for left, top, right, bottom in blocks)
    return Note("CUT", _TORN, boxes=boxes) if boxes else None


async def _take_tiles(
    scene: Scene,
    picture: Picture,
    forms: dict[str, bool],
    has_time: Callable[[], bool],
    *,
    is_last_take: bool,
) -> Shot | None:
    """Returns nothing if the page moved, and another take would be better."""
    tab, operation, area, shot = picture.tab, picture.operation, picture.area, Shot()
    documents, witness = scene.documents, scene.witness
    async with masked(documents, operation.mask) as masks:
        texts = MaskedTexts.of_all(each.texts for each in (masks, *witness.masks))
        inventory = await Inventory.measure(masks.documents, area) if operation.elements else None
        async with paused(tab) if forms else nullcontext():
            await picture.take_tiles()
            if forms:
                shot.content = await read_content(tab, **forms)
                shot.content["title"] = texts.withhold(shot.content["title"])
        has_moved = inventory is not None and await inventory.has_moved()
        wants_another = not is_last_take and (has_moved or await was_shaken(documents.top.edits))
        is_final = not (wants_another and has_time())
        if inventory and is_final:
            shot.elements = await inventory.elements(texts)
        witness.withhold(texts)
    await picture.paint_over(masks.boxes)
    if not is_final:
        return None
    shot.note(masks.note if all(each.note for each in witness.masks) else None)
    shot.note(_MOVED if has_moved else _HURRIED if wants_another else None)
    return shot


@contextmanager
def _background(tab: Tab, *, transparent: bool) -> Iterator[None]:
    if transparent:
        tab.channel.post(
            "Emulation.setDefaultBackgroundColorOverride", color={"r": 0, "g": 0, "b": 0, "a": 0}
        )
    try:
        yield
    finally:
        if transparent:
            tab.channel.post("Emulation.setDefaultBackgroundColorOverride")
