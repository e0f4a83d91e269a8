"""The DevTools protocol's schema, as the browser in use describes it."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec
import trio

from ..common.files import rewrite
from ..settings.values import Settings
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.suggestions import did_you_mean
from .local import LocalProvider
from .providers import Link
from .remote import fetch

_MEMBERS = {"commands": "command", "events": "event", "types": "type"}
_POLL_SECONDS = 0.02


async def load_schema(link: Link, version: str, settings: Settings, cache: Path) -> Json:
    file = cache / (re.sub(r"[^\w.]", "-", version) + ".json")
    with suppress(OSError, ValueError):
        return msgspec.json.decode(file.read_bytes(), type=Json)
    try:
        content = await (fetch(url) if (url := link.protocol_url()) else _from_a_twin(link, settings, cache))
        schema = msgspec.json.decode(content, type=Json)
    except (OSError, ValueError) as error:
        raise CapdError("NOT_FOUND", f"the browser did not give its protocol's schema: {error}") from None
    with suppress(OSError):
        for older in cache.glob("*.json"):
            older.unlink()
        rewrite(file, content)
    return schema


async def _from_a_twin(link: Link, settings: Settings, profiles: Path) -> bytes:
    """Only a debugging port serves the schema, so an empty Chrome has one open for a moment."""
    twin = Settings(executable_path=link.executable_path, debug_port=True, flags=settings.flags)
    async with LocalProvider(lambda: twin, profiles).browser() as twin_link:
        while not (url := twin_link.protocol_url()):  # noqa: ASYNC110
            await trio.sleep(_POLL_SECONDS)
        try:
            return await fetch(url)
        except OSError as error:
            failure = error  # raised outside, or it would come wrapped in a group
    raise failure


def look_up(schema: Json, name: str) -> Json:
    """`*` is everything, `Page` a domain, and `Page.navigate` a command, an event or a type."""
    if name == "*":
        return schema
    domains: dict[str, Json] = {domain["domain"]: domain for domain in schema["domains"]}
    if name in domains:
        return domains[name]
    members = {
        f"{domain_name}.{member.get('name') or member['id']}": {"domain": domain_name, "kind": kind, **member}
        for domain_name, domain in domains.items()
        for group, kind in _MEMBERS.items()
        for member in domain.get(group, ())
    }
    if name not in members:
        nearest = did_you_mean(name, members if "." in name else domains)
        raise CapdError("NOT_FOUND", f"this browser's protocol has no `{name}`{nearest}")
    return members[name]
