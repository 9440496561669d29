"""Kuramoto's coupled oscillators: Golems of a clade that sync together come to flash together."""

import numpy as np

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.world.motion.common import noise
from bardo_daemon.world.state import Bout

# In turns a second, and in radians a second.
RATES = (0.55, 0.65)
COUPLING = 1.2
_STEP_S = 0.25


def flash(bouts: list[Bout], time: float) -> Job[dict[int, tuple[float, float]]]:
    """Give each Golem's phase in turns, and its rate, by its id.

    Each bout runs from its own start.
    """
    rows = [
        (id, index, joined - bout.began, time - bout.began)
        for index, bout in enumerate(bouts)
        for id, joined in bout.joined.items()
    ]
    if not rows:
        return {}
    ids, bout = np.array([row[:2] for row in rows]).T
    joins, ends = np.array([row[2:] for row in rows]).T
    natural = 2 * np.pi * (RATES[0] + (RATES[1] - RATES[0]) * noise(ids, 4))
    phase = 2 * np.pi * noise(ids, 5)
    rate = natural
    for step in range(int(ends.max() / _STEP_S) + 1):
        now = step * _STEP_S
        lit = joins <= now
        sine = np.sin(phase)
        cosine = np.cos(phase)
        drawn = cosine * np.bincount(bout, sine * lit)[bout]
        drawn -= sine * np.bincount(bout, cosine * lit)[bout]
        pulled = natural + COUPLING * lit * drawn / np.maximum(np.bincount(bout, lit), 1)[bout]
        rate = np.where(now <= ends, pulled, rate)
        phase = phase + rate * np.clip(ends - now, 0, _STEP_S)
        if step % 8 == 7:
            yield None
    turns = zip((phase / (2 * np.pi) % 1).tolist(), (rate / (2 * np.pi)).tolist(), strict=True)
    return dict(zip(ids.tolist(), turns, strict=True))
