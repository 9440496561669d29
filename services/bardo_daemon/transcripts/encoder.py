"""A step becomes an event of its session's Golem: judged, priced, and only then redacted."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from bardo_daemon.content.event_size import CONTENT_FIELDS, encoded, short
from bardo_daemon.content.redaction import Redactor
from bardo_daemon.runs.appraisal_settings import TraceSettings
from bardo_daemon.runs.call_enrichment import completed, with_model_facts
from bardo_daemon.runs.call_records import excerpt
from bardo_daemon.transcripts.event_builder import Speaker, Step
from bardo_daemon.transcripts.lenient_parsing import name, table
from bardo_proto.events import runs
from bardo_proto.text import golem_name

_LABELS = ("name", "agent", "project", "kind")
_TASK_KEYS = ("prompt", "message", "request", "task")
_NAME_KEYS = ("subagent_type", "agent_type", "agent_name")
_WORKTREE = re.compile(r"/\.\w+/worktrees/.*")
_MOST_SPAWNS = 1000
_PROJECT_CHARS = 24
_EXCERPT_CHARS = 2000
_REQUEST_CHARS = 160
_ID_CHARS = 7


class _Spawn(NamedTuple):
    call: str
    name: str | None


class Lineage:
    """The lineage leads from a sub-agent, however deep, to the session that it works for."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def session_of(self, speaker: Speaker) -> str:
        if speaker.agent:
            self._parents[speaker.agent] = speaker.session
        chain = [speaker.session]
        while (parent := self._parents.get(chain[-1])) and parent not in chain:
            chain.append(parent)
        return chain[-1]


class StepEncoder:
    """The encoder is given the steps of a session and its sub-agents in the order of time."""

    def __init__(self, settings: TraceSettings, lineage: Lineage) -> None:
        # These are the Golems' names, by session.
        self.golems: dict[str, str] = {}
        self._settings = settings
        self._lineage = lineage
        self._redactor = Redactor(settings)
        self._spawns: dict[tuple[str, int], _Spawn] = {}

    def golem_of(self, speaker: Speaker) -> str:
        session = self._lineage.session_of(speaker)
        if session not in self.golems:
            project = re.sub(r"[^\w.]+", "-", self._project_of(speaker) or "")[:_PROJECT_CHARS]
            parts = speaker.client, project.strip("-"), name_ending(session)
            self.golems[session] = golem_name("-".join(filter(None, parts)))
        return self.golems[session]

    def note(self, step: Step) -> None:
        """Remember a call that may start a sub-agent, by the task that it gives."""
        if isinstance(step.event, runs.CallStarted) and (given := table(step.given)):
            kind = next((name(given[key]) for key in _NAME_KEYS if key in given), None)
            for task in (given[key] for key in _TASK_KEYS if isinstance(given.get(key), str)):
                self._spawns[step.speaker.session, hash(task.strip())] = _Spawn(
                    str(step.event.id), kind
                )
            while len(self._spawns) > _MOST_SPAWNS:
                del self._spawns[next(iter(self._spawns))]

    def encode(self, step: Step) -> bytes:
        self.note(step)
        speaker = step.speaker
        event = self._judged(step)
        event.run = self._lineage.session_of(speaker)
        event.golem_id = self.golem_of(speaker)
        # It is in microseconds, which are read back exactly.
        event.timestamp = round(step.time * 1e6) or None
        if isinstance(event, runs.RunPrompt | runs.RunUpdated):
            event.client = speaker.client
            event.project = self._project_of(speaker)
        if speaker.agent and isinstance(event, runs.CallEvent):
            spawn = self._spawns.get((speaker.session, hash((speaker.task or "").strip())))
            event.parent = spawn.call if spawn else speaker.agent
            event.agent = speaker.name or (spawn and spawn.name) or speaker.agent
        if self._redactor.alters:
            self._withhold(event)
        for field in ("title", "error"):  # they repeat a text that is stored whole
            if isinstance(text := getattr(event, field, None), str):
                setattr(event, field, short(text, _EXCERPT_CHARS))
        if isinstance(event, runs.CallEnded) and event.request:
            event.request = excerpt(event.request, _REQUEST_CHARS)
        return encoded(event)

    def _judged(self, step: Step) -> runs.RunEvent:
        event = replace(step.event)
        if isinstance(event, runs.CallResult):
            event = with_model_facts(event, step.time, self._settings, step.hour_cache_tokens)
        if not isinstance(event, runs.CallEnded):
            return event
        read = event if step.result is None else replace(event, output=step.result)
        how = self._redactor.salt, step.result is not None
        return replace(
            completed(read, step.given, step.time, self._settings, *how), output=event.output
        )

    def _withhold(self, event: runs.RunEvent) -> None:
        for field in (*CONTENT_FIELDS, *_LABELS):
            if isinstance(text := getattr(event, field, None), str):
                is_kept = self._redactor.keeps_content or field in _LABELS
                stand_in = "an error" if field == "error" else None
                setattr(event, field, self._redactor.redacted(text) if is_kept else stand_in)

    def _project_of(self, speaker: Speaker) -> str | None:
        folder = _WORKTREE.sub("", (speaker.folder or "").replace("\\", "/"))
        return short(self._redactor.redacted(PurePosixPath(folder).name), 100) or None


def name_ending(session: str) -> str:
    """A Golem's name ends as its session's id does, since some ids begin with the time."""
    return session[-_ID_CHARS:]
