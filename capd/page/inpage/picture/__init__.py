"""Arranging a page for a picture, and inspecting it. `edits` is what `begin_edits` returns."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from ....browser.connection import Channel
from ....wire import Json
from ...javascript import Frame, Handle
from ..loader import entry

Panel = Literal["scroller", "frame", "locked"]
Obstacle = Literal["down", "sideways", "wheel", "sidebar"]


class Matches(Struct):
    boxes: list[dict[str, float]]
    texts: list[str]
    matched: list[bool]  # for each selector


class ExpectedInk(Struct, rename="camel"):
    box: dict[str, float]
    ink: int | None = None  # the brightness of a text that is drawn, or nothing for a block that is hidden
    in_scroller: bool = False


@entry("picture/at_once.js")
async def title_if_ready(page: Channel, /) -> Json | None: ...


@entry("picture/ready.js")
async def images_arrive(page: Channel, ms: float, /) -> bool: ...


@entry("picture/edits.js")
async def begin_edits(frame: Frame, /) -> Handle: ...


@entry("picture/frames.js")
async def introduce_owner(owner: Handle, frame_id: str, /) -> None: ...


@entry("picture/frames.js")
async def frame_window(edits: Handle, frame_id: str, /) -> Json | None: ...


@entry("picture/frames.js")
async def panel_frame_id(edits: Handle, /) -> str | None: ...


@entry("picture/shield.js")
async def prepare_shield(edits: Handle, /) -> None: ...


@entry("picture/shield.js")
async def raise_shield(edits: Handle, /) -> None: ...


@entry("picture/shield.js")
async def was_shaken(edits: Handle, /) -> bool: ...


@entry("picture/animations.js")
async def hold_animations(edits: Handle, /) -> None: ...


@entry("picture/animations.js")
async def let_appear(in_frame: Handle, ms: float, /) -> None: ...


@entry("picture/backdrops.js")
async def stretch_backdrops(edits: Handle, /) -> bool: ...


@entry("picture/bars.js")
async def lower_bars(edits: Handle, /) -> None: ...


@entry("picture/scrollers.js")
async def note_scrollers(edits: Handle, /) -> Handle: ...


@entry("picture/covered.js")
async def cover_kinds(edits: Handle, /) -> list[Literal["banner", "dialog", "backdrop", "closed"]]: ...


@entry("picture/covered.js")
async def uncover_now(edits: Handle, /) -> None: ...


@entry("picture/uncover.js")
async def hidden_banners(page: Channel, /) -> list[dict[str, str]]: ...


@entry("picture/glyphs.js")
async def missing_glyphs(edits: Handle, viewport_only: bool, /) -> list[int]: ...


@entry("picture/mask.js")
async def hide_matches(edits: Handle, selectors: Sequence[str], /) -> Matches: ...


@entry("picture/mask.js")
async def find_mask_fault(edits: Handle, selectors: Sequence[str], roots_in_markup: int, /) -> str | None: ...


@entry("picture/mask.js")
async def count_frames(edits: Handle, /) -> Handle: ...


@entry("picture/inventory.js")
async def take_inventory(edits: Handle, region: Mapping[str, float], /) -> Handle: ...


@entry("picture/witness.js")
async def begin_witness(edits: Handle, /) -> Handle: ...


@entry("picture/reach.js")
async def out_of_reach(edits: Handle, /) -> list[tuple[Obstacle, dict[str, float]]]: ...


@entry("picture/reach.js")
async def empty_frames(edits: Handle, /) -> list[dict[str, float]]: ...


@entry("picture/popups.js")
async def keep_menus_open(edits: Handle, /) -> None: ...


@entry("picture/canvases.js")
async def webgl_canvases(edits: Handle, /) -> Handle: ...


@entry("picture/paper.js")
async def watch_printing(edits: Handle, /) -> Handle: ...


@entry("picture/subject.js")
async def subject_of(element: Handle, /) -> Handle: ...


@entry("picture/tour.js")
async def plan_tour(edits: Handle, in_panel: bool, /) -> Handle: ...


@entry("picture/wheel.js")
async def follow_wheel(edits: Handle, ms: float, /) -> float | None: ...


@entry("picture/holes.js")
async def expected_ink(edits: Handle, with_texts: bool, /) -> list[ExpectedInk]: ...


@entry("picture/holes.js")
async def expected_ink_in_frame(edits: Handle, /) -> list[ExpectedInk]: ...


@entry("picture/course.js")
async def ignores_scrolling(edits: Handle, go_to_top: bool, /) -> bool: ...


@entry("picture/extent.js")
async def locked_size(edits: Handle, /) -> tuple[int | None, int | None]: ...


@entry("picture/sidebars.js")
async def extend_sidebars(edits: Handle, may_grow: bool, /) -> None: ...


@entry("picture/furniture.js")
async def watch_furniture(edits: Handle, /) -> bool: ...


@entry("picture/furniture.js")
async def restore_furniture(edits: Handle, /) -> None: ...


@entry("picture/flat.js")
async def is_flat(page: Channel, /) -> bool: ...


@entry("picture/panel.js")
async def find_panel(edits: Handle, banners_hidden: bool, /) -> Panel | None: ...


@entry("picture/panel.js")
async def note_panel(edits: Handle, /) -> None: ...


@entry("picture/panel.js")
async def has_lost_panel(edits: Handle, /) -> bool: ...


@entry("picture/unroll.js")
async def plan_unrolling(edits: Handle, /) -> Handle: ...


@entry("picture/unroll.js")
async def fits_viewport(edits: Handle, /) -> bool: ...


@entry("picture/unroll.js")
async def has_virtual_list(edits: Handle, /) -> bool: ...


@entry("picture/pointer.js")
async def draw_pointer(page: Channel, x: float, y: float, /) -> bool: ...


@entry("picture/pointer.js")
async def remove_pointer(page: Channel, /) -> None: ...


@entry("picture/pointer.js")
async def show_pointer(page: Channel, shown: bool, /) -> None: ...


@entry("picture/video.js")
async def gets_frames(page: Channel, frames: int, ms: float, /) -> bool: ...


@entry("picture/video.js")
async def repaint(page: Channel, /) -> None: ...


@entry("picture/video.js")
async def start_audio_service(page: Channel, /) -> None: ...
