"""Two runs are compared by their tool calls, to show where they diverge."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from bardo_cli.output.printing import counted
from bardo_cli.reports.document import RunStory, Section
from bardo_cli.reports.sections import facts
from bardo_proto.model.transcript import Step

_MOST_ROWS = 60
# Aligning takes time by the square of the calls.
_MOST_ALIGNED = 2000
_CALL_CHARS = 160


def _calls(story: RunStory) -> list[Step]:
    return [step for step in story.steps if step.is_tool]


def _identity(step: Step) -> tuple[object, ...]:
    return step.name, step.input or step.digest, step.outcome


def shared_calls(one: RunStory, other: RunStory) -> int | None:
    """Count the calls that both made before they diverged, or give None if they never did."""
    pairs = zip_longest(map(_identity, _calls(one)), map(_identity, _calls(other)))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), None)


def compared(one: RunStory, other: RunStory) -> Iterator[Section]:
    first, second = facts(one), facts(other)
    rows = [(name, first.get(name, "-"), second.get(name, "-")) for name in first | second]
    yield Section("Side by side", [], ("", "A", "B"), tuple(rows))
    if (shared := shared_calls(one, other)) is None:
        yield Section(
            "Where they diverge", ["They made the same tool calls, with the same outcomes."]
        )
        return
    differences = [*_aligned(_calls(one), _calls(other), shared)]
    said = [f"They diverge at tool call {shared + 1}, after {counted(shared, 'call')} in common."]
    said += [f"The first {_MOST_ROWS} rows are listed."] * (len(differences) > _MOST_ROWS)
    yield Section(
        "Where they diverge",
        said,
        ("Run", "Call", "Outcome", "What"),
        tuple(differences[:_MOST_ROWS]),
    )


def _aligned(one: list[Step], other: list[Step], start: int) -> Iterator[tuple[str, ...]]:
    sides = one[start : start + _MOST_ALIGNED], other[start : start + _MOST_ALIGNED]
    first, second = ([*map(_identity, side)] for side in sides)
    for tag, a0, a1, b0, b1 in SequenceMatcher(None, first, second, autojunk=False).get_opcodes():
        if tag == "equal":
            yield "both", "", "", f"the same {counted(a1 - a0, 'call')}"
            continue
        for a, b in zip_longest(range(a0, a1), range(b0, b1)):
            for label, side, at in zip("AB", sides, (a, b), strict=True):
                if at is not None:
                    yield label, str(start + at + 1), side[at].outcome or "", _words(side[at])


def _words(step: Step) -> str:
    call = f"{step.name}({(step.text or '')[:_CALL_CHARS]})"
    return f"{call} → {step.error[:_CALL_CHARS]}" if step.error else call
