"""Cookies and local storage, in Playwright's storage-state format."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ..browser.connection import Message
from ..wire.errors import CapdError
from ..wire.operations.page import Navigate, Open
from .javascript import evaluate, invocation
from .navigation import navigate
from .tab import Tab
from .tabs import Tabs


class _Cookie(Struct, rename="camel", kw_only=True):
    name: str
    value: str
    domain: str | msgspec.UnsetType = msgspec.UNSET
    url: str | msgspec.UnsetType = msgspec.UNSET
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] = "Lax"


class _Item(Struct):
    name: str
    value: str


class _Origin(Struct, rename="camel"):
    origin: str
    local_storage: list[_Item] = []


class StorageState(Struct):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


_WRITE = "items => items.forEach(item => localStorage.setItem(item.name, item.value))"
_READ = "Object.keys(localStorage).map(name => ({name, value: localStorage.getItem(name)}))"


def read_state(path: Path) -> StorageState:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=StorageState)
    except (OSError, ValueError) as error:
        raise CapdError("BAD_REQUEST", f"`auth`: {path} is no readable storage state: {error}") from None


async def restore(tabs: Tabs, tab: Tab, state: StorageState) -> None:
    await tabs.connection.root.call("Storage.setCookies", cookies=state.cookies, **_context(tab))
    if origins := [origin for origin in state.origins if origin.local_storage]:
        async with _visitor(tabs, tab) as run_at:
            for origin in origins:
                await run_at(origin.origin, invocation(_WRITE, origin.local_storage))
                tab.loading.origins.add(origin.origin)


async def collect(tabs: Tabs, tab: Tab) -> StorageState:
    """Local storage is that of the origins which the tab has shown or was given."""
    cookies = (await tabs.connection.root.call("Storage.getCookies", **_context(tab)))["cookies"]
    async with _visitor(tabs, tab) as run_at:
        stored = [{"origin": o, "localStorage": await run_at(o, _READ)} for o in sorted(tab.loading.origins)]
    origins = [origin for origin in stored if origin["localStorage"]]
    return msgspec.convert({"cookies": cookies, "origins": origins}, StorageState)


def _context(tab: Tab) -> dict[str, str]:
    return {"browserContextId": tab.context_id} if tab.context_id else {}


@asynccontextmanager
async def _visitor(tabs: Tabs, beside: Tab) -> AsyncIterator[Callable[[str, str], Awaitable[Any]]]:
    """Only a page of an origin can reach its storage. This tab gets an empty one, and no server is asked."""
    tab = await tabs.new_tab(None, beside.context_id)

    def answer(event: Message) -> None:
        if event.method == "Fetch.requestPaused":
            headers = [{"name": "Content-Type", "value": "text/html"}]
            request_id = event.decoded()["requestId"]
            tab.channel.post(
                "Fetch.fulfillRequest",
                requestId=request_id,
                responseCode=200,
                responseHeaders=headers,
                body="",
            )

    async def run_at(origin: str, expression: str) -> Any:
        await navigate(tab, Navigate(url=origin))
        return await evaluate(tab.channel, expression)

    try:
        with tab.alive(), tab.listeners.listening(answer):
            await tab.prepare(Open(domains=[]), first=True)
            await tab.channel.call("Network.setBypassServiceWorker", bypass=True)
            await tab.channel.call("Fetch.enable")
            yield run_at
    finally:
        tab.close()
