"""What the daemon keeps of a recording that is over."""

import gc
import weakref
from unittest.mock import Mock

import trio

from capd.daemon.recordings.registry import Recordings
from capd.wire.errors import CapdError
from tests.support.errors import fails


async def test_a_failure_that_nobody_has_asked_for_keeps_its_words_but_not_its_tab(nursery):
    tabs = weakref.WeakSet()

    async def record(control):
        tabs.add(tab := Mock())
        control.begin(path="a.webm")
        try:
            raise OSError(tab)
        except OSError:
            raise CapdError("CHROME_EXITED", "Chrome exited") from None

    recordings = Recordings(nursery, Mock())
    await recordings.start("mine", "video", None, record)
    await trio.lowlevel.checkpoint()
    gc.collect()
    assert not tabs
    with fails("CHROME_EXITED", "Chrome exited"):
        await recordings.stop("mine", "video")
