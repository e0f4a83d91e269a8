"""Keeps a touch screen through a capture beyond the viewport.

Chrome's flags give every page a mouse. Such a capture makes Chrome apply those again, as it begins and as it
ends, over the emulated touch screen. Commands that follow at once reach the page before its next frame.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from ..tab import Tab


@contextmanager
def touch_kept(tab: Tab) -> Iterator[None]:
    """Enter this right after sending the capture's command, and leave it when that has been answered."""
    _emulate_again(tab)
    try:
        yield
    finally:
        _emulate_again(tab)


def _emulate_again(tab: Tab) -> None:
    if (viewport := tab.viewport) and viewport.mobile:
        for enabled in (False, True):
            tab.channel.post("Emulation.setTouchEmulationEnabled", enabled=enabled, maxTouchPoints=5)
