"""Spares Chrome the drawing of frames that nobody sees.

The headless shell draws each of a page's frames into its window, in software. A screenshot is drawn apart
from that, whole. So with the window slid away but for one row of pixels, a page gets every frame as before,
and next to nothing is drawn. All that a page can tell is its `screenY`.

One row must stay. If none does, Chrome slows the page to a frame or two a second.
"""

from weakref import WeakKeyDictionary, WeakSet

from ..browser.connection import Connection
from .inpage.picture import gets_frames
from .tab import Tab

_PROBE_FRAMES, _PROBE_MS = 12, 1500

_tried: WeakSet[Tab] = WeakSet()
_works: WeakKeyDictionary[Connection, bool] = WeakKeyDictionary()


async def slide_away(tab: Tab) -> None:
    """Slide a blank tab's window away, if a probe shows that its browser still gives such a tab frames."""
    connection = tab.channel.connection
    if tab in _tried or _works.get(connection) is False:
        return
    _tried.add(tab)
    if not tab.group.targets.in_headless_shell:
        return  # full Chromium gains nothing, and its window may be a real one
    window = await connection.root.call("Browser.getWindowForTarget", targetId=tab.target_id)

    async def move_to(top: int) -> None:
        await connection.root.call(
            "Browser.setWindowBounds", windowId=window["windowId"], bounds={"top": top}
        )

    await move_to(window["bounds"]["height"] - 1)
    if connection not in _works:
        _works[connection] = await gets_frames(tab.channel, _PROBE_FRAMES, _PROBE_MS)
    if not _works[connection]:
        await move_to(window["bounds"]["top"])
