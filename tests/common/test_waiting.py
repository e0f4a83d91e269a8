"""Timeouts, cancellations and groups of errors."""

import pytest
import trio

from capd import CapdError
from capd.common.waiting import on_timeout
from capd.wire.errors import ungrouped
from tests.support.errors import fails


def explanation():
    return CapdError("TIMEOUT", "the page is slow")


async def test_a_deadline_is_explained(autojump_clock):
    with fails("TIMEOUT", "slow"), trio.move_on_after(5), on_timeout(explanation):
        await trio.sleep_forever()


async def test_a_cancellation_is_no_timeout(autojump_clock):
    with trio.move_on_after(5) as scope:
        scope.cancel()
        with on_timeout(explanation):
            await trio.sleep_forever()
    assert scope.cancelled_caught


def test_a_groups_other_errors_are_logged_but_not_its_echoes(caplog):
    gone = [CapdError("CHROME_EXITED", f"tab {number}") for number in range(2)]
    with pytest.raises(CapdError, match="tab 0"), ungrouped():
        raise ExceptionGroup("", [ExceptionGroup("", gone), KeyError("lost")])
    assert [record.exc_info[0] for record in caplog.records] == [KeyError]
