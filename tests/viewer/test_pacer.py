"""A slow link on a virtual clock."""

import math
import re

import pytest

from bardo_viewer.frontends.terminal.output_throttle import Pacer

TICK_S = 1 / 60


def delays_on_a_link(bytes_per_s, answers, latency_s=0.0, buffer_bytes=18_000, most=math.inf):
    """How long each frame took to get through, for a viewer that would like 300 kB/s."""
    pacer, total, carried, due, delays = Pacer(most), 0, 0.0, [], []
    for step in range(25 * 60):
        now = step * TICK_S
        carried = min(carried + bytes_per_s * TICK_S, total)
        while due and due[0][0] <= now:
            pacer.answered(*due.pop(0))
        written = min(total, int(carried) + buffer_bytes)
        if pacer.may_send(now, written, total - written):
            size = 5000 if pacer.budget is None else min(pacer.budget, 5000)
            total += size
            delays.append((now, size, (total - carried) / bytes_per_s))
            probe = pacer.sent(now, size, False, 80)
            if probe and answers:
                due.append((now + delays[-1][2] + latency_s, int(re.search(rb"\d+", probe)[0])))
    return [(size, delay) for now, size, delay in delays if now > 10]


@pytest.mark.parametrize(("answers", "latency_s"), [(True, 0), (True, 0.3), (False, 0)])
@pytest.mark.parametrize("bytes_per_s", [20_000, 100_000])
def test_the_bytes_in_flight_stay_bounded_and_the_link_stays_in_use(
    bytes_per_s, answers, latency_s
):
    sizes, delays = zip(*delays_on_a_link(bytes_per_s, answers, latency_s), strict=True)
    assert max(delays) < 0.2 + latency_s
    assert sum(sizes) / 15 > 0.3 * bytes_per_s


@pytest.mark.parametrize("answers", [True, False])
def test_a_fast_link_is_not_thinned(answers):
    assert {size for size, _ in delays_on_a_link(10**7, answers)} == {5000}


def test_a_lost_answer_does_not_stop_the_frames_for_good():
    pacer = Pacer()
    pacer.sent(0, 10, True, 80)
    pacer.answered(0.001, 1)
    pacer.sent(1, 10, True, 80)
    assert not pacer.may_send(1.5, 20, 0)
    assert pacer.nudge(2.1, 80) == b"\x1b[3G\x1b[6n"
    pacer.answered(2.101, 3)
    assert pacer.may_send(2.11, 20, 0)


@pytest.mark.parametrize("answers", [True, False])
def test_a_ceiling_holds_on_a_fast_link(answers):
    sizes, _ = zip(*delays_on_a_link(10_000_000, answers, most=9_000), strict=True)
    assert sum(sizes) / 15 == pytest.approx(9_000, rel=0.02)


def test_one_hiccup_of_a_fast_terminal_does_not_make_it_a_slow_link():
    pacer, answered = Pacer(), 0
    for probe in range(1, 45):
        pacer.sent(now := probe * 0.06, 36_000, False, 80)
        while not 40 <= probe < 44 and answered < probe:
            pacer.answered(now + 0.001, answered := answered + 1)
    assert 300_000 < pacer.rate < math.inf


def test_slow_drawing_is_not_taken_for_a_slow_link():
    pacer = Pacer()
    pacer.sent(0, 10_000, False, 80)
    pacer.answered(0.001, 1)
    for second in range(1, 10):
        pacer.sent(second, 10_000, False, 80, drawing_s=0.04)
        pacer.sent(second + 0.04, 10_000, False, 80, drawing_s=0.04)
        assert pacer.answered(second + 0.081, second + 1) == pytest.approx((second, second + 0.08))
    assert pacer.budget is None


def test_a_slow_link_keeps_its_queue_short_enough_for_a_key():
    assert max(delay for _, delay in delays_on_a_link(20_000, answers=True)) < 0.06


def test_after_an_onset_a_slow_link_is_kept_clear_for_the_text():
    pacer, gained = Pacer(), []
    pacer.sent(0, 10, False, 80)
    pacer.answered(0.001, 1)
    pacer.rate = 20_000
    for now, has_onset in ((1, False), (2, True), (3, False)):
        pacer.may_send(now, 0, 0)
        pacer.sent(now, pacer.budget, has_onset, 80)
        pacer.may_send(now + 0.02, 0, 0)
        gained.append(pacer.budget)
    assert gained == pytest.approx([400, 120, 400], abs=2)
