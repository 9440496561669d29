"""One of many Golems: a few numbers in place of a mind, so that a thousand can live at once."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bardo_proto.events import Event, bardo_additions, catalogue


class Archetype(NamedTuple):
    """An archetype is a kind of Golem, with its hunch and its mood."""

    name: str
    # What it makes of a market that is unclear, and its usual stance.
    hunch: str
    posture: str
    mood: tuple[float, float, float]
    # How long it takes to notice that the regime has changed.
    lag_s: float


ARCHETYPES = (
    Archetype("scout", "volatile", "probing", (0.2, 0.35, 0.3), 1.0),
    Archetype("warden", "slide", "hedged", (-0.3, -0.3, -0.3), 5.0),
    Archetype("forager", "rally", "long", (0.5, 0.15, 0.3), 3.0),
    Archetype("hermit", "calm", "flat", (0.3, -0.35, 0.2), 11.0),
    Archetype("contrarian", "ranging", "short", (-0.35, 0.25, 0.3), 8.0),
)
_FELT = {
    "calm": (0.15, -0.15, 0.1),
    "rally": (0.5, 0.35, 0.2),
    "slide": (-0.45, -0.1, -0.3),
    "volatile": (-0.1, 0.55, -0.3),
    "crisis": (-0.7, 0.8, -0.5),
}
_OMENS = (
    *("gas spikes", "the book thins", "funding flips", "an oracle lags", "a whale unwinds"),
    *("the spread doubles", "a bridge stalls", "volume dries up", "liquidations cluster"),
)
_TIMES = ("before dawn", "in a flash crash", "after a long calm", "at the close", "in a rally")
_LESSONS = (
    *("wait three blocks", "halve the stake", "the first bounce is false", "sell into strength"),
    *("the move is nearly over", "route around the main pool", "do nothing for an hour"),
)
_MOST_NOTES = 30


class Note(NamedTuple):
    """A note is something that a Golem has learnt."""

    id: str
    text: str
    confidence: float


@dataclass
class SimpleGolem:
    """This is one of many Golems, with a few numbers in place of a mind."""

    name: str
    # Unique among all lives, whatever they are named.
    mark: str
    archetype: Archetype
    clade: str
    domain: str
    generation: int
    born: float
    lifespan_s: float
    chance: random.Random
    credit: float = 1.0
    freshness: float = 1.0
    ticks: int = 0
    online: bool = True
    dying: bool = False
    reading: tuple[str, str] = ("", "")
    mood: tuple[float, ...] = (0.0, 0.0, 0.0)
    notes: dict[str, Note] = field(default_factory=dict)

    def booted(self, predecessor: str | None) -> Event:
        return catalogue.LifecycleBooted(
            self.generation,
            simulated=True,
            clade=self.clade,
            archetype=self.archetype.name,
            domain=self.domain,
            predecessor_id=predecessor,
        )

    def live(self, regime: str, seconds: float) -> Iterator[Event]:
        """Feel and age for that long."""
        chance = self.chance
        kind = self.archetype
        worn = seconds / self.lifespan_s
        self.ticks += max(round(seconds / 2), 1)
        felt = _FELT.get(regime, (0.0, 0.0, 0.0))
        frailty = max(0.25 - self.credit, 0) * 2
        # A market that speaks clearly drowns out temperament.
        own = 0.5 if regime in _FELT else 1.0
        aims = [own * usual + now for usual, now in zip(kind.mood, felt, strict=True)]
        aims[0] -= frailty
        share = 1 - math.exp(-seconds / 2.5)
        self.mood = tuple(
            min(max(old + share * (aim - old) + chance.gauss(0, 0.04), -1), 1)
            for old, aim in zip(self.mood, aims, strict=True)
        )
        self.credit = max(self.credit - worn * (1 - 0.6 * felt[0]), 0.0)
        self.freshness = max(self.freshness - worn * chance.uniform(0.2, 0.9), 0.0)
        posture = "defensive" if self.mood[0] < -0.75 else kind.posture
        reading = kind.hunch if regime == "unclear" else regime, posture
        if reading != self.reading:
            yield catalogue.HeartbeatMarketObservation(reading[0], posture=posture)
            if self.reading[1] not in ("", posture):
                yield bardo_additions.DecisionMade(f"It reads as {reading[0]}. Go {posture}.")
            self.reading = reading
        pleasure, arousal, dominance = (round(axis, 2) for axis in self.mood)
        yield catalogue.DaimonAppraisal(pleasure, arousal, dominance)
        # It feels its credit running out only toward the end.
        economic = round(self.credit**0.6, 3)
        epistemic = round(self.freshness**0.6, 3)
        yield catalogue.VitalityUpdate(economic, epistemic)

    def scent(self) -> Event:
        pleasure = self.mood[0]
        layer = "threat" if pleasure < -0.2 else "opportunity" if pleasure > 0.35 else "wisdom"
        strength = round(abs(pleasure) if layer != "wisdom" else 0.1, 2)
        scent = catalogue.CoordinationPheromoneDeposited(layer, self.reading[0], strength)
        scent.domain = self.domain
        return scent

    def discover(self) -> Event:
        omen, time, lesson = map(self.chance.choice, (_OMENS, _TIMES, _LESSONS))
        confidence = round(self.chance.uniform(0.25, 0.98), 2)
        note = Note(f"{self.mark}-{self.ticks}", f"When {omen} {time}, {lesson}.", confidence)
        return self.write(note, None)

    def write(self, note: Note, source: str | None) -> Event:
        self.notes[note.id] = note
        if len(self.notes) > _MOST_NOTES:
            del self.notes[next(iter(self.notes))]
        return catalogue.GrimoireInsight(
            note.id, note.confidence, note.text, domain=self.domain, source_golem_id=source
        )

    def best(self, most: int, above: float) -> list[Note]:
        sure = [note for note in self.notes.values() if note.confidence > above]
        return sorted(sure, key=lambda note: -note.confidence)[:most]
