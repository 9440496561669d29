"""The one way in which the viewer keeps a function's results."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, TypeVar

from numpy import ndarray

if TYPE_CHECKING:
    from functools import _lru_cache_wrapper

_T = TypeVar("_T")


class Freezable:
    """A result of this kind holds arrays of its own, and can make them read-only."""

    def freeze(self) -> None:
        raise NotImplementedError


def cached(most: int | None) -> Callable[[Callable[..., _T]], "_lru_cache_wrapper[_T]"]:
    """Keep the `most` latest results, or all of them.

    Every caller shares a result, so arrays and canvases are made read-only, in a tuple too.
    """

    def decorate(work: Callable[..., _T]) -> "_lru_cache_wrapper[_T]":
        @wraps(work)
        def read_only(*args: Any, **named: Any) -> _T:
            result = work(*args, **named)
            for part in result if isinstance(result, tuple) else (result,):
                if type(part) is ndarray:
                    part.setflags(write=False)
                elif isinstance(part, Freezable):
                    part.freeze()
            return result

        return lru_cache(most)(read_only)

    return decorate
