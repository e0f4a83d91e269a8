"""What a page's scripts have thrown. A page whose script has died waits for ever, so more time is no cure."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from ...browser.connection import Message
from ...common.console import console_message
from ...secrets.redaction import Redactor
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from ...wire.notes import Note
from ...wire.remedies import MORE_TIME, Remedy
from ..tabs.tab import Tab

_ASKING_SECONDS = 1
_MOST_CHARACTERS = 300


async def with_script_error(tab: Tab, notes: list[Note]) -> list[Note]:
    """Add the page's error to the notes that say that it is unfinished."""
    unfinished = [note for note in notes if note.code in ("UNSETTLED", "BLANK")]
    if not (unfinished and (thrown := await _thrown(tab))):
        return notes
    return [
        Note(note.code, note.text + thrown, _but_time(note.remedies), note.boxes)
        if note in unfinished
        else note
        for note in notes
    ]


@asynccontextmanager
async def naming_script_error(tab: Tab) -> AsyncIterator[None]:
    """Add it to the error of a wait that times out in the block."""
    try:
        yield
    except CapdError as error:
        if error.code == "TIMEOUT" and (thrown := await _thrown(tab)):
            error.cause, error.remedies = error.cause + thrown, _but_time(error.remedies)
        raise


def _but_time(remedies: tuple[Remedy, ...]) -> tuple[Remedy, ...]:
    return tuple(remedy for remedy in remedies if remedy != MORE_TIME)


async def _thrown(tab: Tab) -> str:
    """Word the document's last uncaught error, if any. Chrome repeats them to whoever starts to listen."""
    events: list[Message] = []
    with trio.move_on_after(_ASKING_SECONDS, shield=True), suppress(CapdError):
        async with tab.side_channel() as channel:
            channel.listeners.add(events.append)
            await channel.call("Runtime.enable")
    for event in reversed(events):
        if event.method == "Runtime.exceptionThrown":
            first_line = console_message(event.method, event.decoded())[2].partition("\n")[0]
            redactor = Redactor(tab.group.secrets)
            return f"; the page's script threw {excerpt(redactor.text(first_line), _MOST_CHARACTERS)}"
    return ""
