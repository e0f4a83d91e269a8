"""The two clients' base classes. Editors read `typed.pyi` instead, which spells out every keyword."""

from collections.abc import Coroutine
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any

from ..wire import Json
from .methods import Methods

BlockingMethods = Methods[Json, AbstractContextManager[Json]]
AsyncMethods = Methods[Coroutine[Any, Any, Json], AbstractAsyncContextManager[Json]]
