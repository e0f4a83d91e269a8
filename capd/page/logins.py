"""Cookies, local storage and IndexedDB, in Playwright's storage-state format."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

import msgspec
import trio
from msgspec import UNSET, Struct, UnsetType, field

from ..browser.connection import Channel
from ..wire import Json, limits
from ..wire.errors import CapdError
from ..wire.operations.opening import Open
from ..wire.operations.page import Navigate
from .inpage import read
from .javascript import Refusal
from .navigation import navigate
from .tab import Tab
from .tabs import Tabs
from .targets import naming_context


class _Cookie(Struct, rename="camel", kw_only=True):
    name: str
    value: str
    domain: str | UnsetType = UNSET
    url: str | UnsetType = UNSET
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"
    partition_key: str | Json | UnsetType = UNSET  # a site in Playwright's files, and an object in CDP
    cross_site: bool | UnsetType = field(default=UNSET, name="_crHasCrossSiteAncestor")

    def for_chrome(self) -> "_Cookie":
        key = self.partition_key
        if isinstance(key, str):
            key = {"topLevelSite": key, "hasCrossSiteAncestor": self.cross_site is not False}
        return msgspec.structs.replace(self, partition_key=key, cross_site=UNSET)

    def for_file(self) -> "_Cookie":
        if not isinstance(key := self.partition_key, dict):
            return self
        return msgspec.structs.replace(
            self, partition_key=key["topLevelSite"], cross_site=key["hasCrossSiteAncestor"]
        )


class _Item(Struct):
    name: str
    value: str


class _Origin(Struct, rename="camel"):
    origin: str
    local_storage: list[_Item] = []
    indexed_db: list[Json] | UnsetType = field(default=UNSET, name="indexedDB")


class StorageState(Struct):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


_ARRAY_TYPES = {
    "i8": "Int8Array",
    "ui8": "Uint8Array",
    "ui8c": "Uint8ClampedArray",
    "i16": "Int16Array",
    "ui16": "Uint16Array",
    "i32": "Int32Array",
    "ui32": "Uint32Array",
    "f32": "Float32Array",
    "f64": "Float64Array",
    "bi64": "BigInt64Array",
    "bui64": "BigUint64Array",
}


async def read_state(path: Path) -> StorageState:
    """Read a file of logins, in a thread, since a client's path may be on a disk that does not answer."""

    def read() -> StorageState:
        if path.exists() and not path.is_file():
            raise ValueError("it is not a regular file")
        if path.stat().st_size > limits.LOGINS_BYTES:
            raise ValueError(f"it is larger than {limits.LOGINS_BYTES // limits.MIB} MiB")
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=StorageState)

    try:
        return await trio.to_thread.run_sync(read, abandon_on_cancel=True)
    except (OSError, ValueError) as error:
        raise CapdError("BAD_REQUEST", f"`auth`: {path} is no readable storage state: {error}") from None


async def check(tabs: Tabs, state: StorageState) -> None:
    """Try the cookies in a jar of their own, so that a bad one leaves none of the others behind."""
    context_id = await tabs.new_context()
    try:
        await _set_cookies(tabs, context_id, state.cookies)
    finally:
        tabs.drop_context(context_id)


async def restore(tabs: Tabs, tab: Tab, state: StorageState) -> None:
    await _set_cookies(tabs, tab.group.context_id, state.cookies)
    if origins := [origin for origin in state.origins if origin.local_storage or origin.indexed_db]:
        async with _visitor(tabs, tab) as visit:
            for origin in origins:
                try:
                    await read.write_storage(await visit(origin.origin), origin, _ARRAY_TYPES)
                except Refusal as refusal:
                    problem = f"`auth`: the storage of {origin.origin}: {refusal.message}"
                    raise CapdError("BAD_REQUEST", problem) from None
                tab.loading.origins.add(origin.origin)


async def collect(tabs: Tabs, tab: Tab) -> tuple[StorageState, int]:
    """Return the logins, and how many IndexedDB records the format cannot hold.

    Storage is that of the origins which the session's tabs have shown or were given.
    """
    jar = await tabs.connection.root.call("Storage.getCookies", **naming_context(tab.group.context_id))
    cookies = [cookie.for_file() for cookie in msgspec.convert(jar["cookies"], list[_Cookie])]
    state, unsaved = StorageState(cookies), 0
    async with _visitor(tabs, tab) as visit:
        for origin in sorted({origin for each in tab.group.tabs for origin in each.loading.origins}):
            found = await read.read_storage(await visit(origin), _ARRAY_TYPES)
            unsaved += found["unsaved"]
            if found["localStorage"] or found["indexedDB"]:
                items = msgspec.convert(found["localStorage"], list[_Item])
                state.origins.append(_Origin(origin, items, found["indexedDB"] or UNSET))
    return state, unsaved


async def _set_cookies(tabs: Tabs, context_id: str | None, cookies: list[_Cookie]) -> None:
    """Set them one by one, since Chrome does not say which cookie of a list it refuses."""
    root, context = tabs.connection.root, naming_context(context_id)
    calls = [root.send("Storage.setCookies", cookies=[each.for_chrome()], **context) for each in cookies]
    for cookie, call in zip(cookies, calls, strict=True):
        try:
            await call.raw()
        except CapdError as error:
            if error.code != "CDP_ERROR":
                raise
            which = f"{cookie.name[:100]!r} of {cookie.domain or cookie.url or 'no domain'}"
            raise CapdError("BAD_REQUEST", f"`auth`: Chrome refuses the cookie {which}: {error}") from None


@asynccontextmanager
async def _visitor(tabs: Tabs, beside: Tab) -> AsyncIterator[Callable[[str], Awaitable[Channel]]]:
    """Only a page of an origin can reach its storage. This tab gets an empty one, and no server is asked."""
    tab = await tabs.new_tab(None, beside.group.context_id)

    async def visit(origin: str) -> Channel:
        await navigate(tab, Navigate(url=origin))
        return tab.channel

    try:
        with tab.alive():
            await tab.group.targets.apply(Open(domains=[]))
            await tab.channel.call("Network.setBypassServiceWorker", bypass=True)
            await tab.network.serve_empty_pages()
            yield visit
    finally:
        tab.close()
