"""`job.leave`: ends a page, and readies its tab for the next."""

from ..wire import Json
from .inpage import main_world
from .tab import Tab
from .window import slide_away

_STARTED_BY_PAGES = ("page", "shared_worker", "service_worker")


async def leave(tab: Tab) -> Json:
    """Go to a blank page, which ends the page's timers, frames, requests and dedicated workers.

    Popups, shared workers and service workers outlive that. Only closing the session is sure to end them.
    """
    if tab.group.popups:
        return {"alone": False}
    loading = tab.loading
    blank = (await tab.channel.call("Page.navigate", url="about:blank")).get("loaderId")
    await loading.changed.until(lambda: loading.document.loader_id == blank and loading.has_reached("load"))
    await slide_away(tab)
    main_world.forget_name(tab.channel)
    tab.channel.post("Page.resetNavigationHistory")
    found = await tab.channel.connection.root.call(
        "Target.getTargets", filter=[{"type": kind} for kind in _STARTED_BY_PAGES]
    )
    neighbours = [
        target for target in found["targetInfos"] if target["browserContextId"] == tab.group.context_id
    ]
    return {"alone": len(neighbours) == 1}
