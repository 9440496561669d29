"""Noise for many cells at once: a hash of Golem, purpose, time and cell, so a replay repeats it."""

import numpy as np
from numpy.typing import NDArray

from bardo_proto.noise import seed_of, unit_noise
from bardo_viewer.paint.caching import cached

Floats = NDArray[np.floating]


@cached(64)
def random_share(name: str, index: int) -> float:
    """Give one value in [0, 1). Frame after frame asks for the same few."""
    return unit_noise(seed_of(name), index)


def hashed(name: str, step: int, indices: NDArray[np.integer]) -> NDArray[np.float32]:
    """Give a value in [0, 1) for each index."""
    salt = (seed_of(name) * 0x9E3779B97F4A7C15 + step * 0xD1342543DE82EF95) % 2**64
    bits = indices.astype(np.uint64) + np.uint64(salt)
    for shift in (31, 29):
        bits *= np.uint64(0xBF58476D1CE4E5B9)
        bits ^= bits >> np.uint64(shift)
    bits *= np.uint64(0x94D049BB133111EB)
    return (bits >> np.uint64(40)).astype(np.float32) / np.float32(2**24)


@cached(32)
def random_table(name: str, count: int, step: int = 0) -> Floats:
    """Give five values for each of `count` things."""
    return np.ascontiguousarray(hashed(name, step, np.arange(5 * count)).reshape(count, 5).T)


def glyphs_of(glyphs: str, choice: Floats) -> NDArray[np.uint32]:
    codes = np.frombuffer(glyphs.encode("utf-32-le"), np.uint32)
    return codes.take((choice * len(codes)).astype(np.intp), mode="clip")
