"""The share of a core that the signals take, with an observation every 5 s."""

import argparse
import csv
import importlib
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from bardo_daemon.golem.senses.market import KEPT
from bardo_daemon.golem.signal_values import FAMILIES, has_enough
from bardo_daemon.signals.worker_task import Inputs, Task, Wanted, carry_out, pack, read_result
from benchmarks.verdict import judge
from tests.support.logs import START, Life, clocks, decision, marker, mood

EVERY_S, MAX_SHARE = 5.0, 0.10


def events_of(index, values, rng):
    """One tick of a busy Golem."""
    ends = {"from_variable": f"v{index % 17}", "to_variable": f"v{index % 23}"}
    return [
        {"type": "heartbeat.tick", "tick": index + 1, "pe": rng.random()},
        {"type": "market.observation", "values": values},
        mood(*rng.uniform(-1, 1, 3).tolist()),
        clocks(*rng.uniform(0.5, 1, 3).tolist()),
        marker(rng.uniform(-1, 1)),
        decision("Hold.", id=f"d{index}"),
        {"type": "decision.outcome", "decision_id": f"d{index}", "value": rng.normal()},
        {"type": "grimoire.causal_edge", "confidence": rng.random(), **ends},
    ]


def measure(rows, rounds, trail):
    """In a process of its own, as a worker is. Each round's CPU seconds, by family."""
    rng = np.random.default_rng(0)
    ticks = (events_of(index, values, rng) for index, values in enumerate(rows))
    life = Life(*((n * EVERY_S, event) for n, tick in enumerate(ticks) for event in tick))
    families = [family for family, about in FAMILIES.items() if about.recorded or trail]
    for family in families:
        importlib.import_module(f"bardo_daemon.signals.{family}")
    costs = []
    for index in range(len(rows) - rounds - 1, len(rows)):
        senses = life.recorder.archive.state_at("golem", START + index * EVERY_S).senses
        costs.append({})
        for family in (family for family in families if has_enough(senses, family)):
            began = time.process_time()
            result = read_result(carry_out(pack(Task(family, Inputs(senses), Wanted(trail)))))
            costs[-1][family] = time.process_time() - began
            assert result.fault is None, result.fault
            assert family != "topology" or result.findings["feature-count"].value
    return costs


def markets(count, prices):
    rng = np.random.default_rng(0)

    def named(points):
        return [dict(zip(("price", *"abcd"), row, strict=False)) for row in (points + 50).tolist()]

    yield "three features", named(rng.normal(size=(count, 3)))
    yield "five, uniform", named(rng.random((count, 5)))
    if prices is None:
        print("Without --prices, the lone price is a random walk.")
        yield "a lone price", named(rng.normal(0, 0.05, (count, 1)).cumsum(axis=0))
    else:
        with prices.open() as file:
            yield "real prices", [{"price": float(r[1])} for r in [*csv.reader(file)][1:][-count:]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--prices", type=Path, help="a CSV with a header, of times and prices")
    options, failed = parser.parse_args(), False
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with fresh:
        for name, rows in markets(KEPT + options.rounds + 1, options.prices):
            for trail in (False, True):
                cold, *warm = fresh.submit(measure, rows, options.rounds, trail).result()
                each = {family: np.mean([one[family] for one in warm]) for family in cold}
                share = sum(each.values()) / EVERY_S
                if not trail:
                    figures = f"{share:.1%} of a core", f"{MAX_SHARE:.0%}"
                    failed |= not judge(f"Signals of {name}", *figures, share <= MAX_SHARE)
                print(
                    f"{name:15} {'with trails' if trail else 'live':11} {share:6.1%} of a core, "
                    f"cold {sum(cold.values()):.2f} s; ms: "
                    + ", ".join(f"{family} {cost * 1000:.0f}" for family, cost in each.items())
                )
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
