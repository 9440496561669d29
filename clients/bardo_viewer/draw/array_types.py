"""These are the array types of drawing, and quick sums on bytes."""

import numpy as np
from numpy.typing import NDArray

from bardo_viewer.body.noise import Floats

Bytes = NDArray[np.uint8]
Indices = NDArray[np.intp]
Codes = NDArray[np.uint32]
Mask = NDArray[np.bool_]
# Looking one up is much quicker than making it.
_BYTES = [np.uint8(value) for value in range(256)]


def looked_up(table: Bytes, places: Bytes) -> Bytes:
    """Look bytes up, many times quicker than `take`, which would first widen every place."""
    found = bytearray(places).translate(table.tobytes())
    return np.frombuffer(found, np.uint8).reshape(places.shape)


def as_bytes(share: Floats) -> Bytes:
    return np.asarray(np.clip(share * 255, 0, 255).astype(np.uint8))


def turn_as_byte(turns: float) -> np.uint8:
    return _BYTES[int(turns % 1 * 256) % 256]
