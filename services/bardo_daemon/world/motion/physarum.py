"""Tubes that thicken with their flow and wither without it, after Tero and others (2010).

Every exchange between two Golems is a flow that the whole mesh may carry. They are solved
together, with a few sets of random signs: the mean square of such sums is the sum of the squares.
"""

from typing import NamedTuple

import numpy as np

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.world.motion.common import Floats, Indices, noise, remembered

SPEED = 100.0
# A tube with no flow thins by 1/e in this much of the model's time.
WITHER_S = 400.0
STEPS = 40
_SIGN_SETS = 4
_MOST_ITERATIONS = 25
EXPONENT = 1.8
_STRONG_FLOW = 2.0
_FIRST = 0.5
_THINNEST = 1e-3


class Mesh(NamedTuple):
    """A mesh holds the tubes and flows that a Physarum run starts from."""

    size: int
    tubes: tuple[tuple[int, int], ...]
    # Source, sink and amount.
    flows: tuple[tuple[int, int, float], ...]
    duration_s: float


@remembered
def grow(mesh: Mesh) -> Job[Floats]:
    """Give each tube's conductivity, from 0 to 1, at the start and after each step."""
    frames = np.full((STEPS + 1, len(mesh.tubes)), _FIRST)
    if not mesh.flows:
        return frames
    sets = np.arange(_SIGN_SETS)[:, None]
    # The sets are solved as one mesh of that many copies.
    tail, head = ((end + sets * mesh.size).ravel() for end in np.array(mesh.tubes).T)
    sources, sinks, amounts = np.array(mesh.flows).T
    signs = np.where(noise(np.arange(len(amounts)) * _SIGN_SETS + sets, 2) < 0.5, -1, 1)
    poured = (signs * amounts * _STRONG_FLOW / np.quantile(amounts, 0.9)).ravel()
    into, out_of = ((end.astype(np.intp) + sets * mesh.size).ravel() for end in (sources, sinks))
    size = mesh.size * _SIGN_SETS
    supply = np.asarray(np.bincount(into, poured, size) - np.bincount(out_of, poured, size), float)
    pressure = np.zeros(size)
    rate = mesh.duration_s * SPEED / STEPS / WITHER_S
    for step in range(STEPS):
        width = np.tile(frames[step], _SIGN_SETS)
        pressure = yield from _pressures(tail, head, width, supply, pressure)
        flows = (width * (pressure[tail] - pressure[head])).reshape(_SIGN_SETS, -1)
        fed = np.square(flows).mean(0) ** (EXPONENT / 2)
        grown = frames[step] + rate * (fed / (1 + fed) - frames[step])
        frames[step + 1] = np.maximum(grown, _THINNEST)
    return frames


def _pressures(
    tail: Indices, head: Indices, width: Floats, supply: Floats, guess: Floats
) -> Job[Floats]:
    """Solve Kirchhoff's law, by conjugate gradients from the last step's answer."""
    size = len(supply)

    def outflow(pressure: Floats) -> Floats:
        flow = width * (pressure[tail] - pressure[head])
        return np.asarray(np.bincount(tail, flow, size) - np.bincount(head, flow, size), float)

    scale = 1 / (np.bincount(tail, width, size) + np.bincount(head, width, size) + 1e-12)
    pressure = guess
    residual = supply - outflow(guess)
    direction = residual * scale
    error = (residual * direction).sum()
    for _ in range(_MOST_ITERATIONS):
        pushed = outflow(direction)
        if error < 1e-10 or (curve := (direction * pushed).sum()) <= 0:
            break
        pressure = pressure + error / curve * direction
        residual = residual - error / curve * pushed
        before = error
        error = (residual * residual * scale).sum()
        direction = residual * scale + error / before * direction
        yield None
    return pressure
