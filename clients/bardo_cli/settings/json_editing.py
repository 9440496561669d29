"""Another program's JSON is changed in place, so its comments and its layout stay as they were."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/|\ufeff', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def value_of(text: str) -> Any:
    """Raise ValueError, with the line, for what is not JSON with comments."""
    return json.loads(_without_comments(text))


def with_member(text: str, place: Place, key: str | None, value: object) -> str:
    """Add to the end of the object at `place` or, with no key, of the array."""
    bare = _without_comments(text)
    opening, members, closing = _container(bare, place)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = found[1] if (found := re.search(r"\n([ \t]+)\S", bare)) else "  "
    outer = re.match(r"[ \t]*", bare[bare.rfind("\n", 0, opening) + 1 :])
    margin = newline + (outer[0] if outer else "")
    label = "" if key is None else f"{json.dumps(key)}: "
    written = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", margin + unit)
    if members:
        return f"{text[: members[-1].end]},{written}{text[members[-1].end :]}"
    ending = "" if "\n" in text[opening:closing] else margin
    return text[: opening + 1] + written + ending + text[opening + 1 :]


def without_member(text: str, place: Place) -> str:
    bare = _without_comments(text)
    opening, members, closing = _container(bare, place[:-1])
    index = max(index for index, one in enumerate(members) if one.key == place[-1])
    gone = members[index]
    start = len(text[: gone.start].rstrip())
    # A comment that ends in this line's break would swallow what follows.
    start = gone.start if bare[start - 1] != text[start - 1] else start
    before, after = text[:start], text[gone.end :]
    if index:
        comma = bare.index(",", members[index - 1].end)
        return before[:comma] + before[comma + 1 :] + after
    if len(members) > 1:
        comma = bare.index(",", gone.end) - gone.end
        return before + after[:comma] + after[comma + 1 :]
    is_blank = start == opening + 1 and not text[gone.end : closing].strip()
    return before + (text[closing:] if is_blank else after)


def _without_comments(text: str) -> str:
    """Blank them out, so that every offset stays."""
    return _STRING_OR_COMMENT.sub(
        lambda m: m[0] if m[0][0] == '"' else re.sub(r"[^\n]", " ", m[0]), text
    )


def _container(bare: str, place: Place) -> tuple[int, list[_Member], int]:
    """Give the offset of its opening bracket, its members, and the offset of its closing one."""
    opening = _past_separators(bare, 0)
    members, closing = _members(bare, opening)
    for key in place:
        # Of two members with one key, the last counts.
        opening = [one for one in members if one.key == key][-1].value_start
        members, closing = _members(bare, opening)
    return opening, members, closing


def _members(bare: str, opening: int) -> tuple[list[_Member], int]:
    members: list[_Member] = []
    at = _past_separators(bare, opening + 1)
    while bare[at] not in "]}":
        start = at
        key: str | int = len(members)
        if bare[opening] == "{":
            key, at = _DECODER.raw_decode(bare, at)
            at = _past_separators(bare, at)
        _, end = _DECODER.raw_decode(bare, at)
        members.append(_Member(key, start, at, end))
        at = _past_separators(bare, end)
    return members, at


def _past_separators(bare: str, at: int) -> int:
    found = _SEPARATORS.match(bare, at)
    return found.end() if found else at
