"""`upload`: give files to a file input, or to the chooser that a click opens."""

import stat
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

import trio

from ...browser.connection import Message
from ...common.waiting import time_left
from ...wire.errors import CapdError
from ...wire.operations.actions import Upload
from ..inpage import act
from ..javascript import Handle, handle_of_node
from ..reading.elements import Element, first_match, visible_element
from ..tabs.frames import frame_channels
from ..tabs.tab import Tab
from .fields import Field, field_of
from .input import ending, giving_input, unless_it_navigates
from .pointer import MouseTarget

_CHOOSER_SECONDS = 5
_OWN_CHOOSER_SECONDS = 1


async def upload(tab: Tab, operation: Upload) -> None:
    selector, paths = operation.selector, list(map(Path, operation.paths))
    expected = await trio.to_thread.run_sync(_listing, paths, abandon_on_cancel=True)
    with (
        await _file_input(tab, selector, len(paths)) as field,
        ending(await act.watch_files(field)) as watch,
    ):
        await _require_fit(watch, selector, len(paths))
        with giving_input(tab):
            files = list(map(str, paths))
            await field.channel.call("DOM.setFileInputFiles", objectId=field.object_id, files=files)
            with unless_it_navigates(tab):
                if await watch.method("received") != expected:
                    problem = "the browser did not get the files, which must be on its own machine"
                    raise CapdError("ACTION_FAILED", f"cannot upload to {selector!r}: {problem}")


async def _require_fit(watch: Handle, selector: str, count: int) -> None:
    if problem := await watch.method("problem", count):
        raise CapdError("BAD_REQUEST", f"cannot upload to {selector!r}: it {problem}")


def _listing(paths: list[Path]) -> list[list[str | int]]:
    """Each file's name and size. Chrome would attach a missing file as an empty one."""
    listing: list[list[str | int]] = []
    for path in paths:
        try:
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                raise CapdError("BAD_REQUEST", f"`files`: {path} is not a regular file")
            path.open("rb").close()
        except OSError as error:
            raise CapdError("BAD_REQUEST", f"`files`: cannot read {path}: {error.strerror}") from None
        listing.append([path.name, status.st_size])
    return listing


async def _file_input(tab: Tab, selector: str, count: int) -> Handle:
    async with _best_match(tab, selector) as element, field_of(tab, element, None, look_inside=True) as field:
        if field.kind == "file":
            with await field.element() as own, ending(await act.watch_files(own)) as watch:
                await _require_fit(watch, selector, count)
                if opened := await _open_as_a_person(field, watch):
                    return opened
            return await field.element()
    if opened := await _chooser_input(MouseTarget.matching(tab, selector, "click"), _CHOOSER_SECONDS):
        return opened
    raise CapdError(
        "ACTION_FAILED", f"{selector!r} is not a file input, and a click on it opened no file chooser"
    )


async def _open_as_a_person(field: Field, watch: Handle) -> Handle | None:
    """Click the input or its label, if one can be reached. A page may begin to listen only then."""
    if opener := await watch.part("opener"):
        with opener:
            if not isinstance(await act.aim(opener, True, "middle"), str):
                target = MouseTarget(
                    field.tab, "open the chooser", lambda: nullcontext([opener, *field.frames])
                )
                with trio.move_on_after(min(_CHOOSER_SECONDS, time_left() / 2)):
                    return await _chooser_input(target, _OWN_CHOOSER_SECONDS)
    return None


@asynccontextmanager
async def _best_match(tab: Tab, selector: str) -> AsyncIterator[Element]:
    """A visible match, or else a hidden one: pages hide their file inputs."""
    async with (
        visible_element(tab, selector, "attached") as any_match,
        first_match(tab, selector, "usable") as seen,
    ):
        yield seen or any_match


async def _chooser_input(target: MouseTarget, seconds: float) -> Handle | None:
    """Click the element, and return the input whose chooser that opens."""
    tab = target.tab
    send, choosers = trio.open_memory_channel[Message](float("inf"))
    channels = [tab.channel, *frame_channels(tab)]
    try:
        with tab.listeners.listening(lambda e: e.method == "Page.fileChooserOpened" and send.send_nowait(e)):
            for channel in channels:
                await channel.call("Page.setInterceptFileChooserDialog", enabled=True)
            await target.click()
            with trio.move_on_after(min(seconds, time_left() / 2)):
                event = await choosers.receive()
                if "backendNodeId" in (chooser := event.decoded()):
                    channel = tab.channel.connection.channels[event.session_id]
                    return await handle_of_node(channel, chooser["backendNodeId"], chooser["frameId"])
    finally:
        for channel in channels:
            channel.post("Page.setInterceptFileChooserDialog", enabled=False)
    return None
