"""A record is what the rules and the tables keep of a call. Its text stays in the log's rows."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct

from bardo_daemon.common.credential_masking import mask_text
from bardo_proto.events.runs import Digests
from bardo_proto.model.runs import CallOutcome, Run, Tokens
from bardo_proto.text import safe_text

# These are neither counted as tool calls, nor compared with them.
_NOT_ACTIONS = ("model", "agent", "embedding", "compaction", "other")


class CallRecord(Struct, frozen=True, omit_defaults=True):
    """A record holds all that the rules need of one call."""

    id: str
    name: str
    started: float
    kind: str = "tool"
    turn: str = ""
    parent: str | None = None
    agent: str | None = None
    span: str | None = None
    outcome: CallOutcome = "open"
    seconds: float | None = None
    error: str | None = None
    digests: Digests = Digests()
    tokens: Tokens | None = None
    usd: float | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.turn, self.id

    @property
    def ended(self) -> float:
        return self.started + (self.seconds or 0.0)

    @property
    def is_action(self) -> bool:
        return self.kind not in _NOT_ACTIONS

    @property
    def has_failed(self) -> bool:
        return self.outcome == "failed"

    @property
    def attempt(self) -> tuple[str, str | None]:
        """Two calls with the same attempt try to do the same thing."""
        return (self.name, self.digests.subject) if self.is_action else (self.kind, None)


class RunMemory(Protocol):
    """This is what an appraisal can look up of a Golem's earlier runs and calls."""

    def run(self, golem: str, id: str) -> Run | None: ...

    def call(self, golem: str, run: str, key: tuple[str, str]) -> CallRecord | None: ...

    def recent(self, golem: str, run: str) -> Sequence[CallRecord]:
        """Give a run's latest calls that have ended, oldest first."""

    def opening_input(self, golem: str, run: str, key: tuple[str, str]) -> object:
        """Give the input with which an open call began."""


def excerpt(text: str, chars: int) -> str:
    """Give the start of a text on one line. A credential is masked first, or half could be left."""
    masked, _ = mask_text(text[: chars + 400])
    return safe_text(" ".join(masked.split()), chars)
