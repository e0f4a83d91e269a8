"""Operations on a session's tab and the popups that it opens."""

from typing import Annotated

from msgspec import Meta

from .base import Operation, doc

TabNumber = Annotated[int, doc("As `tabs` or an action's `opened` gave it.", ge=1)]


class ListTabs(Operation, tag="tabs", kw_only=True):
    """Return `tabs`: the session's tab and its popups, each with `tab`, `url`, `title` and `current`."""


class SelectTab(Operation, tag="tab.select", kw_only=True):
    """Make a tab current, so that the session's operations act on it. Returns it, as `tabs` would."""

    tab: TabNumber


class CloseTab(Operation, tag="tab.close", kw_only=True):
    """Close a popup. If it was current, its opener is current again. Returns the `tabs` that are left."""

    tab: Annotated[Annotated[int, Meta(ge=1)] | None, doc("By default, the current one.")] = None
