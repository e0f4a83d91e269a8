import os

import pytest

from capd.spool import Spool

QUOTA = 64 << 10


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "spool"


@pytest.fixture
def open_spool(folder, monkeypatch):
    """Opens the test's spool. Syncing is left out: these tests restart thousands of times."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return lambda quota=QUOTA: Spool(folder, quota)


@pytest.fixture
def spool(open_spool):
    spool = open_spool()
    yield spool
    spool.close()
