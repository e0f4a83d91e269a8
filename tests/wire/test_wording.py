"""Each front end words a remedy in its own terms, and leaves the cause as it is."""

import pytest

from capd.wire.errors import CapdError
from capd.wire.notes import Note, merged
from capd.wire.remedies import MORE_TIME, Remedy
from capd.wire.wording import WORDINGS

CAUSE = "the page said `timeoutMs`"
REMEDIES = (MORE_TIME, Remedy("maxHeight", "set {}"), Remedy("fill", "use {}"))


@pytest.mark.parametrize(
    ("front_end", "advice"),
    [
        ("fields", "raise `timeoutMs`, or set `maxHeight`, or use `fill`"),
        ("flags", "raise --timeout, or set --max-height, or use `fill`"),
        ("tools", "wait longer with browser_wait, or use browser_fill"),
        ("browse", "wait longer with `capd browse wait`, or use `capd browse fill`"),
    ],
)
def test_a_remedy_is_worded_for_its_reader(front_end, advice):
    wording = WORDINGS[front_end]
    assert CapdError("TIMEOUT", CAUSE, *REMEDIES).worded(wording) == f"{CAUSE}; {advice}"
    assert Note("CUT", CAUSE, REMEDIES).worded(wording) == Note("CUT", f"{CAUSE}; {advice}")


def test_two_causes_with_one_code_are_both_kept_and_a_repeat_is_not():
    image, request = Note("UNSETTLED", "an image"), Note("UNSETTLED", "a request")
    assert merged([image], [request, image]) == [image, request]
