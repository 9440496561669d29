import gc
import sys
import weakref

import pytest

from bardo_daemon.server.gc_policy import AT_LEAST_EVERY_S, GROWTH, collecting_by_growth


class Cycle:
    def __init__(self):
        self.itself = self


def old_garbage():
    cycle = Cycle()
    gc.collect(1)
    return weakref.ref(cycle)


@pytest.mark.parametrize(
    ("growth", "seconds", "is_collected"),
    [(GROWTH, AT_LEAST_EVERY_S - 1, False), (GROWTH + 0.01, 0, True), (1, AT_LEAST_EVERY_S, True)],
)
def test_old_garbage_goes_once_the_heap_has_grown_or_an_hour_has_passed(
    monkeypatch, growth, seconds, is_collected
):
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: 1000)
    with collecting_by_growth(0) as collector:
        garbage = old_garbage()
        monkeypatch.setattr(sys, "getallocatedblocks", lambda: 1000 * growth)
        collector.turn(seconds)
        assert (garbage() is None) == is_collected
        garbage = old_garbage()
        collector.turn(seconds)
        assert garbage() is not None


def test_young_garbage_is_still_collected_and_the_thresholds_are_put_back():
    before = gc.get_threshold()
    with collecting_by_growth(0):
        garbage = weakref.ref(Cycle())
        kept = [[] for _ in range(100_000)]
        assert kept and garbage() is None
        assert gc.get_threshold()[2] > 10**9
    assert gc.get_threshold() == before
