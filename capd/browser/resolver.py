"""Chrome's rules for resolving hosts, for the guard, which does that in Chrome's place."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from ..wire.urls import read_host

HOST_RULES = "--host-resolver-rules="

Endpoint = tuple[str, int]


def host_rules(flags: Iterable[str]) -> str:
    """Return the rules among Chrome's flags. It heeds the last."""
    return ["", *(flag.removeprefix(HOST_RULES) for flag in flags if flag.startswith(HOST_RULES))][-1]


def mapped(rules: str, endpoint: Endpoint) -> Endpoint:
    """Apply `MAP` and `EXCLUDE` rules. Raises ValueError for a host that they map to `~NOTFOUND`."""
    host, port = endpoint
    parsed = [rule.lower().split() for rule in rules.split(",")]
    if any(len(rule) == 2 and rule[0] == "exclude" and fnmatchcase(host, rule[1]) for rule in parsed):
        return endpoint
    for _, pattern, replacement in (rule for rule in parsed if len(rule) == 3 and rule[0] == "map"):
        if fnmatchcase(host, pattern) or fnmatchcase(f"{host}:{port}", pattern):
            new_host, new_port = read_host(replacement)
            return new_host, new_port or port
    return endpoint
