"""What pages may do without asking. Chrome keeps that for a whole context, and not for a tab."""

from ...browser.connection import Channel
from .tab import Tab
from .targets import naming_context


def permissions_of(tab: Tab) -> set[str]:
    names: set[str] = {*(tab.options.permissions or ())}
    if tab.options.geolocation:
        names.add("geolocation")
    if tab.group.targets.in_headless_shell:  # any other Chrome allows it by itself
        names.add("clipboard-write")
    return names


class Permissions:
    def __init__(self, root: Channel) -> None:
        self._root = root
        self._granted: dict[str | None, set[str]] = {}

    def grant_only(self, context_id: str | None, names: set[str]) -> None:
        for name in names ^ self._granted.get(context_id, set()):
            self._root.post(
                "Browser.setPermission",
                permission={"name": name},
                setting="granted" if name in names else "prompt",
                **naming_context(context_id),
            )
        self._granted[context_id] = names

    def forget(self, context_id: str) -> None:
        self._granted.pop(context_id, None)
