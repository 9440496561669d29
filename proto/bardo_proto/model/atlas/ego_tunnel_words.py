"""Which of a Golem's words are inside its Ego Tunnel, and which outside. Newest first."""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.atlas.thought import Thought

_ENTRIES = 8
_SKILLS = 4


class Inscription(NamedTuple):
    """An inscription is some of a Golem's words, with where they came from."""

    source: str
    text: str
    position: int


def inside(thought: Thought, knowledge: Knowledge) -> tuple[Inscription, ...]:
    entries = sorted(knowledge.entries.values(), key=attrgetter("retrieved"))[-_ENTRIES:]
    skills = [skill for skill in knowledge.skills.values() if skill.activated][-_SKILLS:]
    return _each_once(
        [Inscription(one.specialist, one.text, one.position) for one in thought.context]
        + [Inscription("retrieve", e.text, e.retrieved) for e in entries if e.text and e.retrieved]
        + [Inscription("hermes", one.text or one.name, one.position) for one in skills]
    )


def outside(thought: Thought, knowledge: Knowledge) -> tuple[Inscription, ...]:
    known = {one.text for one in inside(thought, knowledge)}
    found = [Inscription("missed", one.text, one.position) for one in thought.missed]
    found += [Inscription("forgotten", e.text or e.id, e.revised) for e in knowledge.forgotten]
    return _each_once(one for one in found if one.source == "forgotten" or one.text not in known)


def _each_once(found: Iterable[Inscription]) -> tuple[Inscription, ...]:
    newest: dict[str, Inscription] = {}
    for one in sorted(found, key=attrgetter("position"), reverse=True):
        newest.setdefault(one.text, one)
    return tuple(newest.values())
