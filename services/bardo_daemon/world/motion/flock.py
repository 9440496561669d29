"""Separation, alignment and cohesion (Reynolds, 1987), among the nearest in place and in mood."""

import math
from typing import NamedTuple

import numpy as np

from bardo_daemon.common.resumable_jobs import Job
from bardo_daemon.world.motion.common import Floats, fitted, homes, nearest, noise, remembered
from bardo_daemon.world.rules.agreement import FLIGHT_S
from bardo_daemon.world.state import Bird

STEP_S = 0.1
_NEIGHBOURS = 7
_LOOK_EVERY = 5
# Moods this far apart hardly heed each other.
_KINSHIP = 0.6
_SPEED = 0.38
_SEPARATION = 1.6
_ALIGNMENT = 3.0
_COHESION = 1.4
_FENCE = 9.0


class FlockPaths(NamedTuple):
    """These are a flock's places and its alignment at each step."""

    # By step, bird and axis.
    places: Floats
    # By step: how well each bird's heading agrees with its neighbours', from -1 to 1.
    alignment: Floats


@remembered
def fly(birds: tuple[Bird, ...]) -> Job[FlockPaths]:
    steps = round(FLIGHT_S / STEP_S) + 1
    flown = FlockPaths(np.zeros((steps, len(birds), 2)), np.zeros(steps))
    if not birds:
        return flown
    ids, plots, seats = np.array([(bird.id, bird.plot, bird.seat) for bird in birds]).T
    moods = np.array([bird.pad for bird in birds])
    place = 0.8 * fitted(homes(plots, seats)) @ np.array([1, 1j])
    heading = np.exp(2j * np.pi * noise(ids, 3))
    speed = _SPEED * (1 + 0.3 * moods[:, 1])
    room = 0.75 / math.sqrt(len(birds))
    for step in range(steps):
        flown.places[step] = np.stack([place.real, place.imag], 1)
        if step % _LOOK_EVERY == 0:
            near = yield from nearest(np.hstack([flown.places[step], moods]), _NEIGHBOURS)
            kin = np.exp(-np.square(moods[:, None] - moods[near]).sum(2) / _KINSHIP**2)
            kin /= np.maximum(kin.sum(1, keepdims=True), 1.0)
        toward = place[near] - place[:, None]
        theirs = (kin * heading[near]).sum(1)
        flown.alignment[step] = (theirs * heading.conj()).real.mean()
        crowding = (toward / room * np.exp(-np.square(np.abs(toward) / room))).sum(1)
        middle = (kin * toward).sum(1)
        steer = _ALIGNMENT * theirs - _SEPARATION * crowding
        steer += _COHESION * middle / (np.abs(middle) + room)
        # The edge of the sky turns them back.
        steer -= _FENCE * place * np.maximum(np.abs(place) - 0.58, 0) * 2
        heading = heading + STEP_S * steer
        heading /= np.abs(heading) + 1e-12
        place = place + STEP_S * speed * heading
        yield None
    return FlockPaths(flown.places.clip(-1, 1), flown.alignment)
