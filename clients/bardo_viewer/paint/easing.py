"""Soft starts and stops for what is drawn."""

import numpy as np
from numpy.typing import NDArray


def within(values: NDArray[np.floating], least: float, most: float) -> NDArray[np.floating]:
    """Do as `np.clip`, whose wrappers cost more than its work."""
    return np.asarray(np.minimum(np.maximum(values, least), most))


def smooth(value: float, start: float = 0.0, end: float = 1.0) -> float:
    """Say how far a value has come from one to the other, eased."""
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)
