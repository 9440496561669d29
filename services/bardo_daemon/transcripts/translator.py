"""Each format's translator is built on this, which keeps its dialogues and its time."""

import zlib
from abc import ABC, abstractmethod
from pathlib import PurePath
from typing import ClassVar

from bardo_daemon.transcripts.event_builder import Dialogue, Speaker, Step
from bardo_daemon.transcripts.lenient_parsing import Record, name
from bardo_proto.events import runs
from bardo_proto.text import as_text


class NotUnderstood(Exception):
    """A record is of a kind that its translator does not know. The argument names the kind."""


class Translator(ABC):
    """A translator gives the same steps for the same records, however they are portioned."""

    CLIENT: ClassVar[str]
    # After so long a silence, words that no call has followed are taken to have ended their turn.
    SETTLE_S: ClassVar[float] = 30.0

    def __init__(self, path: PurePath, steps: list[Step]) -> None:
        self.path = path
        self.dialogues: dict[tuple[str, str | None], Dialogue] = {}
        self.dialogue: Dialogue | None = None
        # A fork has the opening of its parent, and may know that it is the copy.
        self.opening: str | None = None
        self.is_fork = False
        self._steps = steps
        self._time = 0.0

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Say whether only this format has such a record."""

    @abstractmethod
    def read(self, record: Record) -> None:
        """Raise NotUnderstood for a record of an unknown kind."""

    def turn_to(self, session: str, agent: str | None = None) -> Dialogue:
        if self.dialogue and self.dialogue.speaker.session != session:
            self._steps += self.if_it_ended_here()
            self._time = 0.0
        if (session, agent) not in self.dialogues:
            self.dialogues[session, agent] = Dialogue(
                Speaker(self.CLIENT, session, agent), self._steps
            )
        self.dialogue = self.dialogues[session, agent]
        return self.dialogue

    def steady(self, time: float | None) -> float:
        """Times go backwards in some files, and are missing in others."""
        self._time = max(self._time, time or 0.0)
        return self._time

    def keep(self, kind: str, text: str) -> None:
        """Keep a record that is not understood, under a key that comes of its text."""
        assert self.dialogue
        digest = zlib.crc32(text.encode(errors="replace"))
        self.dialogue.at(self._time, f"{self.dialogue.speaker.session}/{self._time}/{digest:x}")
        self.dialogue.add(runs.UnknownRecord(kind=kind, record=text))

    def if_it_ended_here(self) -> list[Step]:
        return [
            step for dialogue in self.dialogues.values() for step in dialogue.if_it_ended_here()
        ]


def kind_of(*names: object) -> str:
    return name("/".join(as_text(one) for one in names if one)) or "untyped"
