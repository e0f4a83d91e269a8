"""How long pins outlast their client."""

from contextlib import closing

import pytest

from capd.daemon.events.pins import AWAY_SECONDS, Caller, Pins
from capd.spool import Spool
from tests.support.spool import crash


@pytest.mark.parametrize("name", [None, "ann"])
async def test_pins_end_ten_minutes_after_the_last_connection(tmp_path, mock_clock, name):
    with closing(Spool(tmp_path, None)) as spool:
        pins, first, second = Pins(spool), Caller(), Caller()

        def still_there_after(seconds):
            mock_clock.jump(seconds)
            pins.expire()
            return path.exists()

        pins.batch_starts(first, name)
        path = spool.store(pins.batch_starts(second, name), b"{}")
        pins.caller_left(first)
        assert still_there_after(2 * AWAY_SECONDS)
        pins.caller_left(second)
        assert still_there_after(AWAY_SECONDS - 1)
        assert not still_there_after(1)


async def test_after_a_kill_pins_last_until_their_client_is_back_or_ten_minutes(tmp_path, mock_clock):
    spool = Spool(tmp_path, None)
    paths = [spool.store(owner, b"{}") for owner in ("ann", "bob", Caller())]
    crash(spool)
    with closing(Spool(tmp_path, None)) as spool:
        pins = Pins(spool)
        pins.batch_starts(Caller(), "ann")
        pins.expire()
        assert [path.exists() for path in paths] == [False, True, True]
        mock_clock.jump(AWAY_SECONDS)
        pins.expire()
        assert not any(path.exists() for path in paths)
