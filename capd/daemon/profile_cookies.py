"""Keeps a named profile's session cookies, which Chrome drops when it exits although many logins are one."""

import logging
from contextlib import suppress
from pathlib import Path

import msgspec
import trio

from ..browser.connection import Channel
from ..common.files import rewrite
from ..settings.versions import Versioned, refuse_newer
from ..wire import Json
from ..wire.errors import CapdError

_FILE = "capd-session-cookies.json"
_VERSION = 1
_SAVE_SECONDS = 1

_log = logging.getLogger(__name__)


class _Saved(Versioned):
    cookies: list[Json]


async def keep_saving(root: Channel, profile: Path) -> None:
    """Chrome tells of no change, and may crash or be quit by hand at any time."""
    saved = None
    with suppress(CapdError):
        while True:
            await trio.sleep(_SAVE_SECONDS)
            saved = await save(root, profile, unless=saved)


async def save(root: Channel, profile: Path, *, unless: list[Json] | None = None) -> list[Json]:
    cookies = [cookie for cookie in (await root.call("Storage.getCookies"))["cookies"] if cookie["session"]]
    if cookies != unless:
        try:
            rewrite(profile / _FILE, msgspec.json.encode(_Saved(_VERSION, cookies)))
        except OSError as error:
            _log.warning("cannot keep the profile's session cookies: %s", error)
    return cookies


async def restore(root: Channel, profile: Path) -> None:
    file = profile / _FILE
    try:
        content = file.read_bytes()
        refuse_newer(file, content, _VERSION)
        cookies = msgspec.json.decode(content, type=_Saved).cookies
    except FileNotFoundError:
        return
    except (OSError, ValueError) as error:
        _log.warning("%s is unreadable, so its cookies are lost: %s", file, error)
        return
    await _set(root, cookies)


async def copy(root: Channel, context_id: str) -> None:
    """Give a new context the profile's cookies."""
    await _set(root, (await root.call("Storage.getCookies"))["cookies"], browserContextId=context_id)


async def _set(root: Channel, cookies: list[Json], **context: str) -> None:
    # One by one, since Chrome refuses the whole of a list for one cookie in it.
    for call in [root.send("Storage.setCookies", cookies=[cookie], **context) for cookie in cookies]:
        try:
            await call.raw()
        except CapdError as error:
            if error.code != "CDP_ERROR":
                raise
