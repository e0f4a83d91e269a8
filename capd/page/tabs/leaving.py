"""`job.leave`: ends a page, and readies its tab for the next."""

from ..inpage import main_world
from .frames import frame_channels
from .tab import Tab
from .window import slide_away

_STARTED_BY_PAGES = ("page", "shared_worker", "service_worker")
_MAY_OUTLIVE_A_PAGE = ("Ping", "Fetch")  # beacons and `keepalive`, whose answers can set cookies


async def leave_and_forget(tab: Tab) -> bool:
    """Leave, and empty the context of all but its HTTP cache. Returns False if it must be closed instead."""
    # Or a handler of `pagehide` could store something, or send for a cookie, after the clearing.
    for channel in (tab.channel, *frame_channels(tab)):
        await channel.call("Emulation.setScriptExecutionDisabled", value=True)
    if any(exchange.kind in _MAY_OUTLIVE_A_PAGE for exchange in tab.network.open) or not await leave(tab):
        return False
    # To Chrome, an origin that is none stands for every origin, under every top-level site.
    await tab.channel.call("Storage.clearDataForOrigin", origin="*", storageTypes="all")
    return True


async def leave(tab: Tab) -> bool:
    """Go to a blank page, which ends the page's timers, frames, requests and dedicated workers.

    Popups, shared workers and service workers outlive that. Only closing the session is sure to end them.
    Returns whether there are none.
    """
    if tab.group.popups:
        return False
    loading = tab.loading
    blank = (await tab.channel.call("Page.navigate", url="about:blank")).get("loaderId")
    await loading.changed.until(lambda: loading.document.loader_id == blank and loading.has_reached("load"))
    tab.channel.post("Emulation.setScriptExecutionDisabled", value=False)
    await slide_away(tab)
    if not tab.forgets_names:
        await main_world.forget_names(tab.channel)
        tab.forgets_names = True
    resetting = tab.channel.send("Page.resetNavigationHistory")
    found = await tab.channel.connection.root.call(
        "Target.getTargets", filter=[{"type": kind} for kind in _STARTED_BY_PAGES]
    )
    await resetting.raw()
    neighbours = [
        target for target in found["targetInfos"] if target["browserContextId"] == tab.group.context_id
    ]
    return len(neighbours) == 1
