"""The number of tabs, on simulated machines and pages."""

import random
from dataclasses import dataclass, field
from statistics import mean
from typing import NamedTuple

import pytest

from capd.jobs.bulk.controller import Controller, Load, Tabs

MIB = 1 << 20
STEP, STEPS_A_READING = 0.025, 10


class Kind(NamedTuple):
    """A page waits for the network, and then needs a core."""

    waiting: float
    cpu: float
    mib: int


DISTANT, LOCAL = Kind(1, 0.1, 25), Kind(0, 0.2, 60)
HEAVY, BULKY, SILENT = Kind(0.5, 3, 60), Kind(2, 0.05, 300), Kind(1000, 0, 20)


@dataclass
class Machine:
    cores: int = 2
    mib: int = 2048
    others: int = 0  # processes of other programs that always want a core
    most_ready: int = 1000  # pages that their hosts allow at once
    pages: list = field(default_factory=list)
    open: int = 0

    def __post_init__(self):
        self.controller = Controller(self.cores, 16 * self.cores + 32, self.mib * MIB)
        self.random = random.Random(1)

    def run(self, kind, seconds):
        """Return a reading, the limit after it, and the pages a second, for each quarter of a second."""
        history = []
        for _ in range(round(seconds / STEP / STEPS_A_READING)):
            busy, runnable, ended = zip(*(self._step(kind) for _ in range(STEPS_A_READING)), strict=True)
            used = 150 + sum(page[2] for page in self.pages) + 20 * (self.open - len(self.pages))
            load = Load(STEP * STEPS_A_READING, mean(busy), runnable[-1], used * MIB, self.mib * MIB)
            self.controller.take(load, Tabs(self.open, len(self.pages)))
            history.append((load, self.controller.limit, mean(ended) / STEP))
        return history

    def _step(self, kind):
        running = [page for page in self.pages if page[0] <= 0]
        wanted = len(running) + self.others
        for page in self.pages:
            page[1] -= STEP * min(1, self.cores / wanted) if page[0] <= 0 else 0
            page[0] -= STEP
        ended = [page for page in running if page[1] <= 0]
        for page in ended:
            self.pages.remove(page)
            self.controller.page_ended()
        while self.open > len(self.pages) and self.controller.has_too_many(self.open):
            self.open -= 1
        while len(self.pages) < min(self.controller.limit, self.most_ready):
            self.pages.append([*(each * self.random.uniform(0.5, 1.5) for each in kind[:2]), kind.mib])
        self.open = max(self.open, len(self.pages))
        return min(1, wanted / self.cores), len(running), len(ended)


def limits(history):
    return [limit for _, limit, _ in history]


@pytest.mark.parametrize("cores", [1, 2, 16])
def test_distant_pages_fill_the_cores_within_seconds_and_do_not_overload_them(cores):
    machine = Machine(cores, 1024 * cores)
    machine.run(DISTANT, 4)
    history = machine.run(DISTANT, 20)
    assert mean(load.busy for load, _, _ in history) > 0.85
    assert machine.controller.now.overloaded < 0.15 * machine.controller.now.seconds


def test_pages_that_never_wait_get_hardly_more_tabs_than_cores():
    assert max(limits(Machine().run(LOCAL, 30))) <= 4


def test_no_tab_is_added_once_the_first_pages_have_come_and_fill_the_cores():
    controller = Controller(2, 64, 2048 * MIB)
    controller.take(Load(0.25, 0.3, 1, 300 * MIB, 2048 * MIB), Tabs(2, 2))
    controller.take(Load(0.25, 1, 3, 300 * MIB, 2048 * MIB), Tabs(3, 3))
    assert controller.limit == 3


def test_it_backs_off_when_the_pages_turn_heavy_and_rises_again_afterwards():
    machine = Machine()
    assert limits(machine.run(DISTANT, 10))[-1] > 16
    machine.run(HEAVY, 90)
    calm_from = machine.controller.now
    assert max(limits(machine.run(HEAVY, 60))) <= 6
    assert machine.controller.now.overloaded == calm_from.overloaded
    assert limits(machine.run(DISTANT, 12))[-1] > 16


@pytest.mark.parametrize("mib", [600, 1024, 2048, 8192])
def test_memory_stays_within_what_is_allowed(mib):
    history = Machine(8, mib).run(BULKY if mib > 600 else DISTANT, 60)
    assert mib / 2 < max(load.used_bytes for load, _, _ in history[16:]) / MIB <= mib


def test_tabs_are_given_up_when_memory_gets_short():
    machine = Machine()
    machine.run(DISTANT, 10)
    machine.mib = 400
    load, limit, _ = machine.run(DISTANT, 5)[-1]
    assert load.used_bytes < 400 * MIB and 1 <= limit <= 10


def test_tabs_that_no_host_can_use_are_not_added():
    assert set(limits(Machine(most_ready=2).run(DISTANT, 10))) == {3}


def test_hosts_that_never_answer_are_passed_slowly():
    history = limits(Machine().run(SILENT, 20))
    assert history[4] <= 10 and 20 <= history[-1] <= 30


def test_a_job_takes_its_share_of_a_machine_that_others_fill():
    assert mean(rate for _, _, rate in Machine(others=2).run(DISTANT, 30)[-40:]) > 5


def test_only_overload_is_blamed_for_a_page_and_a_fixed_number_stays():
    controller = Controller(4, 24, 4096 * MIB, is_fixed=True)

    def seconds_with(runnable):
        began = controller.now
        for _ in range(40):
            controller.take(Load(0.25, 1, runnable, 5000 * MIB, 4096 * MIB), Tabs(24, 24))
        return began

    assert controller.calmer_than(24, seconds_with(runnable=8)) is None
    began = seconds_with(runnable=24)
    assert [controller.calmer_than(tabs, began) for tabs in (24, 4, 2, 1)] == [4, 2, 1, None]
    assert controller.limit == 24 and not controller.has_too_many(24)
