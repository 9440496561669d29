"""Only a span's relatives can tell whether it is a call, and of which run and agent.

Spans come in any order. So the tree says how each one stands now, and which ones a newcomer may
have changed. Once all have come, the answers no longer depend on their order.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from bardo_proto.events.runs import Outcome

_MAX_ANCESTORS = 200


class Node(Struct, omit_defaults=True):
    """A node is what a span says of itself. It is stored with the span."""

    id: str
    start_ns: int
    end_ns: int
    kind: str = "other"
    name: str = ""
    parent: str | None = None
    service: str | None = None
    golem: str | None = None
    conversation: str | None = None
    process: str | None = None
    agent: str | None = None
    is_agent: bool = False
    is_entry: bool = False
    # Its failure is that of the call above it.
    is_part: bool = False
    # This says what it has paused to ask a person for.
    asks: str | None = None
    spends: bool = False
    speaks: bool = False
    outcome: Outcome = "ok"
    error: str | None = None

    @property
    def is_paused(self) -> bool:
        return self.asks is not None

    @property
    def mark(self) -> str:
        return f"tool {self.name}" if self.kind == "tool" else self.kind


class Standing(NamedTuple):
    """This is how a span stands among those that are known. With no `kind` it is no call."""

    run: str
    kind: str | None
    parent: str | None
    agent: str | None
    outcome: Outcome
    error: str | None


class TraceTree:
    """The tree holds the spans of one trace. A span is no relative of another service's."""

    def __init__(self, trace: str) -> None:
        self.trace = trace
        self.nodes: dict[str, Node] = {}
        # This is how each span stood when its events were last made.
        self.told: dict[str, Standing] = {}
        self._children = defaultdict[str, list[Node]](list)
        self._below = defaultdict[str, set[str]](set)
        # By service, this is the earliest span that names a conversation.
        self._naming: dict[str | None, Node] = {}
        self._changed: dict[str, Node] = {}

    def add(self, node: Node) -> None:
        self.nodes[node.id] = node
        self._children[node.parent or ""].append(node)
        for child in self.children(node):
            self._below[node.id] |= self._passed_up(child)
        self._changed |= {one.id: one for one in (node, *self._descendants(node))}
        for child in self._children.get(node.id, ()):
            if child.service != node.service:  # it now proves to be the top of its own part
                self._changed |= {one.id: one for one in (child, *self._descendants(child))}
        lower = node
        for upper in self.ancestors(node):
            self._below[upper.id] |= self._passed_up(lower)
            self._changed[upper.id] = lower = upper
        naming = self._naming.get(node.service)
        if node.conversation and (naming is None or _order(node) < _order(naming)):
            self._naming[node.service] = node
            if naming is None or naming.conversation != node.conversation:
                self._changed |= self.nodes

    def take_changed(self) -> list[Node]:
        changed = sorted(self._changed.values(), key=lambda node: (node.end_ns, node.id))
        self._changed = {}
        return changed

    def children(self, node: Node) -> list[Node]:
        return [one for one in self._children.get(node.id, ()) if one.service == node.service]

    def ancestors(self, node: Node) -> Iterator[Node]:
        seen = {node.id}
        while len(seen) <= _MAX_ANCESTORS and (parent := self.nodes.get(node.parent or "")):
            if parent.id in seen or parent.service != node.service:
                return
            seen.add(parent.id)
            yield (node := parent)

    def is_top(self, node: Node) -> bool:
        """Say whether a span is its service's whole part of a turn."""
        if parent := self.nodes.get(node.parent or ""):
            return parent.service != node.service
        return node.parent is None or node.is_entry

    def has_below(self, node: Node, mark: str) -> bool:
        return mark in self._below.get(node.id, ())

    def standing(self, node: Node) -> Standing:
        above = [*self.ancestors(node)]
        parent = next(
            (one.id for one in above if one.kind == "tool" and one.mark != node.mark), None
        )
        agent = next((one.agent for one in (node, *above) if one.agent), None)
        told = node
        if node.kind != "other" and node.outcome == "ok":
            parts = (one for one in self.children(node) if one.is_part and one.outcome != "ok")
            told = min(parts, key=_order, default=node)
        run = self._run_of(node, above)
        return Standing(run, self._kind_of(node), parent, agent, told.outcome, told.error)

    def last_word(self, top: Node) -> Node:
        """Find the span that says how a turn ended, since a framework may leave its top as OK."""
        node = top
        for _ in range(_MAX_ANCESTORS):
            if node.outcome != "ok" or node.is_paused:
                return node
            working = (c for c in self.children(node) if self._passed_up(c) or c.is_paused)
            last = max(working, key=lambda one: (one.end_ns, one.id), default=None)
            if last is None or (last.kind not in ("other", "model") and not last.is_paused):
                return top
            node = last
        return top

    def pause_in(self, top: Node) -> Node | None:
        """Find a pause for a person after which no call began."""
        below = [top, *self._descendants(top)]
        pause = min((one for one in below if one.is_paused), key=_last_first, default=None)
        began = (one.start_ns for one in below if one.kind != "other" and not one.is_paused)
        return pause if pause and max(began, default=0) < pause.end_ns else None

    def _is_call(self, node: Node) -> bool:
        """Where two libraries trace one call, the inner span counts."""
        return node.kind != "other" and not node.is_paused and not self.has_below(node, node.mark)

    def _kind_of(self, node: Node) -> str | None:
        if self._is_call(node):
            return node.kind
        # An agent's span sums up the calls below it, unless none of them has counts or words.
        counted_by = "embedding" if node.kind == "embedding" else "tokens"
        if node.spends and not self.has_below(node, counted_by):
            return "agent"
        if node.kind == "model" and node.speaks and not self.has_below(node, "words"):
            return None if node.spends else "agent"
        # Where nothing is marked as a call, a whole trace is one.
        is_bare = self.is_top(node) and not (self.has_below(node, "call") or node.is_paused)
        return "other" if is_bare else None

    def _run_of(self, node: Node, above: list[Node]) -> str:
        chain = [node, *above]
        naming = self._naming.get(node.service)
        stating = [at for at, one in enumerate(chain) if one.conversation]
        # One trace may hold several conversations, but a sub-agent's own id makes none.
        if stating and self.is_top(chain[-1]):
            outer = chain[stating[-1] + 1 :]
            if not any(one.is_agent or one.kind != "other" for one in outer):
                naming = chain[stating[-1]]
        return (naming.conversation if naming else None) or node.process or self.trace

    def _descendants(self, node: Node) -> list[Node]:
        found = {node.id: node}
        waiting = [node]
        while waiting:
            fresh = [one for one in self.children(waiting.pop()) if one.id not in found]
            found |= {one.id: one for one in fresh}
            waiting += fresh
        return [*found.values()][1:]

    def _passed_up(self, node: Node) -> set[str]:
        marks = set(self._below.get(node.id, ()))
        if node.kind == "tool":  # an agent that a tool runs makes calls of its own
            marks &= {"call"}
        if node.kind != "other" or node.spends:
            marks |= {node.mark, "call"}
        marks |= {"words"} if node.kind == "model" and node.speaks else set()
        return marks | ({"tokens"} if node.spends and node.kind != "embedding" else set())


def _order(node: Node) -> tuple[int, int, str]:
    return node.start_ns, -node.end_ns, node.id


def _last_first(node: Node) -> tuple[int, int, str]:
    return -node.start_ns, node.end_ns, node.id
