"""Each prompt repeats those before it. This remembers them, so that a message is stored once."""

import re
from collections import Counter, deque
from typing import NamedTuple

from bardo_daemon.common.recently_used import RecentlyUsed
from bardo_daemon.spans.calls import SpanCall
from bardo_daemon.spans.chat_messages import THINKING, MessagePart, ToolCall

_MESSAGES = 2000
_MOST_WAITING = 16
_OPENING_CHARS = 60
_LIKENESS_CHARS = 200
_PEOPLE = ("user", "human", None)
# Quoting may change these, as a text goes from one span's attribute into another's.
_QUOTING = re.compile(r"\\+(?:u\w{4}|[nrt])?|[\W_]|[^\0-\x7f]")


class Request(NamedTuple):
    """A request is a tool call that a model has asked for, and that no span has yet shown."""

    id: str
    turn: str
    name: str
    # This tells one agent's prompts from another's that runs beside it.
    thread: int


class News(NamedTuple):
    """This is what a prompt has that no earlier one did."""

    # A person's latest message is here if it is new, or if it opens a turn.
    request: str | None
    rest: str
    # These are the openings of results that the prompt does not hold.
    left_out: list[str]


class Conversation:
    """A conversation holds what one run's spans have said so far."""

    def __init__(self) -> None:
        self.requests = deque[Request](maxlen=_MOST_WAITING)
        # By a tool's name, this is when its last call ended.
        self.ended_ns = RecentlyUsed[str, int](64, lambda _: 0)
        self._seen = RecentlyUsed[tuple[int, int], None](_MESSAGES, lambda _: None)
        self._results = deque[str](maxlen=4 * _MOST_WAITING)
        self._turns = RecentlyUsed[str, None](64, lambda _: None)

    def news_in(self, prompt: list[MessagePart], turn: str) -> News:
        times = Counter[int]()
        fresh = []
        for part in prompt:
            if isinstance(part.what, str) and part.role != THINKING:
                likeness = hash(part.what.strip()) if part.role != "tool" else _likeness(part.what)
                times[likeness] += part.role in _PEOPLE  # a person may well say "yes" twice
                if (key := (likeness, times[likeness])) not in self._seen:
                    fresh.append(part)
                self._seen.use(key)
        spoken = [part for part in prompt if part.role in _PEOPLE and isinstance(part.what, str)]
        latest = spoken[-1] if spoken else None
        # A turn that only carries on with a tool's result has no request of its own.
        opens_turn = turn not in self._turns and prompt[-1:] == [latest]
        is_news = latest is not None and (opens_turn or any(one is latest for one in fresh))
        if prompt:
            self._turns.use(turn)
        rest = "\n".join(f"{p.role or 'user'}: {p.what}" for p in fresh if p is not latest)
        return News(str(latest.what) if latest and is_news else None, rest, self._left_out(prompt))

    def note(self, call: SpanCall) -> None:
        """Remember what a call gave, which later prompts will repeat."""
        if call.kind == "tool":
            self._seen.use((_likeness(call.output), 0))
        for text in (call.output, *(part.what for part in call.reply)):
            if isinstance(text, str) and call.kind == "model":
                self._seen.use((hash(text.strip()), 0))
        self._results += [document.text[: 4 * _OPENING_CHARS] for document in call.documents]

    def take_request(self, name: str) -> Request | None:
        found = next((one for one in self.requests if one.name == name), None)
        if found:
            self.requests.remove(found)
        return found

    def take_answered(self, thread: int) -> list[Request]:
        """A model that is called again has had its answers, even from tools that no span shows."""
        answered = [one for one in self.requests if one.thread == thread]
        for one in answered:
            self.requests.remove(one)
        return answered

    def _left_out(self, prompt: list[MessagePart]) -> list[str]:
        results = [*self._results]
        self._results.clear()
        if not (results and prompt):
            return []
        held = _QUOTING.sub("", " ".join(str(part.what) for part in prompt))
        missing = (one for one in results if _QUOTING.sub("", one)[:_OPENING_CHARS] not in held)
        return [one[:_OPENING_CHARS] for one in missing]


def thread_of(prompt: list[MessagePart]) -> int:
    firsts = (p.what for p in prompt if p.role in _PEOPLE and not isinstance(p.what, ToolCall))
    return hash(next(firsts, ""))


def _likeness(result: str) -> int:
    opening, ending = result[: 4 * _LIKENESS_CHARS], result[-4 * _LIKENESS_CHARS :]
    bare = _QUOTING.sub("", opening)[:_LIKENESS_CHARS] + _QUOTING.sub("", ending)[-_LIKENESS_CHARS:]
    return hash(bare or result)
