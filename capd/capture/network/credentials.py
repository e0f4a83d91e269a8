"""A trace or a console has no cookies or credential headers of its own, but may repeat their values."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...browser.connection import Message
from ...page.network.exchanges import WITH_WIRE_HEADERS
from ...page.tabs.tab import Tab
from ...secrets.known import Secrets, is_credential


@contextmanager
def hearing_credentials(tab: Tab) -> Iterator[Secrets]:
    """Yield the credentials that the session's requests and responses carry during the block."""
    heard = Secrets()

    def take(event: Message) -> None:
        if event.method in WITH_WIRE_HEADERS:
            for name, value in event.decoded()["headers"].items():
                if is_credential(name):
                    heard.learn_header(name, value)

    with tab.group.listeners.listening(take):
        yield heard
