"""The Chrome context of an isolated session: its cookies, its cache, and the proxy fixed with them."""

from typing import NamedTuple

import trio

from ...browser.guard import Guard
from ...browser.providers import Link
from ...page.network.archive.index import Archive
from ...page.network.replay import Replay
from ...page.network.stand_in import StandIn
from ...page.tabs.registry import Tabs
from ...wire.errors import CapdError
from ...wire.operations.opening import OPTIONS, Open
from ...wire.urls import read_proxy


class BrowserContext(NamedTuple):
    tabs: Tabs
    id: str
    guard: Guard | None
    replay: Replay | None = None

    def dispose(self) -> None:
        self.tabs.drop_context(self.id)
        if self.guard:
            self.guard.stop()


async def make_context(
    nursery: trio.Nursery, tabs: Tabs, link: Link, options: Open, archive: Archive | None
) -> BrowserContext:
    if not (options.public_only or archive):
        return BrowserContext(
            tabs, await tabs.new_context(read_proxy(options.proxy) if options.proxy else None), None
        )
    if link.pid() is None:
        what = "replays an archive" if archive else "keeps to public addresses"
        raise CapdError(
            "BAD_REQUEST", f"a session that {what} needs a browser that capd has started on this machine"
        )
    allowed = (options.allow_hosts or []) if options.public_only else ["*"]
    replay = Replay(archive, StandIn(allowed, host_rules=link.host_rules)) if archive else None
    guard = replay.stand_in if replay else Guard(allowed, host_rules=link.host_rules)
    try:
        return BrowserContext(tabs, await tabs.new_context(await nursery.start(guard.serve)), guard, replay)
    except BaseException:
        guard.stop()
        raise


def check_context_options(old: Open | None, new: Open, *, isolated: bool) -> None:
    """Refuse what Chrome can set only when it makes a context. `old` is None if there is none yet."""
    for each in OPTIONS:
        if not each.option.of_context:
            continue
        value = getattr(new, each.name) or None
        if value and not isolated:
            raise CapdError(
                "BAD_REQUEST",
                f"`{each.wire_name}` needs an isolated session: open a new one with it, not named `default`",
            )
        if old and value != (getattr(old, each.name) or None):
            raise CapdError(
                "BAD_REQUEST", f"`{each.wire_name}` cannot change on a live session; close it first"
            )
    if new.live and not new.archive:
        raise CapdError("BAD_REQUEST", "`live` names exceptions to `archive`, which is not set")
    if new.allow_hosts and not new.public_only:
        raise CapdError("BAD_REQUEST", "`allowHosts` names exceptions to `publicOnly`, which is not set")
