"""The pytest plugin. Every suite loads it, so only its fixtures import the rest of capd."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .client.blocking import Client
    from .diffs.assertion import PictureAssertion

_BASELINES = "__pictures__"
_CLIENT = pytest.StashKey["Client"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("capd")
    group.addoption(
        "--capd-approve",
        action="store_true",
        help="Store the pictures of assert_picture that are new or differ.",
    )
    group.addoption(
        "--capd-output",
        default="capd-results",
        metavar="DIR",
        help="Where failed tests leave their rewinds and reports. Default: capd-results",
    )


@pytest.fixture
def capd_options() -> dict[str, Any]:
    """The options of `open` for `capd_client`. Override it to give a viewport, a login or a proxy."""
    return {}


@pytest.fixture
def capd_client(request: pytest.FixtureRequest, capd_options: dict[str, Any]) -> Iterator[Client]:
    """A `capd.Client` with a tab and cookies of the test's own. It saves a rewind if the test fails."""
    from .client.blocking import Client
    from .wire.errors import CapdError

    with Client(session=f"pytest-{os.urandom(6).hex()}") as client:
        client.open(**{"ephemeral": True, "rewind": 30, **capd_options})
        request.node.stash[_CLIENT] = client
        yield client
        del request.node.stash[_CLIENT]
        with suppress(CapdError):  # the test may have closed it
            client.session_close()


@pytest.fixture
def assert_picture(request: pytest.FixtureRequest) -> PictureAssertion:
    """Compares the tab of `capd_client`, or a picture from any tool, with the approved picture."""
    from .common.extras import require_extra

    require_extra("comparing pictures", "diff")
    from .diffs.assertion import PictureAssertion

    return PictureAssertion(
        baseline=request.path.parent / _BASELINES / request.path.stem,
        test=request.node.getmodpath(),
        output=_output_of(request.node),
        client=partial(request.getfixturevalue, "capd_client"),
        approves=request.config.getoption("capd_approve"),
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and call.excinfo and (client := item.stash.get(_CLIENT, None)):
        report.sections.append(("capd", _save_rewind(client, _output_of(item) / "rewind", call.excinfo)))
    return report


def _save_rewind(client: Client, folder: Path, failure: pytest.ExceptionInfo[BaseException]) -> str:
    from .wire.errors import CapdError

    # A CapdError's message is among the steps already, where it lacks the script and the typed text.
    reason = failure.value.code if isinstance(failure.value, CapdError) else failure.exconly()[:10_000]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        saved = client.rewind_save(folder, reason=reason.encode(errors="replace").decode(), references=False)
    except (CapdError, OSError) as error:
        return f"capd could not save the rewind: {error}"
    return f"capd saved a rewind: {saved['path']}"


def _output_of(item: pytest.Item) -> Path:
    from .diffs.names import file_stem

    root: str = item.config.getoption("capd_output")
    return item.config.invocation_params.dir / root / file_stem(item.nodeid)
