"""Random appends, pins, reads, resizes and restarts, checked against a plain list."""

import json
import os
import random

import pytest

from capd import CapdError
from tests.support.spool import account, crash, disk_bytes, line, tail

QUOTAS = (64 << 10, 96 << 10, 128 << 10)


class Model:
    def __init__(self, seed, open_spool, folder):
        self.random, self.open_spool, self.folder = random.Random(seed), open_spool, folder
        self.quota = QUOTAS[0]
        self.spool = open_spool(self.quota)
        self.id = self.spool.cursor(0)
        self.lines = []
        self.oversize = set()
        self.gone = set()
        self.ever_pinned = set()
        self.pinned = {}  # owner -> path -> content

    def append(self):
        sizes = self.random.choices(
            (0, 200, 3_000, 7_900, 20_000), (30, 30, 5, 2, 2), k=self.random.randrange(12)
        )
        tails = [tail(self.random.choice("abc") * size) for size in sizes]
        limit = self.spool.usage().quota_bytes // 8
        assert self.spool.append(tails) == len(self.lines) + 1
        for each in tails:
            self.lines.append(line(len(self.lines) + 1, each))
            if len(self.lines[-1]) + 1 > limit:
                self.oversize.add(len(self.lines))

    def pin(self):
        owner, after = self.random.choice("xyz"), self.random.randint(0, len(self.lines))
        try:
            pinned = self.spool.pin_segments(owner, after)
        except CapdError as error:
            assert error.code == "SPOOL_QUOTA"
            assert self.spool.usage().pinned_bytes > self.quota // 2
            return
        numbers = [seq for gap in pinned.gaps for seq in range(gap.first, gap.last + 1)]
        for path in pinned.paths:
            self.pinned.setdefault(owner, {})[path] = path.read_bytes()
            held = [json.loads(each)["seq"] for each in path.read_bytes().splitlines()]
            assert held[-1] > after
            self.ever_pinned.update(held)
            numbers += [seq for seq in held if seq > after]
        assert sorted(numbers) == list(range(after + 1, pinned.last + 1))

    def store(self):
        owner, data = self.random.choice("xyz"), b"7" * self.random.randrange(1, 30_000)
        fits = self.spool.usage().pinned_bytes + len(data) <= self.quota * 3 // 4
        try:
            path = self.spool.store(owner, data)
        except CapdError as error:
            assert error.code == "SPOOL_QUOTA" and not fits
        else:
            assert fits
            self.pinned.setdefault(owner, {})[path] = data

    def release(self):
        owner = self.random.choice("xyz")
        self.spool.release(owner)
        self.pinned.pop(owner, None)

    def resize(self):
        self.quota = self.random.choice(QUOTAS)
        self.spool.resize(self.quota)

    def restart(self):
        if self.random.random() < 0.5:
            crash(self.spool)
        else:
            self.spool.close()
            self.pinned.clear()
        self.spool = self.open_spool(None)

    def check(self):
        usage = self.spool.usage()
        files = {path: data for held in self.pinned.values() for path, data in held.items()}
        assert all(path.read_bytes() == data for path, data in files.items())
        assert usage.pinned_bytes == sum(map(len, files.values()))
        assert disk_bytes(self.folder) == usage.bytes <= usage.quota_bytes
        assert usage.quota_bytes == max(self.quota, usage.pinned_bytes * 4 // 3)
        assert (self.spool.cursor(0), usage.last_seq) == (self.id, len(self.lines))

        found = account(self.spool, max_bytes=self.random.choice((500, 1 << 20)))
        held = [seq for seq, entry in found.items() if isinstance(entry, bytes)]
        evicted = found.keys() - held - self.oversize
        assert all(found[seq] == self.lines[seq - 1] for seq in held)
        assert not (self.gone | self.oversize).intersection(held)
        assert all(found[seq] == "evicted" for seq in evicted)
        assert all(found[seq] == "oversize" for seq in self.oversize - self.gone)
        # The oldest go first: only a pin lets an event outlive a newer one.
        assert {seq for seq in held if seq < max(evicted, default=0)} <= self.ever_pinned
        self.gone = found.keys() - held
        assert self.spool.discarded().events == len(self.gone)
        assert usage.first_seq == min(held, default=len(self.lines) + 1)


@pytest.mark.parametrize("seed", range(4))
def test_the_spool_agrees_with_a_list(seed, open_spool, folder, monkeypatch):
    model = Model(seed, open_spool, folder)
    write = os.write

    def write_within_the_quota(descriptor, data):
        assert disk_bytes(folder) + len(data) <= model.spool.usage().quota_bytes
        return write(descriptor, data)

    monkeypatch.setattr(os, "write", write_within_the_quota)
    actions = (model.append, model.pin, model.store, model.release, model.resize, model.restart)
    for action in model.random.choices(actions, (20, 3, 2, 4, 1, 1), k=250):
        action()
        model.check()
    assert model.gone - model.oversize and model.oversize and model.ever_pinned
    model.spool.close()
