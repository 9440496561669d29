"""What lets a result be kept: for a scene's life, or from one frame to the next."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property", "coarse"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """That of Python 3.11 takes a lock, which costs more than most of what a scene keeps."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, owner: Any, _: type) -> Any:
            if owner is None:
                return self
            value = owner.__dict__[self._name] = self._compute(owner)
            return value


def coarse(value: float, steps: int) -> float:
    """To the nearest of so many steps a unit: a drawing is kept only while its inputs are."""
    return round(value * steps) / steps
