"""Each test has a site of its own, since it counts the requests."""

import pytest

from tests.support.site import CASES, serving


@pytest.fixture
def site():
    with serving(CASES) as site:
        yield site


@pytest.fixture
def out(tmp_path, home):
    return tmp_path / "out"
