"""Work that may take long. It yields every few milliseconds, so that frames can go out between."""

from collections.abc import Generator
from concurrent.futures import Future, wait
from typing import Any, TypeVar, cast

_T = TypeVar("_T")
# It yields a future to wait for it.
Job = Generator[Future[Any] | None, None, _T]


def finish(job: Job[_T]) -> _T:
    while True:
        try:
            if awaited := next(job):
                wait([awaited])
        except StopIteration as done:
            return cast(_T, done.value)
