"""The translator turns spans into run and call events, and corrects those as relatives come."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from bardo_daemon.common.recently_used import RecentlyUsed
from bardo_daemon.content.event_size import encoded
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_records import excerpt
from bardo_daemon.spans import span_events
from bardo_daemon.spans.calls import read_call
from bardo_daemon.spans.event_ordering import GolemTimeline, bring_back, in_order
from bardo_daemon.spans.golem_naming import Owners
from bardo_daemon.spans.privacy import SpanPrivacy
from bardo_daemon.spans.reading import ReadSpan, read_span
from bardo_daemon.spans.seen_messages import Conversation
from bardo_daemon.spans.span import Attributes, LogRecord, Span
from bardo_daemon.spans.span_events import Told
from bardo_daemon.spans.stored_form import span_row
from bardo_daemon.spans.trace_tree import Node, Standing, TraceTree
from bardo_proto.events import Event, runs
from bardo_proto.text import golem_name

_GOLEMS = 1000
_CONVERSATIONS = 500
# Whole traces are forgotten, oldest first, to stay within this many spans.
_REMEMBERED_SPANS = 100_000
_AWAITED_SPANS = 2000
_RECORDS_PER_SPAN = 2000


class KeyedEvent(NamedTuple):
    """This is an event with the key by which it is stored once. A span's row has the span's."""

    key: str
    raw: bytes
    # This is the key of the span, or of the log record's span, that brought it about.
    cause: str


class SpanTranslator:
    """The translator remembers each trace's shape, and what each run has said."""

    def __init__(
        self,
        settings: TraceSettings,
        default_golem: str | None = None,
        process: str | None = None,
        last_time: Callable[[str | None], float] = lambda _: 0.0,
    ) -> None:
        """`process` names the one command that all spans come from, if there is one."""
        self._settings = settings
        self._process = process
        self._privacy = SpanPrivacy(settings)
        self._owners = Owners(settings, default_golem)
        self._trees = RecentlyUsed[str, TraceTree](_REMEMBERED_SPANS, TraceTree)
        self._spans = 0
        self._timelines = RecentlyUsed[str | None, GolemTimeline](
            _GOLEMS, lambda golem: GolemTimeline(last_time(golem))
        )
        self._talks = RecentlyUsed[object, Conversation](_CONVERSATIONS, lambda _: Conversation())
        self._records = RecentlyUsed[str, list[tuple[str, Attributes]]](
            _AWAITED_SPANS, lambda _: []
        )
        # Each Golem's runs that have been told of are here, the latest last.
        self.runs = RecentlyUsed[tuple[str | None, str], None](_CONVERSATIONS, lambda _: None)

    def recall(self, stored: Iterable[tuple[str, Node]]) -> None:
        """Take up traces that an earlier process left unfinished."""
        for trace, node in stored:
            if node.id not in (tree := self._trees.use(trace)).nodes:
                tree.add(node)
                self._spans += 1
        for tree in self._trees.values():
            tree.told |= {node.id: tree.standing(node) for node in tree.take_changed()}

    def forget(self) -> None:
        """Forget the spans, so that one which comes again is translated again."""
        self._trees.clear()
        self._spans = 0

    def translate(
        self, given: Iterable[Span | LogRecord], now: float | None = None
    ) -> Iterator[KeyedEvent]:
        """Translate spans in the order of time, however they are given. Live, give `now`."""
        self._make_room()
        fresh: dict[str, Span] = {}
        recorded: dict[str, None] = {}
        for one in given:
            if isinstance(one, LogRecord):
                held = self._records.use(one.key)
                if len(held) < _RECORDS_PER_SPAN:
                    held.append((one.name, one.attributes))
                recorded[one.key] = None
            elif one.trace not in self._trees or one.id not in self._trees[one.trace].nodes:
                fresh[one.key] = one
        spans = sorted(map(self._read, fresh.values()), key=lambda one: one.span.start_ns)
        traces = defaultdict[str, list[ReadSpan]](list)
        for read in spans:
            traces[read.span.trace].append(read)
        trees = {trace: self._grow(trace, members) for trace, members in traces.items()}
        if now is not None:
            bring_back(spans, now)
        yield from self._of_batch(spans, traces, trees, now)
        for key in recorded:
            if key not in fresh:
                yield from self._of_late_records(key)

    def _read(self, span: Span) -> ReadSpan:
        if records := self._records.pop(span.key, None):
            span = replace(span, events=[*span.events, *records])
        return read_span(span, self._settings, self._privacy, self._process)

    def _grow(self, trace: str, members: list[ReadSpan]) -> TraceTree:
        tree = self._trees.use(trace)
        for one in members:
            tree.add(one.node)
        self._spans += len(members)
        self._owners.place(members, tree)
        return tree

    def _make_room(self) -> None:
        while self._spans > _REMEMBERED_SPANS and self._trees:
            self._spans -= len(self._trees.popitem(last=False)[1].nodes)

    def _of_batch(
        self,
        spans: list[ReadSpan],
        traces: dict[str, list[ReadSpan]],
        trees: dict[str, TraceTree],
        now: float | None,
    ) -> Iterator[KeyedEvent]:
        earlier_tops = {}
        for trace, tree in trees.items():
            changed = tree.take_changed()
            earlier_tops[trace] = [n for n in changed if n.id in tree.told and tree.is_top(n)]
            yield from self._corrections(tree, changed, traces[trace][0].span.key)
        left = {trace: len(members) for trace, members in traces.items()}
        depths = [sum(1 for _ in trees[one.span.trace].ancestors(one.node)) for one in spans]
        for one, at, is_end in in_order(spans, depths):
            tree = trees[trace := one.span.trace]
            standing = tree.told[one.node.id]
            if not (is_end or standing.kind):
                continue
            self._timelines.use(self._golem_of(one.node, standing)).place(at, now, is_end)
            told = self._ending(one, tree) if is_end else self._beginning(one, tree)
            yield from self._keyed(told, tree, one.node, standing, one.span.key)
            if not is_end:
                continue
            left[trace] -= 1
            # A turn whose top came first has been reopened by these, and ends again.
            for top in earlier_tops[trace] if not left[trace] else ():
                again = self._turn_ending(tree, top, None, f"ended-{top.id}")
                yield from self._keyed(again, tree, top, tree.told[top.id], one.span.key)
            # This comes last, so that a log which has a span has all that came of it.
            row = self._dated(span_row(one), self._golem_of(one.node, standing))
            yield KeyedEvent(one.span.key, row, one.span.key)

    def _beginning(self, one: ReadSpan, tree: TraceTree) -> Told:
        standing = tree.told[one.node.id]
        talk = self._talk_of(one.node, standing)
        return span_events.beginning(one, standing, talk, tree.is_top(one.node))

    def _ending(self, one: ReadSpan, tree: TraceTree) -> Told:
        node = one.node
        standing = tree.told[node.id]
        started_s = round((node.start_ns - one.ahead_ns) / 1e9, 6)
        yield from span_events.ending(one, standing, self._talk_of(node, standing), started_s)
        # A model call that stands alone, and asks for a tool, has not ended its turn.
        if tree.is_top(node) and not one.call.requests:
            answer = one.call.output if node.kind == "other" else None
            yield from self._turn_ending(tree, node, answer or None, "ended")

    def _turn_ending(self, tree: TraceTree, top: Node, answer: str | None, slot: str) -> Told:
        event = span_events.turn_ending(tree, top, answer)
        # A trace that holds several conversations ends them all.
        members = (tree.nodes[id] for id, told in tree.told.items() if told.kind)
        own = (node for node in members if node.service == top.service)
        places = {(self._golem_of(n, tree.told[n.id]), tree.told[n.id].run): None for n in own}
        for number, (golem, run) in enumerate(places or [(None, tree.told[top.id].run)]):
            text = {"text": None} if number and isinstance(event, runs.RunEnded) else {}
            yield f"{slot}-{number}", replace(event, run=run, golem_id=golem, **text)

    def _corrections(
        self, tree: TraceTree, changed: list[Node], cause: str
    ) -> Iterator[KeyedEvent]:
        for node in changed:
            before = tree.told.get(node.id)
            after = tree.standing(node)
            # Its Golem's name holds its run, and a call's rows cannot move to another Golem.
            if before and before.kind and self._settings.golem_by == "run":
                after = after._replace(run=before.run)
            tree.told[node.id] = after
            if before and (event := span_events.correction(node, before, after)):
                yield from self._keyed([(f"update-{node.id}", event)], tree, node, before, cause)
                if before.run != after.run:
                    talk = self._talk_of(node, before)
                    self._talks.setdefault((self._golem_of(node, after), after.run), talk)

    def _of_late_records(self, key: str) -> Iterator[KeyedEvent]:
        """Content that comes after its span is added to the call."""
        trace, _, id = key.partition("/")
        tree = self._trees.get(trace)
        if tree is None or (node := tree.nodes.get(id)) is None or node.kind != "model":
            return
        given: Attributes = {"gen_ai.operation.name": "chat"}
        span = Span(trace, id, None, "", 0, 0, None, given, self._records[key], {})
        call = read_call(self._privacy.cleaned(span))
        if not call.output or node.speaks:  # the reply is the last of a call's records
            return
        del self._records[key]
        node.speaks = True
        standing = tree.told[id]
        talk = self._talk_of(node, standing)
        news = talk.news_in(call.prompt, trace)
        talk.note(call)
        said = "\n".join(filter(None, [news.rest, news.request and f"user: {news.request}"]))
        event = runs.CallUpdated(id=id, kind="model", input=said or None, output=call.output)
        event.title = news.request and excerpt(news.request, 200)
        yield from self._keyed([("content", event)], tree, node, standing, key)

    def _talk_of(self, node: Node, standing: Standing) -> Conversation:
        return self._talks.use((self._golem_of(node, standing), standing.run))

    def _golem_of(self, node: Node, standing: Standing) -> str | None:
        if self._settings.golem_by != "run":
            return node.golem
        return golem_name(f"{node.golem}/{standing.run}" if node.golem else standing.run)

    def _keyed(
        self,
        told: Iterable[tuple[str, runs.RunEvent]],
        tree: TraceTree,
        node: Node,
        standing: Standing,
        cause: str,
    ) -> Iterator[KeyedEvent]:
        # Calls that each have a trace to themselves are all one turn.
        own_turn = None if node.parent is None and node.kind != "other" else tree.trace
        for slot, event in told:
            event.run = event.run or standing.run
            event.turn = event.turn or own_turn
            event.span = node.id
            golem = str(event.golem_id) if event.golem_id else self._golem_of(node, standing)
            self.runs.use((golem, str(getattr(event, "to_run", None) or event.run)))
            if self._privacy.alters:  # words that were joined may match where no part did
                for name in ("text", "input", "output", "reason", "title"):
                    if isinstance(words := getattr(event, name, None), str):
                        setattr(event, name, self._privacy.redacted(words))
            yield KeyedEvent(f"{cause}/{slot}", self._dated(event, golem), cause)

    def _dated(self, event: Event, golem: str | None) -> bytes:
        # It is in microseconds, which are read back exactly.
        event.timestamp = round(self._timelines.use(golem).time * 1e6) or None
        event.golem_id = golem
        return encoded(event)
