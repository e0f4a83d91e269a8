"""Adds to a failed navigation its true cause, and the option that would cure it."""

from ...browser.guard import Guard
from ...wire.errors import CapdError

_REMEDIES = {
    "net::ERR_CERT_": "`insecure` accepts a bad certificate",
    "net::ERR_INVALID_AUTH_CREDENTIALS": "the server or the proxy wants a login: see `httpAuth` and `proxy`",
    "net::ERR_PROXY_": "check `proxy`",
    "net::ERR_SOCKS_": "check `proxy`",
    "net::ERR_TUNNEL_CONNECTION_FAILED": "the proxy refused; check `proxy` and the login in it",
}
# What Chrome makes of a guard that hangs up.
_HUNG_UP = ("net::ERR_EMPTY_RESPONSE", "net::ERR_TUNNEL_CONNECTION_FAILED", "net::ERR_CONNECTION_")


def with_remedy(error: CapdError, url: str, guard: Guard | None) -> CapdError:
    """`url` is the one that failed, which after a redirect is not the one that was asked for."""
    net_error = error.details.get("netError", "")
    if guard and net_error.startswith(_HUNG_UP) and (failure := guard.failure_of(url)):
        details = error.details | {"netError": failure.partition(" ")[0]}
        return CapdError(error.code, f"could not load {url[:500]}: {failure}", **details)
    remedy = next((f"; {text}" for start, text in _REMEDIES.items() if net_error.startswith(start)), "")
    return CapdError(error.code, error.message + remedy, **error.details)
