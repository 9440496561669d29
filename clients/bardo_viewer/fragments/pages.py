"""A fragment that is too long for its one line is shown there a page at a time."""

from bardo_viewer.paint.caching import cached
from bardo_viewer.paint.typeset import width_of, wrap

# Any more would pass too quickly to be read.
_MOST_PAGES = 4
# An ellipsis on each side.
_MARKS = 2
_UNBROKEN_SPACE = "_"


def parts_of(text: str) -> tuple[tuple[str, ...], str]:
    """Give a fragment's lines, and its credit if it has one."""
    *lines, last = text.split("\n")
    return (tuple(lines), last) if last.startswith("after ") else ((*lines, last), "")


@cached(4)
def pages_of(text: str, width: int) -> tuple[str, ...]:
    """Give pages of about the same length, or none if there is too little room."""
    lines, credit = parts_of(text)
    words = " ".join(lines)
    if credit:
        words += " " + f"({credit})".replace(" ", _UNBROKEN_SPACE)
    room = width if width_of(words) <= width else width - _MARKS
    longest = max(map(width_of, words.split(" ")))
    if room < longest or (count := len(wrap(words, room))) > _MOST_PAGES:
        return ()
    ways = (wrap(words, most) for most in range(max(width_of(words) // count, longest), room + 1))
    pages = next(way for way in ways if len(way) == count)
    return tuple("…\n…".join(pages).replace(_UNBROKEN_SPACE, " ").split("\n"))
