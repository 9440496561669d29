"""Markers as bipolar hypervectors. All come from a hash, so they are the same everywhere."""

import hashlib
import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bardo_daemon.golem.senses.marker_history import FeltMarker
from bardo_proto.model.snapshot import AXES

Vector = NDArray[np.int8]

DIMENSIONS = 10_240
_WORD = re.compile(r"[^\W_]+")
# Sharing these makes no two situations alike.
_SMALL_WORDS = frozenset(
    {"a", "an", "and", "at", "by", "for", "in", "is", "it", "of", "on", "the", "to", "with"}
)


@lru_cache(maxsize=512)
def atom(name: str) -> Vector:
    """Give the bits of SHAKE-256 of the name, the highest of each byte first: 1 is +1, and 0 is
    −1.
    """
    digest = hashlib.shake_256(name.encode()).digest(DIMENSIONS // 8)
    vector = np.unpackbits(np.frombuffer(digest, np.uint8)).astype(np.int8) * np.int8(2) - 1
    vector.flags.writeable = False
    return vector


def words_of(situation: str | None) -> list[str]:
    text = (situation or "").casefold()
    words = _WORD.findall(text) or text.split()
    return sorted(set(words) - _SMALL_WORDS or set(words))


def bundle(words: list[str]) -> NDArray[np.float64]:
    """Sum the words, so that the cosine of two bundles is about their shared words over √(n·m)."""
    total = np.zeros(DIMENSIONS)
    for word in words:
        total += atom(f"word:{word}")
    return total


def key_of(situation: str | None) -> Vector:
    return _majority(bundle(words_of(situation)), "tie:words")


def level(axis: str, value: float) -> Vector:
    """From -1 to 1, ever more of the low atom gives way to the high one."""
    turned = round((value + 1) / 2 * DIMENSIONS)
    return np.concatenate([atom(f"high:{axis}")[:turned], atom(f"low:{axis}")[turned:]])


def levels_of(feeling: FeltMarker) -> dict[str, float]:
    """Give only those that are known."""
    levels: dict[str, float] = dict(zip(AXES, feeling.pad, strict=True)) if feeling.pad else {}
    valence = feeling.marker.valence
    return levels if valence is None else levels | {"valence": valence}


def encode(feeling: FeltMarker) -> Vector:
    total = np.zeros(DIMENSIONS)
    for axis, value in levels_of(feeling).items():
        total += level(axis, value)
    return key_of(feeling.marker.situation) * _majority(total, "tie:levels")


def likeness(vector: Vector, situation: str | None, axis: str) -> NDArray[np.float64]:
    """Unbind the situation, and give the cosine with each level of the axis, from -1 to 1."""
    unbound = (vector * key_of(situation)).astype(np.float64)
    low, high = unbound * atom(f"low:{axis}"), unbound * atom(f"high:{axis}")
    return np.asarray((low.sum() + np.concatenate([[0], np.cumsum(high - low)])) / DIMENSIONS)


def decode(vector: Vector, situation: str | None, axis: str) -> float:
    return 2 * int(likeness(vector, situation, axis).argmax()) / DIMENSIONS - 1


def cosine(one: NDArray[np.number], other: NDArray[np.number]) -> float:
    """The sums are of small whole numbers, and so exact in any order."""
    a = np.asarray(one, np.float64)
    b = np.asarray(other, np.float64)
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def as_hex(vector: Vector) -> str:
    return np.packbits(vector > 0).tobytes().hex()


def _majority(total: NDArray[np.float64], tie: str) -> Vector:
    return np.where(total == 0, atom(tie), np.sign(total)).astype(np.int8)
