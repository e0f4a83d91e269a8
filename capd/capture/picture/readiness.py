"""Waiting, within a bound, until a page is worth a picture."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from ...common.waiting import time_left
from ...page.inpage import picture
from ...page.javascript import context_was_lost
from ...page.navigation import require_loaded
from ...page.tab import Tab
from ...wire.errors import CapdError

T = TypeVar("T")

_PATIENCE_SECONDS = 5
_PAINTED = ("Font", "Image", "Stylesheet")


def patience() -> float:
    return min(_PATIENCE_SECONDS, time_left() / 3)


async def of_one_document(tab: Tab, capture: Callable[[], Awaitable[T]]) -> T:
    """Run a capture, and run it again if the page navigates meanwhile: Chrome would never answer it."""
    loading = tab.loading
    while True:
        await loading.changed.until(lambda: not loading.leaving)
        with loading.departed.interrupting() as attempt:
            require_loaded(loading.document)
            with trio.move_on_at(loading.document.committed_at + patience()):
                await loading.until_time(loading.document.loaded_at)
            try:
                captured = await capture()
            except CapdError as error:
                if attempt.cancel_called or context_was_lost(error):
                    continue
                raise
            if not attempt.cancel_called:
                return captured


async def fonts_and_images(tab: Tab) -> bool:
    """Returns whether the images in the viewport all came."""
    complete = False
    bound = patience()
    with trio.move_on_after(bound + 0.1):
        complete = await picture.images_arrive(tab.channel, bound * 1000)
        await tab.loading.until_time(lambda: tab.loading.document.traffic.busy_until(_PAINTED))
    return complete
