"""An agent's short strings, made safe and bounded on their way into the state."""

from functools import lru_cache

from bardo_proto.text import safe_text

_MAX_LABEL_CHARS = 40
_MAX_PHRASE_CHARS = 200


def label(written: str | None) -> str | None:
    return _label(written[: _MAX_LABEL_CHARS + 1]) if written else None


@lru_cache(maxsize=1024)
def _label(written: str) -> str | None:
    return safe_text(written, _MAX_LABEL_CHARS).strip().lower() or None


def tier(written: str | None) -> str | None:
    name = label(written)
    return name and name.upper()


def verdict(said: str | bool | None) -> str | None:
    return ("yes" if said else "no") if isinstance(said, bool) else label(said)


def phrase(written: str | int | None) -> str | None:
    if type(written) is str and len(written) <= _MAX_PHRASE_CHARS and written.isprintable():
        return written or None
    return None if written is None else safe_text(str(written), _MAX_PHRASE_CHARS) or None
