"""What only a span's relatives can tell: whose it is, and whether it repeats what a child said.

Children end before their parents. So what is below a span is known when it comes, but what is
above it only where they come together, as in a file.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from bardo_daemon.spans.calls import Call
from bardo_daemon.spans.privacy import short
from bardo_daemon.spans.span import Span, amount, word

_T = TypeVar("_T")
_AWAITED_PARENTS = 20_000
_TRACES = 5000
_RUNS = 1000
_MAX_ANCESTORS = 200
# Names are remembered for thousands of traces, and an attribute may have megabytes.
_NAME_CHARS = 1000
_AGENT = ("gen_ai.agent.name", "agent.name")
_APPLICATION = ("app.name", "openinference.project.name")
STATED = ("bardo.token_budget", "bardo.cost_budget", "bardo.context_window")


class RecentlyUsed(OrderedDict[str, _T], Generic[_T]):
    """This is a bounded mapping that forgets what was used longest ago."""

    def __init__(self, limit: int, make: Callable[[str], _T]) -> None:
        super().__init__()
        self._limit = limit
        self._make = make

    def use(self, key: str) -> _T:
        if key not in self:
            self[key] = self._make(key)
            if len(self) > self._limit:
                self.popitem(last=False)
        self.move_to_end(key)
        return self[key]


@dataclass
class PlacedSpan:
    """This is a span as it may be stored, with what it did and where it stands."""

    span: Span
    call: Call
    # Digests of what really went in and came out.
    asked: str | None
    got: str | None
    golem: str | None = None
    depth: int = 0
    # By how much the clock that dated it was fast.
    ahead_ns: int = 0
    below: set[str] = field(default_factory=set)
    stated: dict[str, float] = field(default_factory=dict)

    @property
    def mark(self) -> str:
        return f"tool {self.call.name}" if self.call.kind == "tool" else self.call.kind

    @property
    def is_call(self) -> bool:
        """Where two libraries trace one call, the inner span counts."""
        return self.call.kind != "other" and self.mark not in self.below

    @property
    def run(self) -> str:
        process = word(self.span.resource, "service.instance.id", "process.pid")
        return short(f"{word(self.span.resource, 'service.name')} {process or ''}", _NAME_CHARS)


@dataclass
class _Known:
    agent: str | None = None
    # Whether spans of it have already gone to a Golem that was named for want of an agent.
    is_nameless: bool = False
    stated: dict[str, float] = field(default_factory=dict)


class Lineage:
    """The lineage places each span among its relatives."""

    def __init__(self, by_agent: bool, default_golem: str | None) -> None:
        self._by_agent = by_agent
        self._default_golem = default_golem
        self._below = RecentlyUsed[set[str]](_AWAITED_PARENTS, lambda _: set())
        self._traces = RecentlyUsed(_TRACES, lambda _: _Known())
        self._runs = RecentlyUsed(_RUNS, lambda _: _Known())

    def place(self, steps: list[PlacedSpan]) -> None:
        """Fill in each one's Golem, depth, what is below it, and the limits stated for it."""
        by_key = {step.span.key: step for step in steps}
        traces = dict[str, list[PlacedSpan]]()
        for step in steps:
            step.depth = sum(1 for _ in _ancestors(step, by_key))
            step.below = self._below.pop(step.span.key, set())
            traces.setdefault(step.span.trace, []).append(step)
        for step in sorted(steps, key=lambda step: -step.depth):
            if parent := step.span.parent_key:
                above = by_key[parent].below if parent in by_key else self._below.use(parent)
                above |= _passed_up(step)
        for name, members in traces.items():
            trace = self._traces.use(name)
            for step in sorted(members, key=lambda step: step.depth):
                given = step.span.resource | step.span.attributes
                step.stated = {key: n for key in STATED if (n := amount(given, key))}
                trace.stated |= step.stated
                trace.agent = trace.agent or short(word(given, *_AGENT) or "", _NAME_CHARS) or None
            for step in members:
                run = self._runs.use(step.run)
                run.stated |= trace.stated
                run.agent = trace.agent or run.agent
                step.stated = run.stated | step.stated
                step.golem = self._golem_of(step, by_key, trace, run)

    def _golem_of(
        self, step: PlacedSpan, by_key: dict[str, PlacedSpan], trace: _Known, run: _Known
    ) -> str | None:
        given = step.span.attributes | step.span.resource
        service = word(given, "service.name")
        service = None if service and service.startswith("unknown_service") else service
        if service and not self._by_agent:
            return service
        names = (word(one.span.attributes, *_AGENT) for one in (step, *_ancestors(step, by_key)))
        agent = next(filter(None, names), None) or word(given, *_AGENT)
        if service:
            return agent or service
        # A parent that names its agent at last must not part the trace from its own beginning.
        if not trace.is_nameless and (agent := agent or trace.agent or run.agent):
            return agent
        trace.is_nameless = True
        return self._default_golem or word(given, *_APPLICATION)


def _ancestors(step: PlacedSpan, by_key: dict[str, PlacedSpan]) -> Iterator[PlacedSpan]:
    for _ in range(_MAX_ANCESTORS):
        if (parent := by_key.get(step.span.parent_key or "")) is None:
            return
        yield (step := parent)


def _passed_up(step: PlacedSpan) -> set[str]:
    call = step.call
    marks = step.below - {"failure"}
    if call.kind == "tool":  # an agent that a tool runs makes calls of its own
        marks &= {"call"}
    if call.kind != "other" or call.tokens:
        marks |= {step.mark, "call"}
    if call.kind == "model":
        marks |= {mark for mark, has in (("words", call.got), ("tokens", call.tokens)) if has}
    return marks | ({"failure"} if call.error else set())
