"""The dashboard: a second door to the daemon. Its libraries are loaded only when it is asked for."""

import logging
import secrets
from importlib import import_module

import trio

from ..common.extras import needs_extra
from ..daemon.core import Core
from ..wire.errors import CapdError

_log = logging.getLogger(__name__)


class Dashboard:
    def __init__(self, core: Core) -> None:
        self.url: str | None = None
        self.viewers = 0
        self._core = core
        self._starting = trio.Lock()

    async def start(self) -> str:
        async with self._starting:
            if self.url is None:
                try:
                    await trio.to_thread.run_sync(import_module, f"{__name__}.app")  # it takes a while
                except ModuleNotFoundError:
                    raise CapdError("NOT_FOUND", needs_extra("the dashboard", "web").message) from None
                token = secrets.token_urlsafe(24)
                origin, *_ = await self._core.nursery.start(self._serve, token)
                self.url = f"{origin}/?token={token}"
            return self.url

    async def _serve(self, token: str, task_status: trio.TaskStatus[list[str]]) -> None:
        from .app import serve

        try:
            await serve(self._core, token, task_status)
        except Exception:
            _log.exception("the dashboard failed")  # and the daemon carries on
        finally:
            self.url = None
