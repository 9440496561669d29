"""A night: what the Golem knows is replayed, crossed with itself, and a little of it kept."""

import random
from collections.abc import Iterator

from bardo_proto.events import Event, catalogue, tick_steps
from bardo_sim.grimoire_entries import Library, Maxim

# Each phase, and its length in ticks.
_NIGHT = {"hypnagogic_onset": 3, "nrem": 4, "rem": 10, "integration": 4, "hypnopompic_return": 2}
_DREAMT_CONFIDENCE = 0.3


def night(library: Library, tick: int, chance: random.Random) -> Iterator[list[Event]]:
    """Give the events of each of its ticks."""
    cycle = f"n{tick}"
    ideas: list[Maxim] = []
    events: list[Event] = [catalogue.DreamStart(cycle, "bedtime")]
    for phase, ticks in _NIGHT.items():
        events.append(catalogue.DreamPhase(cycle, phase))
        for step in range(ticks):
            if phase == "nrem" and step % 3 == 0 and library.entries:
                replayed = chance.choice(library.entries)
                replayed.retrievals += 1
                events.append(tick_steps.GrimoireRetrieved(replayed.id, replayed.retrievals))
            elif phase == "rem" and len(library.entries) > 1:
                one, other = (entry.maxim for entry in chance.sample(library.entries, 2))
                events.append(_imagine(cycle, one, other, ideas))
            elif phase == "integration" and step == 1 and ideas:
                events.append(library.add(f"dream-{tick}", chance.choice(ideas), "dream"))
            yield events
            events = []
    yield [catalogue.DreamComplete(cycle, insights_crystallized=int(bool(ideas)))]


def _imagine(cycle: str, one: Maxim, other: Maxim, ideas: list[Maxim]) -> Event:
    """It tries one entry's lesson in the circumstances of another."""
    lesson = other.text.split(". ")[0].rstrip(".")
    lesson = lesson[0].lower() + lesson[1:]
    when = f"a {one.about} market" if " " not in one.about else one.about
    question = f"What if, with {when}, {lesson}?"
    if one.expects * other.expects < 0:
        return catalogue.DreamCounterfactual(cycle, question, "worse", one.text, one.confidence)
    text = f"Perhaps, with {when}, {lesson}."
    ideas.append(Maxim(one.about, other.domain, other.expects, _DREAMT_CONFIDENCE, text))
    return catalogue.DreamHypothesis(cycle, question)
