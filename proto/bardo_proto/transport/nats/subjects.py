"""Subjects, `bardo.events.[GROUP.]GOLEM`, and the headers of their messages."""

import functools
import re
from itertools import zip_longest
from urllib.parse import quote, unquote

from bardo_proto.text import golem_name

PREFIX = "bardo.events."
EVERYTHING = f"{PREFIX}>"

ID_HEADER = "Nats-Msg-Id"
# Seconds from the hand-over to the sending. It also marks the id as one that never recurs.
AGE_HEADER = "Bardo-Age"
DROPPED_HEADER = "Bardo-Dropped"
# The body has an event on each line. For each: milliseconds from the first one's hand-over.
LINES_HEADER = "Bardo-Lines"
# For each of those lines, how far its number in the run is past the first one's.
NUMBERS_HEADER = "Bardo-Numbers"

_TOKEN = r"[^\s.*>]+"
_FILTER = re.compile(rf"{re.escape(PREFIX)}(?:(?:{_TOKEN}|\*)\.)*(?:{_TOKEN}|\*|>)")
_MOST_TOKENS = 16


@functools.lru_cache(4096)
def subject_of(golem: str, group: str | None = None) -> str:
    token = quote(golem, safe="").replace(".", "%2E")
    return f"{PREFIX}{group}.{token}" if group else f"{PREFIX}{token}"


@functools.lru_cache(4096)
def golems_in(subject: str) -> list[str]:
    """Give the Golems that a subject may name, the last token first.

    A client may also have left the dots of a name as they are.
    """
    tokens = [unquote(token) for token in subject.removeprefix(PREFIX).split(".")]
    counts = range(1, min(len(tokens), _MOST_TOKENS) + 1)
    return [golem_name(".".join(tokens[-count:]) or "?") for count in counts]


def checked_filter(text: str) -> str:
    if not (_FILTER.fullmatch(text) and text.isprintable()):
        raise ValueError(f"{text!r} is not a subject under {PREFIX[:-1]}, such as {PREFIX}north.>")
    return text


def overlap(one: str, other: str) -> bool:
    """Say whether some subject matches both filters."""
    for ours, theirs in zip_longest(one.split("."), other.split(".")):
        if ours is None or theirs is None:
            return False
        if ">" in (ours, theirs):
            return True
        if ours != theirs and "*" not in (ours, theirs):
            return False
    return True
