"""Secrets that no single row holds, because a decision was streamed a token at a time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from bardo_daemon.share.patterns import Patterns, SecretMatch
from bardo_daemon.store.base_state import history_of, thaw
from bardo_daemon.store.history_reader import meaning_of
from bardo_proto import wire
from bardo_proto.events.bardo_additions import DecisionMade, DecisionReply, DecisionToken
from bardo_proto.events.catalogue import InferenceEnd, InferenceStart
from bardo_proto.model.cues import Decision

# A row's position; or a Golem, and the text so far that its base state holds.
Place = int | tuple[str, str]
Found = dict[Place, list[SecretMatch]]
# A stream that never ends is searched in overlapping windows.
_WINDOW_PIECES = 20_000
_OVERLAP_PIECES = 4000
_OPEN_AT_ONCE = 64


@dataclass
class _Stream:
    kind: type
    id: object = None
    pieces: list[tuple[Place, str]] = field(default_factory=list)


def find_in_streams(
    items: Iterable[wire.Item], patterns: Patterns, found: Found, with_stubs: bool
) -> None:
    """Add each token's share of the matches in the whole text of its decision.

    `with_stubs` also takes the beginning of a match, where the items end inside a stream.
    """
    search = _Search(patterns, found)
    for item in items:
        if isinstance(item, wire.BaseState):
            search.open_with(item)
        elif isinstance(item, wire.Row) and (decoded := meaning_of(item)):
            search.take(item, decoded.event)
    for streams in search.open.values():
        for stream in streams:
            search.settle(stream, unfinished=with_stubs)


class _Search:
    def __init__(self, patterns: Patterns, found: Found) -> None:
        self._patterns = patterns
        self._found = found
        # For each Golem, with the one last added to at the end.
        self.open: dict[str, list[_Stream]] = defaultdict(list)

    def open_with(self, base: wire.BaseState) -> None:
        speech = thaw(base).speech
        for cue in history_of(base):
            if isinstance(cue, Decision) and not cue.done and cue != speech.latest:
                broken_off = _Stream(DecisionToken, None, [((base.golem, cue.text), cue.text)])
                self.settle(broken_off, unfinished=True)
        if (latest := speech.latest) and not latest.done:
            for kind, text in ((DecisionToken, latest.text), (DecisionReply, speech.reply)):
                if text:
                    self.open[base.golem].append(_Stream(kind, None, [((base.golem, text), text)]))

    def take(self, row: wire.Row, event: object) -> None:
        streams = self.open[row.golem]
        id = getattr(event, "id", None)
        if isinstance(event, InferenceStart | InferenceEnd | DecisionMade):
            for stream in [s for s in streams if s.kind is DecisionToken and s.id in (None, id)]:
                streams.remove(stream)
                self.settle(stream)
        elif isinstance(event, DecisionToken | DecisionReply):
            fitting = [
                s for s in streams if s.kind is type(event) and (id is None or s.id in (None, id))
            ]
            stream = streams.pop(streams.index(fitting[-1])) if fitting else _Stream(type(event))
            stream.id = stream.id if id is None else id
            stream.pieces.append((row.position, event.text))
            if event.done or len(stream.pieces) >= _WINDOW_PIECES:
                self.settle(stream)
                del stream.pieces[:-_OVERLAP_PIECES]
            if not event.done:
                streams.append(stream)
            if len(streams) > _OPEN_AT_ONCE:
                self.settle(streams.pop(0), unfinished=True)

    def settle(self, stream: _Stream, unfinished: bool = False) -> None:
        whole = "".join(text for _, text in stream.pieces)
        for find in self._patterns.find(whole, unfinished):
            offset = 0
            for place, text in stream.pieces:
                start, end = find.start - offset, find.end - offset
                if end <= 0:
                    break
                if text and start < len(text):
                    secret = find.secret if start >= 0 else None
                    share = SecretMatch(max(start, 0), min(end, len(text)), find.pattern, secret)
                    self._found.setdefault(place, []).append(share)
                offset += len(text)
