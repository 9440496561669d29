"""Whatever is remembered by a name from outside must have a bound."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

_K = TypeVar("_K")
_T = TypeVar("_T")


class RecentlyUsed(OrderedDict[_K, _T]):
    """This is a bounded mapping that forgets what was used longest ago."""

    def __init__(self, limit: int, make: Callable[[_K], _T]) -> None:
        super().__init__()
        self._limit = limit
        self._make = make

    def use(self, key: _K) -> _T:
        if key not in self:
            self[key] = self._make(key)
            if len(self) > self._limit:
                self.popitem(last=False)
        self.move_to_end(key)
        return self[key]
