"""Work that may take long. It yields every few milliseconds, so that frames can go out between."""

from collections.abc import Generator
from typing import TypeVar, cast

_T = TypeVar("_T")
Job = Generator[None, None, _T]


def finish(job: Job[_T]) -> _T:
    while True:
        try:
            next(job)
        except StopIteration as done:
            return cast(_T, done.value)
