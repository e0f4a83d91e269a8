"""Adds to a failed navigation its true cause, and the option that would cure it."""

from ...browser.guard import Guard
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from ...wire.remedies import Remedy

_REMEDIES = {
    "net::ERR_CERT_": Remedy("insecure", "{} accepts a bad certificate"),
    "net::ERR_INVALID_AUTH_CREDENTIALS": Remedy("httpAuth", "the server or the proxy wants a login: see {}"),
    "net::ERR_PROXY_": Remedy("proxy", "check {}"),
    "net::ERR_SOCKS_": Remedy("proxy", "check {}"),
    "net::ERR_TUNNEL_CONNECTION_FAILED": Remedy("proxy", "the proxy refused; check {} and the login in it"),
}
_LET_THROUGH = Remedy("allowHosts", "{} can let it through")
# What Chrome makes of a guard that hangs up.
_HUNG_UP = ("net::ERR_EMPTY_RESPONSE", "net::ERR_TUNNEL_CONNECTION_FAILED", "net::ERR_CONNECTION_")


def with_remedy(error: CapdError, url: str, guard: Guard | None) -> CapdError:
    """`url` is the one that failed, which after a redirect is not the one that was asked for."""
    net_error = error.details.get("netError", "")
    if guard and net_error.startswith(_HUNG_UP) and (failure := guard.failure_of(url)):
        details = error.details | {"netError": failure.partition(" ")[0]}
        remedies = [_LET_THROUGH] if failure.startswith("net::ERR_BLOCKED_BY_CLIENT") else []
        return CapdError(error.code, f"could not load {excerpt(url)}: {failure}", *remedies, **details)
    remedies = [remedy for start, remedy in _REMEDIES.items() if net_error.startswith(start)]
    return CapdError(error.code, error.cause, *error.remedies, *remedies, **error.details)


def not_archived(error: CapdError, url: str, cause: str) -> CapdError:
    if error.code != "NAVIGATION_FAILED":
        return error
    remedy = Remedy("live", "{} can let it through")
    return CapdError(error.code, f"could not load {excerpt(url)}: {cause}", remedy, **error.details)
