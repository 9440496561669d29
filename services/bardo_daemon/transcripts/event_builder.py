"""A dialogue is one conversation in a transcript. Every format tells its story through one."""

import copy
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from bardo_daemon.runs.call_inputs import call_text
from bardo_daemon.runs.run_status import Ending
from bardo_daemon.transcripts.lenient_parsing import is_only_a_question
from bardo_proto.events import runs
from bardo_proto.model.runs import Tokens
from bardo_proto.text import as_text

PLAN_APPROVAL = "a plan awaits your approval"


@dataclass
class Speaker:
    """A speaker is a session, or one of its sub-agents."""

    client: str
    # For a sub-agent this is its parent's, which may be a sub-agent too.
    session: str
    agent: str | None = None
    # A sub-agent may have a name, and a task by which the call that started it is found.
    name: str | None = None
    task: str | None = None
    folder: str | None = None


class Step(NamedTuple):
    """A step is an event before it is judged and redacted. One with a known key is a copy."""

    key: str
    time: float
    speaker: Speaker
    event: runs.RunEvent
    # These two are a tool's input, and its result without what differs each time.
    given: Any = None
    result: str | None = None
    hour_cache_tokens: int = 0


class _Tool(NamedTuple):
    id: str
    name: str
    given: Any
    turn: str
    started: float


@dataclass
class _Reply:
    id: str
    model: str | None
    started: float
    turn: str
    key: str
    thinking: str = ""
    pieces: int = 0
    tokens: Tokens | None = None
    hour_cache_tokens: int = 0


class Dialogue:
    """The dialogue turns what happens into steps. Call `at` for each record, and then say what."""

    def __init__(self, speaker: Speaker, steps: list[Step]) -> None:
        self.speaker = speaker
        self.model: str | None = None
        self.window: int | None = None
        self.is_in_turn = False
        self.time = 0.0
        self._steps = steps
        self._key = ""
        self._slot = 0
        self._turns = 0
        self._outcome: Ending = "done"
        self._idle_since: float | None = None
        self._tools: dict[str, _Tool] = {}
        self._uses: dict[str, int] = {}
        self._reply: _Reply | None = None
        # What a sub-agent is told becomes the input of its next reply.
        self._task: str | None = None
        # These are the key, time and text of a reply that nothing has followed yet.
        self._last_words: tuple[str, float, str] | None = None

    def at(self, time: float, key: str) -> None:
        """A copy of the record, in this file or another, must have the same key."""
        self.time = time
        self._key = key
        self._slot = 0

    def prompt(self, text: str) -> None:
        self._flush()
        self._end_after_last_words()
        if any(tool.turn == self._turn for tool in self._tools.values()):
            self.end("interrupted")  # the agent was killed, and has been resumed
        if self.speaker.agent:
            self.speaker.task = self.speaker.task or text
            self._task = text
        else:
            self._begin_turn()
            self.add(runs.RunPrompt(text=text))
        self._idle_since = self.time

    def begin_reply(self, id: str, key: str) -> None:
        """A reply may come in many records, with other things between them."""
        if self._reply is None or self._reply.key != key:
            self._flush()
            self._begin_turn()
            started = self.time if self._idle_since is None else self._idle_since
            self._reply = _Reply(id, self.model, started, self._turn, key)
            self._last_words = None

    def think(self, text: str) -> None:
        if self._reply and text.strip():
            self._reply.thinking = "\n\n".join(filter(None, [self._reply.thinking, text]))

    def say(self, text: str) -> None:
        if text.strip():
            self._begin_turn()
            self._flush(text)
            self._last_words = self._key, self.time, text

    def pay(self, tokens: Tokens, hour_cache_tokens: int = 0) -> None:
        """State the whole usage of the present reply, which replaces what was said of it before."""
        reply = self._reply
        if reply is None or not tokens.total or tokens == reply.tokens:
            return
        reply.tokens = tokens
        reply.hour_cache_tokens = hour_cache_tokens
        if reply.pieces:
            event = runs.CallUpdated(id=reply.id, turn=reply.turn, name=reply.model)
            self._add_usage(event, reply, f"{reply.key}/{tokens.total}")

    def fail_reply(self, error: str) -> None:
        """A request to the model has failed. It may be tried again."""
        self._flush()
        self._begin_turn()
        self._last_words = None
        name = self.model or "model"
        event = runs.CallEnded(id=self._key, kind="model", name=name, error=error or "an error")
        event.started = self._idle_since
        self.add(event)
        self._idle_since = self.time

    def start_tool(self, id: str, name: str, given: Any) -> None:
        self._begin_turn()
        self._flush(request=call_text(name, given))
        self._last_words = None
        # Some providers number their calls anew in each reply.
        self._uses[id] = uses = self._uses.get(id, 0) + 1
        tool = _Tool(id if uses == 1 else f"{id}.{uses}", name, given, self._turn, self.time)
        self._tools[id] = tool
        self.add(runs.CallStarted(id=tool.id, name=name, input=as_text(given)), given=given)

    def has_started(self, id: str) -> bool:
        return id in self._uses

    def open_tool(self, id: str) -> tuple[str, Any] | None:
        """Give the name and the input of a tool call that has not ended."""
        return (tool.name, tool.given) if (tool := self._tools.get(id)) else None

    def ask(self, id: str, reason: str | None) -> None:
        if tool := self._tools.get(id):
            self.add(runs.RunWaiting(call=tool.id, reason=reason))

    def note_running(self, id: str) -> None:
        """A call that shows progress has had its permission."""
        if tool := self._tools.get(id):
            event = runs.CallStarted(id=tool.id, name=tool.name, turn=tool.turn)
            self.add(event, f"{self.speaker.session}/{tool.id}/running")

    def end_tool(
        self,
        id: str,
        output: str,
        outcome: runs.Outcome | None = None,
        result: str | None = None,
        given: Any = None,
    ) -> None:
        """Give a `result` where the output has to be read for a failure, as a command's has."""
        tool = self._tools.pop(id, None) or _Tool(id, "tool", None, self._turn, self.time)
        event = runs.CallEnded(
            id=tool.id,
            name=tool.name,
            turn=tool.turn,
            output=output,
            outcome=outcome,
            error=_first_line(output) if outcome == "failed" and result is None else None,
            started=tool.started,
        )
        self.add(event, given=given or tool.given, result=result)
        self._idle_since = self.time
        self._last_words = None
        self._rest_again()

    def compact(self, summary: str | None) -> str:
        """Give the id of the call that stands for it."""
        self._flush()
        event = runs.CallEnded(id=self._key, kind="compaction", name="compaction", output=summary)
        self.add(event)
        self._rest_again()
        return self._key

    def end(
        self,
        outcome: Ending = "done",
        error: str | None = None,
        waits_for: str | None = None,
    ) -> None:
        self._flush()
        if not self.is_in_turn and outcome != "failed":
            return
        key, _, words = self._last_words or (self._key, 0.0, "")
        if outcome == "done" and is_only_a_question(words):
            waits_for = waits_for or words
        event: runs.RunEvent = runs.RunEnded(outcome=outcome, error=error, agent=self.speaker.agent)
        if waits_for and not self.speaker.agent:
            event = runs.RunWaiting(reason=waits_for)
        # Whatever stops a session stops its sub-agents too.
        event.turn = self._turn if outcome == "done" or self.speaker.agent else ""
        self.add(event, f"{key}/{outcome}")
        self._last_words = None
        self._outcome = outcome
        self.is_in_turn = False

    def add(self, event: runs.RunEvent, key: str | None = None, **more: Any) -> None:
        """Without a key, the step takes the next one of the present record."""
        if key is None:
            key = f"{self._key}/{self._slot}"
            self._slot += 1
        event.turn = (self._turn if event.turn is None else event.turn) or None
        key = f"{self.speaker.client}/{key}"
        self._steps.append(Step(key, self.time, self.speaker, event, **more))

    def if_it_ended_here(self) -> list[Step]:
        """Give the steps that are due if nothing more is written. This changes nothing."""
        twin = copy.copy(self)
        twin._steps = []
        if self._reply:
            twin._reply = copy.copy(self._reply)
            twin._flush(is_provisional=True)
        twin._end_after_last_words()
        return twin._steps

    @property
    def _turn(self) -> str:
        return self.speaker.agent or str(self._turns)

    def _begin_turn(self) -> None:
        if not self.is_in_turn:
            self._turns += 1
            self.is_in_turn = True

    def _end_after_last_words(self) -> None:
        """Some formats have no mark for a turn's end, but words that no call follows."""
        if self._last_words:
            now = self.time
            self.time = self._last_words[1]
            self.end()
            self.time = now

    def _rest_again(self) -> None:
        """What comes after a turn's end must not leave its run at work."""
        if not self.is_in_turn:
            self.add(runs.RunEnded(outcome=self._outcome, agent=self.speaker.agent))

    def _flush(
        self, text: str | None = None, request: str | None = None, is_provisional: bool = False
    ) -> None:
        """Tell of the reply so far. Words that come after that are a call of their own."""
        reply = self._reply
        if reply is None or (reply.pieces and not (text or reply.thinking)):
            return
        event = runs.CallEnded(kind="model", name=reply.model or "model", turn=reply.turn)
        event.output = text
        event.request = request
        event.thinking = reply.thinking or None
        key = f"{reply.key}/{'so far' if is_provisional else 'piece'} {reply.pieces}"
        if reply.pieces:
            event.id = f"{reply.id}.{reply.pieces}"
            self.add(event, key)
        else:
            event.id = reply.id
            event.started = reply.started
            event.input = self._task
            self._add_usage(event, reply, key)
            if self._task:  # the run has no prompt to describe it if its parent's file is gone
                self.add(runs.RunUpdated(title=self._task), f"{reply.key}/task")
            self._task = None
        reply.pieces += 1
        reply.thinking = ""
        self._idle_since = self.time

    def _add_usage(self, event: runs.CallResult, reply: _Reply, key: str) -> None:
        if tokens := reply.tokens:
            event.input_tokens = tokens.input
            event.cache_read_tokens = tokens.cache_read
            event.cache_write_tokens = tokens.cache_write
            event.output_tokens = tokens.output
            event.context_window = self.window
        self.add(event, key, hour_cache_tokens=reply.hour_cache_tokens)


def _first_line(error: str) -> str:
    return re.sub(r"</?\w+>", "", error).strip().partition("\n")[0]
