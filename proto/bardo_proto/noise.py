"""Repeatable noise: a hash in place of a random generator, so that a replay looks the same."""

import zlib

_MASK = 2**64 - 1


def seed_of(name: str) -> int:
    return zlib.crc32(name.encode())


def unit_noise(seed: int, index: int) -> float:
    """Give a value in [0, 1) that depends only on its arguments (the SplitMix64 finaliser)."""
    bits = (seed * 0xD1342543DE82EF95 + index * 0x9E3779B97F4A7C15) & _MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
    return ((bits ^ bits >> 31) >> 11) / 2**53
