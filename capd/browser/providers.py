"""Where a browser comes from, and the choice between sources."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path

from ..wire.errors import CapdError
from .connection import Transport


@dataclass
class Link:
    """An open way to a browser, and what is known of the process behind it."""

    transport: Transport
    executable_path: str | None = None
    profile: str | None = None
    profile_dir: str | None = None
    downloads: Path | None = None  # for a browser that cannot write the daemon's usual folder
    borrowed: bool = False  # the browser will outlive the link
    host_rules: str = ""  # of its --host-resolver-rules
    pid: Callable[[], int | None] = lambda: None
    protocol_url: Callable[[], str | None] = lambda: None
    last_words: Callable[[], str] = lambda: ""


class Provider(ABC):
    """A source of browsers."""

    id: str

    @abstractmethod
    def available(self) -> bool:
        """Whether `browser` can be expected to work. It must be quick, and start nothing."""

    @abstractmethod
    def browser(self) -> AbstractAsyncContextManager[Link | str]:
        """Supply a browser for the length of an `async with`, by giving its ws:// or http:// endpoint."""

    def advice(self) -> str:
        """What would make this provider available, for error messages."""
        return "not available"


class Providers:
    def __init__(self) -> None:
        self._by_id: dict[str, Provider] = {}

    def register(self, provider: Provider) -> Callable[[], None]:
        if provider.id in self._by_id:
            raise CapdError("BROWSER_DUPLICATE_PROVIDER", f"a provider `{provider.id}` is already registered")
        self._by_id[provider.id] = provider
        registered = [provider.id]

        def undo() -> None:
            if registered:  # a second call must not remove a later registration
                del self._by_id[registered.pop()]

        return undo

    def choose(self, configured: str | None) -> Provider:
        providers = [self._by_id[name] for name in sorted(self._by_id)]
        if configured is not None:
            if not (provider := self._by_id.get(configured)):
                message = f"`provider` is {configured!r}, but the providers are: {_names(providers)}"
                raise CapdError("BROWSER_PROVIDER_CONFIGURED_MISSING", message)
            if not provider.available():
                message = f"`provider` is {configured!r}, which cannot be used: {provider.advice()}"
                raise CapdError("BROWSER_PROVIDER_CONFIGURED_UNAVAILABLE", message)
            return provider
        available = [provider for provider in providers if provider.available()]
        if len(available) > 1:
            message = f"several providers are available; set `provider` to one of: {_names(available)}"
            raise CapdError("BROWSER_PROVIDER_AMBIGUOUS", message)
        if not available:
            advice = "; ".join(f"{provider.id}: {provider.advice()}" for provider in providers)
            raise CapdError("BROWSER_PROVIDER_UNAVAILABLE", f"no browser is available ({advice})")
        return available[0]


def _names(providers: list[Provider]) -> str:
    return ", ".join(provider.id for provider in providers)
