"""A cast on a fake Chrome, which sends frames in orders that a real one gives only by chance."""

from base64 import b64encode
from contextlib import asynccontextmanager

import trio

from capd.capture.video.cast import casting
from tests.support.errors import fails
from tests.support.fake_chrome import NO_ANSWER, fake_tab


class Screen:
    """Like Chrome, it sends what it shows when a cast starts, and each change while the cast runs."""

    def __init__(self, chrome, tab):
        self.chrome, self.tab, self.shown, self.got = chrome, tab, b"first", []
        self.casts = False
        chrome.answers["Page.startScreencast"] = self._start
        chrome.answers["Page.stopScreencast"] = lambda _: setattr(self, "casts", False) or {}

    def _start(self, _):
        self.casts, self.session_id = True, self.chrome.commands[-1]["sessionId"]
        self.paint(self.shown)
        return {}

    def paint(self, picture, age=0):
        self.shown = picture
        if self.casts:
            metadata = {"timestamp": trio.current_time() + 1000 - age}
            params = {"data": b64encode(picture).decode(), "metadata": metadata, "sessionId": 1}
            self.chrome.write(
                {"method": "Page.screencastFrame", "params": params, "sessionId": self.session_id}
            )

    async def sink(self, frame):
        self.got.append(frame.data)

    def count(self, method):
        return len(self.chrome.sent(f"Page.{method}"))


@asynccontextmanager
async def screen_on(folder):
    async with fake_tab(folder) as (chrome, tab):
        yield Screen(chrome, tab)


async def test_frames_that_overtake_each_other_are_put_in_order(tmp_path, autojump_clock):
    async with screen_on(tmp_path) as screen, casting(screen.tab, screen.sink, fps=60) as cast:
        await trio.sleep(1)
        screen.paint(b"third")
        screen.paint(b"second", age=0.05)
        screen.shown = b"third"
        await trio.sleep(1)
    assert (screen.got[:3], screen.got[-1], cast.skipped) == ([b"first", b"second", b"third"], b"third", 0)


async def test_a_withheld_last_state_is_fetched_and_then_the_cast_is_idle(tmp_path, autojump_clock):
    async with screen_on(tmp_path) as screen, casting(screen.tab, screen.sink, fps=60):
        for picture in (b"a", b"b"):
            await trio.sleep(0.05)
            screen.paint(picture)
        screen.shown = b"withheld"
        await trio.sleep(1)
        assert screen.got[-1] == b"withheld"
        commands = len(screen.chrome.commands)
        await trio.sleep(3600)
        assert len(screen.chrome.commands) == commands
        screen.shown = b"at the stop"
    assert screen.got[-1] == b"at the stop"


async def test_a_frame_is_acknowledged_only_when_the_sink_has_it(tmp_path, autojump_clock):
    async def slow(frame):
        acknowledged.append(screen.count("screencastFrameAck"))
        await trio.sleep(10)
        acknowledged.append(screen.count("screencastFrameAck"))

    acknowledged = []
    async with screen_on(tmp_path) as screen, casting(screen.tab, slow, fps=60):
        assert acknowledged == [0, 0] and screen.count("screencastFrameAck") == 1


async def test_what_a_screenshot_does_to_the_page_is_not_shown(tmp_path, autojump_clock):
    async with screen_on(tmp_path) as screen, casting(screen.tab, screen.sink, fps=60):
        async with screen.tab.camera:
            screen.paint(b"stretched")
            await trio.sleep(2)
            screen.paint(b"put back")
        await trio.sleep(2)
    assert screen.got == [b"first", b"put back"]


async def test_another_casts_turn_at_the_camera_is_not_taken_for_a_screenshot(tmp_path, autojump_clock):
    async def second_cast():
        async with casting(screen.tab, screen.sink, fps=60):
            pass

    async with screen_on(tmp_path) as screen, casting(screen.tab, screen.sink, fps=60):
        screen.chrome.answers["Runtime.evaluate"] = NO_ANSWER  # so the second waits long for a paint
        async with trio.open_nursery() as nursery:
            nursery.start_soon(second_cast)
            await trio.sleep(0.1)
            screen.casts = True
            screen.paint(b"meanwhile")
            await trio.sleep(0.5)
            assert screen.got == [b"first", b"meanwhile"]
            nursery.cancel_scope.cancel()


async def test_a_sampled_cast_rests_between_frames_and_gets_the_last_state(tmp_path, autojump_clock):
    async with screen_on(tmp_path) as screen, casting(screen.tab, screen.sink, fps=5, sampled=True):
        for number in range(120):
            await trio.sleep(1 / 60)
            screen.paint(b"%d" % number)
        await trio.sleep(0.5)
        assert screen.got[-1] == b"119" and 10 <= len(screen.got) <= 13
        assert screen.count("screencastFrameAck") <= 14


async def test_a_cast_fails_with_its_tab_and_its_cancellation_is_no_timeout_of_the_page(
    tmp_path, autojump_clock
):
    async with screen_on(tmp_path) as screen:
        with trio.move_on_after(1):
            async with casting(screen.tab, screen.sink, fps=60):
                await trio.sleep_forever()
        assert not screen.tab.timed_out
        with fails("TARGET_GONE", "crashed"):
            async with casting(screen.tab, screen.sink, fps=60):
                screen.tab.close("crashed")
                await trio.sleep_forever()
        assert len(screen.chrome.sent("Target.detachFromTarget")) == 2
