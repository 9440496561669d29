"""Gaussian mutual information across every way of cutting the subsystems in two."""

import math
from typing import NamedTuple

import numpy as np

from bardo_daemon.golem.senses.subsystems import Sample
from bardo_daemon.signals.coherence_series import Array, ChannelSeries, courses
from bardo_daemon.signals.worker_task import TooFew

WINDOW = 64
LEAST_SAMPLES = 12


class Bipartition(NamedTuple):
    """A bipartition cuts the subsystems in two, with the information that the sides share."""

    nats: float
    # The smaller side, and the other.
    side: tuple[str, ...]
    rest: tuple[str, ...]


class CoherenceAnalysis(NamedTuple):
    """This holds the subsystems' covariance, and every bipartition of them."""

    samples: list[Sample]
    courses: dict[str, ChannelSeries]
    left_out: dict[str, str]
    shrinkage: float
    covariance: Array
    # The weakest first.
    cuts: list[Bipartition]


def cohesion(nats: float) -> float:
    """For one subsystem against the rest, this is the share of its variance that they explain."""
    return -math.expm1(-2 * nats)


def analyse(kept: list[Sample]) -> CoherenceAnalysis:
    samples = kept[-WINDOW:]
    if len(samples) < LEAST_SAMPLES:
        raise TooFew(f"Send more ticks: it has {len(samples)} of the {LEAST_SAMPLES} it needs.")
    found, left_out = courses(samples)
    if len(found) < 2:
        varies = f"Only {next(iter(found))} varies" if found else "No subsystem varies"
        raise TooFew(f"{varies}. Send two, such as heartbeat.tick with pe and daimon.appraisal.")
    changes = np.array([course.changes for course in found.values()])
    count, length = changes.shape
    # As if each subsystem had added one sample in which all were independent.
    shrinkage = count / (count + length)
    covariance = (1 - shrinkage) * (changes @ changes.T) / length + shrinkage * np.eye(count)
    return CoherenceAnalysis(
        samples, found, left_out, shrinkage, covariance, cuts_of(covariance, [*found])
    )


def cuts_of(covariance: Array, names: list[str]) -> list[Bipartition]:
    count = len(names)
    members = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    # Padded with the identity, every subset's block keeps its determinant and has one shape.
    blocks = np.where(members[:, :, None] & members[:, None, :], covariance, np.eye(count))
    logs = np.linalg.slogdet(blocks).logabsdet
    whole = 2**count - 1
    cuts = []
    for subset in range(1, 2 ** (count - 1)):
        sides = (
            tuple(name for bit, name in enumerate(names) if mask >> bit & 1)
            for mask in (subset, whole ^ subset)
        )
        nats = float(logs[subset] + logs[whole ^ subset] - logs[whole]) / 2
        cuts.append(Bipartition(max(nats, 0.0), *sorted(sides, key=len)))
    return sorted(cuts)


def own_ties(analysis: CoherenceAnalysis) -> dict[str, float]:
    """Give each subsystem's mutual information with all the others."""
    alone = {side: cut.nats for cut in analysis.cuts for side in (cut.side, cut.rest)}
    return {name: alone[name,] for name in analysis.courses}
