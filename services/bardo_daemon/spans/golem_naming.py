"""Each span belongs to a Golem, and has the limits that its trace or its process states."""

from dataclasses import dataclass, field

from bardo_daemon.common.recently_used import RecentlyUsed
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.spans.reading import AGENT_KEYS, ReadSpan
from bardo_daemon.spans.span import amount, word
from bardo_daemon.spans.trace_tree import TraceTree
from bardo_proto.text import golem_name

_TRACES = 5000
_PROCESSES = 1000
_APPLICATION = ("app.name", "openinference.project.name")
_LIMITS = ("token_budget", "cost_budget", "context_window")


@dataclass
class _Known:
    agent: str | None = None
    # Spans of it have already gone to a Golem that was named for want of an agent.
    is_nameless: bool = False
    limits: dict[str, float] = field(default_factory=dict)


class Owners:
    """This names each span's Golem, and gives its ending the limits that hold for it."""

    def __init__(self, settings: TraceSettings, default_golem: str | None) -> None:
        self._settings = settings
        self._default_golem = default_golem
        self._traces = RecentlyUsed[str, _Known](_TRACES, lambda _: _Known())
        self._processes = RecentlyUsed[object, _Known](_PROCESSES, lambda _: _Known())

    def place(self, members: list[ReadSpan], tree: TraceTree) -> None:
        """Place spans of one trace that are in its tree already, given with the earliest first."""
        trace = self._traces.use(tree.trace)
        for one in members:
            trace.limits |= _limits_of(one)
            trace.agent = trace.agent or _agent_of(one)
        budgets = {name: getattr(self._settings, name) for name in _LIMITS[:2]}
        for one in members:
            process = self._processes.use((one.node.service, one.node.process))
            process.limits |= trace.limits
            process.agent = trace.agent or process.agent
            name = self._golem_of(one, tree, trace, process)
            one.node.golem = golem_name(name) if name else None
            for limit, value in (budgets | process.limits | _limits_of(one)).items():
                setattr(one.ending, limit, value if one.node.spends else None)

    def _golem_of(
        self, one: ReadSpan, tree: TraceTree, trace: _Known, process: _Known
    ) -> str | None:
        service = one.node.service
        service = None if service and service.startswith("unknown_service") else service
        if service and self._settings.golem_by != "agent":
            return service
        above = (
            node.agent for node in tree.ancestors(one.node) if node.is_agent or node.kind == "other"
        )
        agent = _agent_of(one) or next(filter(None, above), None)
        if service:
            return agent or service
        # A parent that names its agent at last must not part the trace from its own beginning.
        if not trace.is_nameless and (agent := agent or trace.agent or process.agent):
            return agent
        trace.is_nameless = True
        return self._default_golem or word(one.span.attributes | one.span.resource, *_APPLICATION)


def _agent_of(one: ReadSpan) -> str | None:
    return one.node.agent if word(one.span.resource | one.span.attributes, *AGENT_KEYS) else None


def _limits_of(one: ReadSpan) -> dict[str, float]:
    given = one.span.resource | one.span.attributes
    return {name: value for name in _LIMITS if (value := amount(given, f"bardo.{name}"))}
