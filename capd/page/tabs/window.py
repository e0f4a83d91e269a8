"""Spares Chrome the drawing of frames that nobody sees.

The headless shell draws each of a page's frames into its window, in software. A screenshot is drawn apart
from that, whole. So with the window slid away but for one row of pixels, a page gets every frame as before,
and next to nothing is drawn. All that a page can tell is its `screenY`.

One row must stay. If none does, Chrome slows the page to a frame or two a second.
Frames on demand would save a little more, but Chrome crashes when two tabs ask at once,
and `Page.captureScreenshot` is then blank.
"""

from ..inpage.picture import gets_frames
from .tab import Tab

_PROBE_FRAMES, _PROBE_MS = 12, 1500


async def slide_away(tab: Tab) -> None:
    """Slide a blank tab's window away, if a probe shows that its browser still gives such a tab frames."""
    connection = tab.channel.connection
    if tab.window_is_placed or connection.runs_slid_windows is False:
        return
    tab.window_is_placed = True
    if not tab.group.targets.in_headless_shell:
        return  # full Chromium gains nothing, and its window may be a real one
    window = await connection.root.call("Browser.getWindowForTarget", targetId=tab.target_id)

    async def move_to(top: int) -> None:
        await connection.root.call(
            "Browser.setWindowBounds", windowId=window["windowId"], bounds={"top": top}
        )

    await move_to(window["bounds"]["height"] - 1)
    if connection.runs_slid_windows is None:
        connection.runs_slid_windows = await gets_frames(tab.channel, _PROBE_FRAMES, _PROBE_MS)
    if not connection.runs_slid_windows:
        await move_to(window["bounds"]["top"])
