"""A transcript is a run as a person reads it: its prompts, calls, waits, spells and endings."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from bardo_proto.model.runs import CallOutcome, Tokens

StepKind = Literal["prompt", "model", "call", "waiting", "stuck", "ending"]
# A step's place in its run is its start, and then the position at which it was first heard of.
StepKey = tuple[float, int]


class FileEdit(Struct, frozen=True):
    """An edit is what a call did to one file. Each line of its diff opens with +, - or a space."""

    path: str
    diff: str


class Step(Struct, frozen=True, omit_defaults=True):
    """A step is one entry of a transcript. Its texts keep their lines, and are not yet safe."""

    kind: StepKind
    key: StepKey
    # This is the last row that it has words from, and that row's time.
    position: int
    time: float
    # This is the tool or the model; for an ending, the run's status.
    name: str = ""
    seconds: float | None = None
    outcome: CallOutcome | None = None
    agent: str | None = None
    # This counts the sub-agents that it lies within.
    depth: int = 0
    # This is the prompt, the reply or the reason; for a call, its arguments on one line.
    text: str | None = None
    input: str | None = None
    output: str | None = None
    error: str | None = None
    edits: tuple[FileEdit, ...] = ()
    # Two calls with the same digest were given the same input.
    digest: str | None = None
    is_tool: bool = False
    tokens: Tokens | None = None
    usd: float | None = None
    # These count the tool calls and the tokens that a stuck spell took.
    spent: tuple[int, int] | None = None
    # This is the run's pleasure just after it.
    pleasure: float | None = None
    # Some of its text was left out.
    is_cut: bool = False

    @property
    def started(self) -> float:
        return self.key[0]

    @property
    def has_failed(self) -> bool:
        return self.outcome == "failed"


def waterfall(steps: Sequence[Step], until: float) -> list[tuple[float, float]]:
    """Give each step's start and length, as shares of the time that they take together.

    A step that is still open lasts `until` then. Idle time is cut short, or a night between two
    prompts would leave no room for the calls.
    """
    lengths = [_length(step, until) for step in steps]
    longest_gap = max(lengths, default=0.0) / 4
    starts = []
    reached = steps[0].started if steps else 0.0
    skipped = reached
    for step, length in zip(steps, lengths, strict=True):
        skipped += max(step.started - reached - longest_gap, 0.0)
        starts.append(step.started - skipped)
        reached = max(reached, step.started + length)
    whole = (reached - skipped) or 1.0
    return [(start / whole, length / whole) for start, length in zip(starts, lengths, strict=True)]


def _length(step: Step, until: float) -> float:
    is_open = step.seconds is None and (step.outcome == "open" or step.kind == "waiting")
    return max(until - step.started, 0.0) if is_open else step.seconds or 0.0
