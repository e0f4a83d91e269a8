"""`job.leave`: ends a page, so that the next one in its tab is not touched by it."""

from ..wire import Json
from ..wire.operations.page import Navigate
from .navigation import navigate
from .tab import Tab

_STARTED_BY_PAGES = ("page", "shared_worker", "service_worker")


async def leave(tab: Tab) -> Json:
    """Go to a blank page, which ends the page's timers, frames, requests and dedicated workers.

    Popups, shared workers and service workers outlive that. Only closing the session is sure to end them.
    """
    if tab.group.popups:
        return {"alone": False}
    await navigate(tab, Navigate(url="about:blank"))
    tab.channel.post("Runtime.evaluate", expression="name = ''")
    tab.channel.post("Page.resetNavigationHistory")
    found = await tab.channel.connection.root.call(
        "Target.getTargets", filter=[{"type": kind} for kind in _STARTED_BY_PAGES]
    )
    neighbours = [
        target for target in found["targetInfos"] if target["browserContextId"] == tab.group.context_id
    ]
    return {"alone": len(neighbours) == 1}
