"""What a job protects from strangers' pages by default: this machine's network, and the user's logins."""

import logging
from collections.abc import Collection
from urllib.request import getproxies

from msgspec.structs import replace

from ..client.page_options import PageOptions
from ..settings.places import find_places
from ..settings.values import NO_LOGINS_FLAG, resolve
from ..wire.addresses import is_spelled_private
from ..wire.errors import CapdError

_PROXY_FLAGS = ("--proxy-server", "--proxy-pac-url", "--proxy-auto-detect")
_TYPING = ("type", "fill")
# A guarded session has no WebRTC. Should a page get hold of it all the same, it must use the guard.
_NO_DIRECT_WEBRTC = (
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)

_log = logging.getLogger(__name__)


class DefaultGuard:
    """Decides which of a job's URLs are loaded under `publicOnly`."""

    def __init__(self) -> None:
        self._obstacle = _obstacle()
        self._has_warned = False

    def guards(self, url: str, page: PageOptions) -> bool:
        if page.public_only:
            return True
        if page.proxy or not url.startswith("http") or is_spelled_private(url):
            return False
        if self._obstacle and not self._has_warned:
            self._has_warned = True
            _log.warning("pages are not kept from private hosts, because %s", self._obstacle)
        return not self._obstacle

    def options_for(self, url: str, page: PageOptions) -> PageOptions:
        return replace(page, public_only=True) if self.guards(url, page) else replace(page, allow_hosts=None)


def _obstacle() -> str | None:
    """Say why the guard cannot be the default here. It would go round a proxy that Chrome is set to use."""
    settings = resolve(find_places(), {}).values
    if settings.endpoint and settings.provider != "local":
        return "the browser is not one that capd starts"
    if any(flag.startswith(_PROXY_FLAGS) for flag in settings.flags):
        return "the setting `flags` names a proxy"
    if getproxies().keys() & {"http", "https", "all"} and "--no-proxy-server" not in settings.flags:
        return "the environment names a proxy"
    return None


def require_header_hosts(page: PageOptions, origins: Collection[str]) -> None:
    """Refuse to guess which of a list's origins the headers are for."""
    if page.headers and not page.header_hosts and len(origins) > 1:
        first, second, *_ = sorted(origins)
        raise CapdError(
            "BAD_REQUEST",
            f"the list has several origins, such as {first} and {second}: "
            "say which hosts get --header with --header-host GLOB, or give '*' for all",
        )


def protecting_flags(*pages: PageOptions, guarded: bool, urls_have_logins: bool) -> list[str]:
    """Return the flags for a job's Chrome. A step that types may log in."""
    types = any(step.get("kind") in _TYPING for page in pages for step in page.steps)
    has_logins = urls_have_logins or types or any(p.auth or p.http_auth or p.headers for p in pages)
    return [*(_NO_DIRECT_WEBRTC if guarded else ()), *(() if has_logins else [NO_LOGINS_FLAG])]
