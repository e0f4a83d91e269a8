"""Finding an element, and what the actions need to know of it and do to it."""

from typing import Literal

from ....browser.connection import Channel
from ....wire import Json
from ...javascript import Frame, Handle
from ..loader import entry

Point = tuple[float, float]
# Where to press an element. A size is that of the cell to which it is dragged.
Grip = Literal["middle", "words"] | tuple[float, float]


@entry("act/find.js")
async def find(frame: Frame, selector: str, state: str, /) -> Handle | None: ...


@entry("act/find.js")
async def focused(frame: Frame, /) -> Handle | None: ...


@entry("act/vocabulary.js")
async def vocabulary(frame: Frame, /) -> list[str]: ...


@entry("act/aim.js")
async def aim(element: Handle, must_be_enabled: bool, grip: Grip, /) -> Point | str: ...


@entry("act/aim.js")
async def aim_through(owner: Handle, inner: Point, even_if_covered: bool, /) -> Point | str: ...


@entry("act/aim.js")
async def middle_of(element: Handle, /) -> Point | str: ...


@entry("act/aim.js")
async def is_aimed_at_frame(element: Handle, /) -> bool: ...


@entry("act/aim.js")
async def stays_under(element: Handle, point: Point, /) -> bool: ...


@entry("act/gate.js")
async def gate(frame: Frame, /) -> Handle: ...


@entry("act/press.js")
async def guard_press(element: Handle, count: int, is_drag: bool, /) -> Handle: ...


@entry("act/forms.js")
async def watch_forms(element: Handle, /) -> Handle: ...


@entry("act/drag.js")
async def watch_drag(element: Handle, is_dragged: bool, /) -> Handle: ...


@entry("act/drag.js")
async def way_to_row_middle(place: Handle, /) -> float: ...


@entry("act/drag.js")
async def place_meant_by(words: Handle, /) -> Handle: ...


@entry("act/drag.js")
async def size_of_cell(place: Handle, /) -> tuple[float, float] | None: ...


@entry("act/drag.js")
async def keep_off_edges(place: Handle, source_selector: str, /) -> None: ...


@entry("act/drag.js")
async def pin_point(page: Channel, point: Point, /) -> Handle: ...


@entry("act/field.js")
async def field_of(element: Handle, look_inside: bool, /) -> Handle: ...


@entry("act/files.js")
async def watch_files(file_input: Handle, /) -> Handle: ...


@entry("act/scroll.js")
async def scroller_of(element: Handle, /) -> Handle | None: ...


@entry("dom/panels.js")
async def is_frame(element: Handle, /) -> bool: ...


@entry("act/scroll.js")
async def plan_scroll(element: Handle, to: float | str | None, /) -> Handle: ...


@entry("act/login.js")
async def session_items(page: Channel, /) -> tuple[str, list[Json]]: ...


@entry("act/login.js")
async def asks_for_password(page: Channel, /) -> bool: ...
