"""A run is stuck when it repeats itself, or meets the same failure again, with no progress."""

from collections.abc import Sequence
from typing import NamedTuple

from bardo_daemon.runs.call_records import CallRecord

_LONGEST_CYCLE = 4
# Different attempts, and repeats with other work between them, get so many more chances.
_MORE_FOR_VARIED = 2
# Repeats are sought among this many calls for each that it takes.
_LOOKBACK = 6


class Repetition(NamedTuple):
    """A repetition is the calls that repeat, with words that follow the last one's name."""

    calls: Sequence[CallRecord]
    words: str


def repetition_in(recent: Sequence[CallRecord], least: int) -> Repetition | None:
    """Find the repetition that the last call completes. It takes `least` repeats in a row."""
    last = recent[-1]
    if last.outcome not in ("ok", "failed") or not (last.is_action or last.kind == "model"):
        return None
    alike = [
        one
        for one in recent
        if (one.is_action if last.is_action else one.kind == last.kind)
        and one.outcome in ("ok", "failed")
    ][-_LOOKBACK * (least + _MORE_FOR_VARIED) :]
    return (
        _in_a_row(alike, least)
        or _same_failure(alike, least + _MORE_FOR_VARIED)
        or _going_back(alike, least + _MORE_FOR_VARIED)
    )


def unmended_failures(recent: Sequence[CallRecord], call: CallRecord) -> list[CallRecord]:
    """Give the failures of what this call attempts, since that last succeeded."""
    found = []
    for one in reversed(recent):
        if one.attempt == call.attempt:
            if one.outcome == "ok":
                break
            found += [one] if one.has_failed else []
    return found[::-1]


def is_new(call: CallRecord, recent: Sequence[CallRecord]) -> bool:
    return not any(_is_same(call, one) for one in recent)


def _is_same(one: CallRecord, other: CallRecord) -> bool:
    """Without its input and its result, one call of a tool looks like any other."""
    if (one.name, one.outcome, one.digests.input) != (
        other.name,
        other.outcome,
        other.digests.input,
    ):
        return False
    if one.has_failed:
        return one.digests.failure == other.digests.failure
    # A service that does one thing for each task repeats nothing.
    is_known = one.digests.input is not None and one.turn == other.turn
    return is_known and one.digests.output == other.digests.output


def _in_a_row(calls: Sequence[CallRecord], least: int) -> Repetition | None:
    for size in range(1, _LONGEST_CYCLE + 1):
        length = size
        while length < len(calls) and _is_same(calls[-1 - length], calls[-1 - length + size]):
            length += 1
        if (times := length // size) >= least:
            if size > 1:
                words = f"is in a cycle of {size} calls that has come round {times} times"
            elif calls[-1].has_failed:
                words = f"has failed the same way {times} times"
            else:
                words = f"has given the same result {times} times"
            return Repetition(calls[-length:], words)
    return None


def _same_failure(calls: Sequence[CallRecord], least: int) -> Repetition | None:
    last = calls[-1]
    if not last.has_failed:
        return None
    same = []
    mended = set()
    for one in reversed(calls):
        if one.outcome == "ok":
            mended.add(one.attempt)
        elif (one.name, one.digests.failure) == (last.name, last.digests.failure):
            if one.attempt in mended:
                break
            same.append(one)
    if len(same) < least:
        return None
    return Repetition(same[::-1], f"has met the same failure {len(same)} times")


def _going_back(calls: Sequence[CallRecord], least: int) -> Repetition | None:
    """Find a stretch in which most calls only do again what was done, with the same results."""
    stretch = calls[-(least + _MORE_FOR_VARIED) :]
    first = len(calls) - len(stretch)
    again = [one for at, one in enumerate(stretch, first) if not is_new(one, calls[:at])]
    if len(again) < least or again[-1] is not calls[-1]:
        return None
    return Repetition(again, f"is one of {len(again)} recent calls that only repeat earlier ones")
