"""Cookies, storage and IndexedDB in Playwright's storage-state format, with `sessionStorage` added."""

import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Literal

import msgspec
import trio
from msgspec import UNSET, Struct, UnsetType, field

from ..browser.connection import Channel, Message
from ..secrets.known import Secrets
from ..wire import Json, limits
from ..wire.errors import CapdError
from ..wire.operations.opening import Open
from ..wire.operations.page import Navigate
from .inpage import act, read
from .inpage.loader import standalone
from .javascript import WORLD, Refusal
from .tabs.registry import Tabs
from .tabs.tab import Tab
from .tabs.targets import naming_context
from .waiting.navigation import navigate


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
    session_storage: list[_Item] | UnsetType = UNSET


class StorageState(Struct):
    cookies: list[_Cookie]
    origins: list[_Origin] = []

    def secrets(self) -> Secrets:
        found = Secrets()
        for cookie in self.cookies:
            found.learn_value(cookie.name, cookie.value)
        for origin in self.origins:
            for item in (*origin.local_storage, *(origin.session_storage or ())):
                found.learn_stored(item.name, item.value)
            found.learn_stored("", origin.indexed_db)
        return found

    def digest(self) -> str | None:
        """Tell one state from another, whatever their cookies' dates. None if it is empty."""
        cookies = sorted((cookie.name, cookie.value) for cookie in self.cookies)
        encoded = msgspec.json.encode([cookies, self.origins])
        return hashlib.sha256(encoded).hexdigest() if cookies or self.origins else None


_EMPTY_PAGE = {
    "responseCode": 200,
    "responseHeaders": [{"name": "Content-Type", "value": "text/html"}],
    "body": "",
}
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


async def restore(tabs: Tabs, tab: Tab, state: StorageState, *, in_place: bool = False) -> None:
    """Give a tab's context these logins. `in_place` spares a renderer, and costs the tab its page."""
    await _set_cookies(tabs, tab.group.context_id, state.cookies)
    if origins := [origin for origin in state.origins if origin.local_storage or origin.indexed_db]:
        async with _visiting(tab) if in_place else _visitor(tabs, tab) as visit:
            for origin in origins:
                try:
                    await read.write_storage(await visit(origin.origin), origin, _ARRAY_TYPES)
                except Refusal as refusal:
                    problem = f"`auth`: the storage of {origin.origin}: {refusal.message}"
                    raise CapdError("BAD_REQUEST", problem) from None
                tab.loading.origins.add(origin.origin)
    for origin in state.origins:
        if origin.session_storage:
            await _give_session_storage(tab, origin.origin, origin.session_storage)


async def _give_session_storage(tab: Tab, origin: str, items: list[_Item]) -> None:
    """It belongs to one tab, so it waits there for the origin's first page, and no later one."""
    source = standalone("act/login.js", "giveSessionItems", origin, items)
    script = await tab.channel.call(
        "Page.addScriptToEvaluateOnNewDocument", source=source, worldName=WORLD, runImmediately=True
    )
    waiting = ExitStack()

    def take(event: Message) -> None:
        if event.method == "Page.domContentEventFired" and tab.loading.document.url.startswith(f"{origin}/"):
            tab.channel.post("Page.removeScriptToEvaluateOnNewDocument", **script)
            waiting.close()

    waiting.enter_context(tab.listeners.listening(take))


async def collect(tabs: Tabs, tab: Tab) -> tuple[StorageState, int]:
    """Return the logins, and how many IndexedDB records the format cannot hold.

    Storage is that of the origins which the session's tabs have shown or were given.
    """
    jar = await tabs.connection.root.call("Storage.getCookies", **naming_context(tab.group.context_id))
    cookies = [cookie.for_file() for cookie in msgspec.convert(jar["cookies"], list[_Cookie])]
    state, unsaved = StorageState(cookies), 0
    in_tabs = dict([await act.session_items(each.channel) for each in tab.group.tabs[::-1]])
    async with _visitor(tabs, tab) as visit:
        for origin in sorted({origin for each in tab.group.tabs for origin in each.loading.origins}):
            found = await read.read_storage(await visit(origin), _ARRAY_TYPES)
            unsaved += found["unsaved"]
            in_tab = msgspec.convert(in_tabs.get(origin, []), list[_Item])
            if found["localStorage"] or found["indexedDB"] or in_tab:
                items = msgspec.convert(found["localStorage"], list[_Item])
                state.origins.append(_Origin(origin, items, found["indexedDB"] or UNSET, in_tab or UNSET))
    return state, unsaved


async def describe_login(tabs: Tabs, tab: Tab) -> Json:
    state, _ = await collect(tabs, tab)
    return {
        "state": state.digest(),
        "entries": tab.group.secrets.entries,
        "asksForPassword": await act.asks_for_password(tab.channel),
        "loaderId": tab.loading.document.loader_id,
        "httpStatus": tab.loading.document.http_status,
    }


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
    """Visit origins in a new tab of the same context."""
    tab = await tabs.new_tab(None, beside.group.context_id)
    try:
        with tab.alive():
            await tab.group.targets.apply(Open(domains=[]))
            await tab.channel.call("Network.setBypassServiceWorker", bypass=True)
            async with _visiting(tab) as visit:
                yield visit
    finally:
        tab.close()


@asynccontextmanager
async def _visiting(tab: Tab) -> AsyncIterator[Callable[[str], Awaitable[Channel]]]:
    """Only a page of an origin can reach its storage. The tab gets an empty one, and no server is asked."""

    def answer(event: Message) -> None:
        if event.method == "Fetch.requestPaused":
            side.post("Fetch.fulfillRequest", requestId=event.decoded()["requestId"], **_EMPTY_PAGE)

    async def visit(origin: str) -> Channel:
        await navigate(tab, Navigate(url=origin, wait_until="load"))
        return tab.channel

    async with tab.side_channel() as side:
        side.listeners.add(answer)
        await side.call("Fetch.enable")
        yield visit
