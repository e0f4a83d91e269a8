"""Fixtures. Every daemon's end is checked: a process or a temporary file that is left fails the test."""

import signal
import uuid
from collections import Counter
from contextlib import contextmanager

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.home import BROWSERS, fresh_home  # noqa: E402
from tests.support.site import CASES, DOCS, serving  # noqa: E402

# A background job ignores SIGINT, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    _mark_repeats(items)
    for item in items:
        if {"home", "_shared_homes"} & set(item.fixturenames):
            item.add_marker("needs_programs")


def _mark_repeats(items):
    """Leave to `make test-all` a repeat on full Chromium, and two in three cases that need a daemon."""
    cases = Counter()
    for item in items:
        params = item.callspec.params if hasattr(item, "callspec") else {}
        if item.get_closest_marker("every_case"):
            continue
        if "full" in (params.get("each_daemon"), params.get("browser")):
            item.add_marker("slow")
        elif {"home", "daemon", "each_daemon"} & set(item.fixturenames):
            cases[item.function] += 1
            if cases[item.function] % 3 != 1:
                item.add_marker("slow")


@pytest.fixture(scope="session")
def site():
    with serving(CASES) as site:
        yield site


@pytest.fixture(scope="session")
def docs():
    assert DOCS.is_dir(), "python3.11-doc is not installed; `make test` installs it"
    with serving(DOCS) as site:
        yield site


@pytest.fixture
def home(monkeypatch):
    """A home of the test's own, with no daemon yet. This process, too, uses it."""
    with fresh_home("shell") as home:
        monkeypatch.setenv("CAPD_HOME", str(home.path))
        monkeypatch.setenv("TMPDIR", str(home.temp))
        yield home


@pytest.fixture(scope="session")
def _shared_homes():
    with fresh_home("shell") as shell, fresh_home("full") as full:
        yield {"shell": shell, "full": full}


def _running(home):
    if not home.is_listening():
        home.serve()
    return home


@pytest.fixture
def daemon(_shared_homes):
    """A home whose daemon, on the headless shell, is shared with other tests. Don't harm it."""
    return _running(_shared_homes["shell"])


@pytest.fixture(params=BROWSERS)
def each_daemon(request, _shared_homes):
    """The same, once on each browser binary."""
    return _running(_shared_homes[request.param])


@contextmanager
def _own_session(home):
    name = f"test-{uuid.uuid4().hex[:8]}"
    with home.client(session=name) as client:
        client.session = name
        yield client
        client.session_close()


@pytest.fixture
def client(daemon):
    """A client of the shared daemon, in a session of its own named `client.session`."""
    with _own_session(daemon) as client:
        yield client


@pytest.fixture
def each_client(each_daemon):
    with _own_session(each_daemon) as client:
        yield client
