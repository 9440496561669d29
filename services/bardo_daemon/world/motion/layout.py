"""The force-directed map. Links pull, neighbours push, and a weak tether to home keeps it still."""

from typing import NamedTuple

import numpy as np

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.world.motion.common import Floats, homes, nearest, noise, remembered

KEYFRAME_S = 4.0
_ROUNDS = 2
_STEPS = 20
_NEIGHBOURS = 8
_REST = 1.5
_PULL = 0.8
_PUSH = 1.2
_TETHER = 0.3
_STEP = 0.3


class LayoutGraph(NamedTuple):
    """The graph holds the nodes and links that the map lays out."""

    # Id, plot and seat.
    nodes: tuple[tuple[int, int, int], ...]
    links: tuple[tuple[int, int], ...]


@remembered
def lay_out(graph: LayoutGraph) -> Job[Floats]:
    """Give each node's displacement from its home."""
    size = len(graph.nodes)
    if size < 2:
        return np.zeros((size, 2))
    ids, plots, seats = np.array(graph.nodes).T
    # As complex numbers, which halves the calls.
    home = homes(plots, seats) @ np.array([1, 1j])
    place = home + 0.2 * np.exp(2j * np.pi * noise(ids, 1))
    ends = np.array(graph.links, np.intp).reshape(-1, 2)
    own, other = np.concatenate([ends, ends[:, ::-1]]).T
    share = _PULL / np.maximum(np.bincount(own, minlength=size), 2)[own]
    for _ in range(_ROUNDS):
        near = yield from nearest(np.stack([place.real, place.imag], 1), _NEIGHBOURS)
        for _ in range(_STEPS):
            away = place[:, None] - place[near]
            along = place[other] - place[own]
            length = np.abs(along) + 1e-9
            # A far link pulls no harder than a near one, or trade would tear the clades apart.
            pull = along / length * np.tanh(length - _REST) * share
            force = _PUSH * (away / (np.abs(away) ** 3 + 0.5)).sum(1) + _TETHER * (home - place)
            force += np.bincount(own, pull.real, size) + 1j * np.bincount(own, pull.imag, size)
            place = place + _STEP * force
            yield None
    return np.stack([(place - home).real, (place - home).imag], 1)
