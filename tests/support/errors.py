"""Expecting an error by its code."""

from contextlib import contextmanager

import pytest

from capd import CapdError


@contextmanager
def fails(code, match=None):
    with pytest.raises(CapdError, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value
