"""Readers of the values that a flag or the file may give. Each raises ValueError."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from bardo_proto.wire.typed_times import duration

_T = TypeVar("_T")
_LARGEST = 2**62


def text(value: object) -> str:
    """Its error does not quote the value, which may be a secret."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("must be a string or a number")
    if value == "" or "\0" in str(value):
        raise ValueError("cannot be empty, or hold a NUL")
    return str(value)


def advice(wrong: str, known: Iterable[str]) -> str:
    import difflib

    names = list(known)
    [nearest] = difflib.get_close_matches(wrong.lower(), names, 1, cutoff=0)
    return f"the nearest is {nearest} (known: {', '.join(names)})"


def switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{value!r} is neither true nor false")
    return value


def checked_text(check: Callable[[str], object]) -> Callable[[object], str]:
    """Make a reader that keeps a text as it was written, if `check` does not raise."""

    def read(value: object) -> str:
        check(text(value))
        return text(value)

    return read


def one_of(known: Collection[str]) -> Callable[[object], str]:
    def read(value: object) -> str:
        if (word := text(value).lower()) not in known:
            raise ValueError(f"cannot be {value!r}; {advice(word, known)}")
        return word

    return read


def or_off(read: Callable[[object], _T]) -> Callable[[object], _T | None]:
    """Let "off" stand for no value, so that a flag can undo what the file asks for."""
    return lambda value: None if value is False or value == "off" else read(value)


def several(read: Callable[[object], _T]) -> Callable[[object], tuple[_T, ...]]:
    def read_all(value: object) -> tuple[_T, ...]:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(dict.fromkeys(read(item) for item in items if item != "off"))

    return read_all


def seconds(value: object) -> float:
    if not (found := duration(text(value))):
        raise ValueError("must be longer than 0")
    return found


def age(value: object) -> float:
    """Someone who writes 30 may mean days, and would lose all but 30 seconds."""
    if text(value)[-1].isdigit():
        raise ValueError(f"{value!r} needs a unit, as in 30d or 12h")
    return seconds(value)


def size_bytes(value: object, least: int) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(b|ib)?|b)?", text(value).lower())
    if not found:
        raise ValueError(f"{value!r} is not a size such as 2GB or 500MiB")
    power = " kmgt".index(found[2] or " ")
    size: float = float(found[1]) * (1000 if found[3] == "b" else 1024) ** power
    if not least <= size < _LARGEST:
        wanted = f"a size such as 2GB or 500MiB, of at least {least:,} bytes"
        raise ValueError(f"{value!r} is {size:,.0f} bytes: give {wanted}")
    return round(size)


def count(value: object) -> int:
    if not (text(value).isdecimal() and 0 < int(text(value)) < _LARGEST):
        raise ValueError(f"{value!r} is not a whole number above 0")
    return int(text(value))


def fraction(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError(f"{value!r} is not a number from 0 to 1")
    return float(value)


def path(value: object, folder: Path) -> Path:
    try:
        return folder / Path(text(value)).expanduser()
    except RuntimeError:
        raise ValueError(f"{value!r} names a home directory that is not known") from None


def url(*schemes: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        written = text(value)
        try:
            parts = urlsplit(written)
            is_sound = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:
            is_sound = False
        if not is_sound or not written.isprintable() or " " in written:
            beginnings = " or ".join(f"{scheme}://" for scheme in schemes)
            raise ValueError(f"must be a URL that begins with {beginnings}, and names a host")
        return written

    return read
