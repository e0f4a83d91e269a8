"""Looks for signs of waiting in the frames of other origins, which the page's own sample cannot see into."""

from contextlib import ExitStack

import trio

from ...common.waiting import plain_nursery
from ...wire.errors import CapdError
from ..inpage.settle import is_on_screen, sign_in_document
from ..javascript import Frame, ScriptError
from ..tabs.frames import frames_of, owners_of
from ..tabs.tab import Tab

_ANSWER_SECONDS = 2  # a frame that is stuck does not hold the page


async def sign_in_frames(tab: Tab) -> str | None:
    signs: list[str] = []

    async def search(frame: Frame) -> None:
        try:
            if (sign := await sign_in_document(frame)) and await _shows(frames, frame):
                signs.append(f"{sign} in a frame")
                searches.cancel_scope.cancel()
        except ScriptError:
            raise
        except CapdError:
            pass  # the frame has just gone

    with trio.move_on_after(_ANSWER_SECONDS):
        frames = await frames_of(tab)
        async with plain_nursery() as searches:
            for frame in frames.values():
                if frame.parent_id in frames:
                    searches.start_soon(search, frame)
    return signs[0] if signs else None


async def _shows(frames: dict[str, Frame], frame: Frame) -> bool:
    with ExitStack() as handles:
        owners = [handles.enter_context(owner) for owner in await owners_of(frames, frame.id)]
        return all([await is_on_screen(owner) for owner in owners])
