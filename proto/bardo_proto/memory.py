"""glibc keeps memory that is freed among live blocks, as a cache's is, until it is asked."""

import ctypes

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def give_back_memory() -> None:
    if _trim:
        _trim(ctypes.c_size_t(0))
