"""Made-up markets, and the way that a worker is asked about them."""

import numpy as np

from bardo_daemon.golem.senses import Senses
from bardo_daemon.golem.senses.market import Market, Observation
from bardo_daemon.signals.worker_task import Inputs, Task, Wanted, carry_out, pack, read_result
from bardo_proto.model.explanation_pages import Table

EVERYTHING = Wanted(trail=True, detail=True)


def noise(seed, count=200):
    return np.random.default_rng(seed).normal(0, 0.001, count)


def prices(log_returns, start=1800.0):
    return start * np.exp(np.cumsum([0, *log_returns]))


def market(times=None, **features):
    """Positions count from 1. None is a missing value."""
    rows = [dict(zip(features, row, strict=True)) for row in zip(*features.values(), strict=True)]
    times = [5.0 * index for index in range(len(rows))] if times is None else times
    observations = [
        Observation(index + 1, float(time), {n: float(v) for n, v in row.items() if v is not None})
        for index, (time, row) in enumerate(zip(times, rows, strict=True))
    ]
    return Senses(market=Market(observations))


def ask(family, senses, wanted=EVERYTHING, page=()):
    result = read_result(carry_out(pack(Task(family, Inputs(senses), wanted, page))))
    assert result.fault is None
    return result


def walk_pages(family, senses, signal):
    """The positions at which the links end. Every page on the way must lead further."""
    waiting, seen, positions = [signal], set(), set()
    while waiting:
        link = waiting.pop()
        kind, *parts = link.split("/")
        if kind in ("tick", "event"):
            positions.add(int(*parts))
        elif link not in seen:
            seen.add(link)
            page = ask(family, senses, Wanted(), (kind, *parts)).page
            tables = [block for block in page.blocks if isinstance(block, Table)]
            assert all(len(row.cells) == len(t.columns) for t in tables for row in t.rows)
            links = [row.link for table in tables for row in table.rows if row.link]
            assert links, link
            waiting += links
    return positions
