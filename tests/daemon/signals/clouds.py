"""Clouds of market observations, and what the signals make of them."""

import numpy as np

from bardo_daemon.golem.senses import SenseChanges, Senses
from bardo_daemon.golem.senses.market import KEPT, Market, Observation
from bardo_daemon.signals.worker_task import Inputs, Task, Wanted, carry_out, pack, read_result
from bardo_proto import wire
from bardo_proto.model.explanation_pages import Table
from bardo_proto.transport.client import expect
from tests.support.logs import START, Life


def rng(seed=0):
    return np.random.default_rng(seed)


def sphere(axes, count, noise, seed=0):
    directions, jitter = rng(seed).normal(size=(2, count, axes))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) + noise * jitter


def named(rows):
    return [
        row if isinstance(row, dict) else {f"f{n}": float(v) for n, v in enumerate(row)}
        for row in rows
    ]


def result_of(family, rows, trail=False, page=()):
    """The observation at position N is the Nth row, and came at N minutes."""
    kept = [Observation(n, 60.0 * n, row) for n, row in enumerate(named(rows), 1)][-KEPT:]
    senses = Senses(
        Market(kept), seen={"market": SenseChanges(len(rows), len(rows), kept[-1].time)}
    )
    task = Task(family, Inputs(senses), Wanted(trail, detail=True), page)
    result = read_result(carry_out(pack(task)))
    assert result.fault is None
    return result


def explainer(rows):
    events = ({"type": "market.observation", "values": row} for row in named(rows))
    life = Life(*enumerate(events))

    def explain(link):
        query = wire.Explain("golem", link, START + len(rows), detail=True, page=True)
        return expect(wire.Explanation, life.queries.ask(query))

    return explain


def tables(page):
    return {block.title: block for block in page.blocks if isinstance(block, Table)}


def links(page):
    return [row.link for table in tables(page).values() for row in table.rows if row.link]
