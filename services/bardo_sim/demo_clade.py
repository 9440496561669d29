"""The demo's clade: siblings that share the watched Golem's market, and what they tell it."""

import random
from collections.abc import Iterable, Iterator

from bardo_proto.events import Event, between_golems, catalogue
from bardo_sim.ecosystem_life import ARCHETYPES, Archetype, Note, SimpleGolem
from bardo_sim.golem import Timed

CLADE = "ember"
_DOMAIN = "eth-usdc"
_SCOUT, _WARDEN, _FORAGER, _HERMIT, _ = ARCHETYPES
_LIFESPAN_S = 900.0
# The eldest is born with so little credit that it dies before the watched Golem's first fright.
_LAST_CREDIT = 0.016
_TICK_S = 2.0
_FIRST_NOTES = 3
# These count the clade's ticks.
_SYNCS_EVERY = 3
_FINDS_EVERY = 7
_SCENTS_EVERY = 4


class Clade:
    """The clade lives beside one Golem, and changes nothing that this Golem feels or decides."""

    def __init__(self, watched: str, seed: int, born: float) -> None:
        self._watched = watched
        self._seed = seed
        self._now = born
        self._chance = random.Random(f"clade {seed}")
        self._regime = "unclear"
        self._ticks = 0
        self._watched_notes: dict[str, Note] = {}
        self._siblings = [
            self._conceive("flint", _WARDEN),
            self._conceive("ash", _SCOUT),
            self._conceive("reed", _FORAGER),
            self._conceive("fen", _HERMIT),
        ]
        self._siblings[0].credit = _LAST_CREDIT

    def around(self, life: Iterable[Timed]) -> Iterator[Timed]:
        """Give the watched Golem's events, with the clade's among them."""
        is_alive = True
        for timed in life:
            while is_alive and self._now < timed.time:
                yield from (Timed(self._now, event) for event in self._tick())
                self._now += _TICK_S
            self._hear(timed.event)
            is_alive = is_alive and not isinstance(timed.event, catalogue.VitalityDeathInitiated)
            yield timed

    def _hear(self, event: Event) -> None:
        match event:
            case catalogue.LifecycleBooted():
                event.clade = CLADE
                event.domain = _DOMAIN
            case catalogue.HeartbeatMarketObservation(regime=str(regime)):
                self._regime = regime
            case catalogue.GrimoireInsight(str(entry), float(confidence), str(text)):
                self._watched_notes[entry] = Note(entry, text, confidence)

    def _conceive(self, line: str, archetype: Archetype, generation: int = 0) -> SimpleGolem:
        name = f"{line}-{generation}"
        return SimpleGolem(
            name=name,
            mark=name,
            archetype=archetype,
            clade=CLADE,
            domain=_DOMAIN,
            generation=generation,
            born=self._now,
            lifespan_s=_LIFESPAN_S,
            chance=random.Random(f"sibling {self._seed} {name}"),
        )

    def _tick(self) -> Iterator[Event]:
        self._ticks += 1
        for line, sibling in enumerate(self._siblings):
            if not sibling.ticks:
                yield from _said_by(sibling.name, *_boot(sibling))
            if sibling.dying:
                yield from self._succeed(line)
            else:
                yield from _said_by(sibling.name, *self._live(sibling, self._ticks + line))
        if self._ticks % _SYNCS_EVERY == 0:
            yield from self._sync(self._ticks // _SYNCS_EVERY)

    def _live(self, sibling: SimpleGolem, turn: int) -> Iterator[Event]:
        is_plain = self._regime in ("volatile", "crisis")
        yield from sibling.live(self._regime if is_plain else "unclear", _TICK_S)
        if turn % _FINDS_EVERY == 0:
            yield sibling.discover()
        if turn % _SCENTS_EVERY == 0:
            yield sibling.scent()
        if sibling.credit <= 0:
            sibling.dying = True
            yield catalogue.VitalityDeathInitiated("economic", ticks_lived=sibling.ticks)

    def _sync(self, meeting: int) -> Iterator[Event]:
        """The watched Golem and a sibling take turns to hand on an entry."""
        living = [one for one in self._siblings if not one.dying]
        giver, taker = self._chance.sample(living, 2)
        name = self._watched if meeting % 2 else giver.name
        notes = self._watched_notes if meeting % 2 else giver.notes
        news = [note for note in notes.values() if note.id not in taker.notes]
        told = sorted(news, key=lambda note: -note.confidence)[:1]
        sync = catalogue.CoordinationCladeSync(len(told), siblings_online=len(living))
        sync.peer_id = taker.name
        sync.entry_ids = [note.id for note in told]
        yield from _said_by(name, sync)
        yield from _said_by(taker.name, *(taker.write(note, name) for note in told))

    def _succeed(self, line: int) -> Iterator[Event]:
        dead = self._siblings[line]
        heir = self._conceive(dead.name.partition("-")[0], dead.archetype, dead.generation + 1)
        self._siblings[line] = heir
        testament = dead.best(2, 0.0)
        ids: list[str | int] = [note.id for note in testament]
        bequest = catalogue.NecrocracyKnowledgeBequeathed(len(ids), successor_id=heir.name)
        bequest.entry_ids = ids
        yield from _said_by(
            dead.name,
            bequest,
            catalogue.NecrocracyLetheContribution(len(ids), True, ids),
            catalogue.VitalitySuccessorSpawned(heir.name, heir.generation),
            catalogue.NecrocracyGolemDied(dead.generation, dead.ticks, "economic"),
        )
        for name in (self._watched, *(one.name for one in self._siblings if one is not heir)):
            stain = catalogue.CoordinationBloodstainReceived(dead.name, dead.generation, "economic")
            yield from _said_by(name, stain)
        yield from _said_by(heir.name, *_boot(heir, dead.name))
        yield from _said_by(heir.name, *(heir.write(note, dead.name) for note in testament))
        yield from _said_by(heir.name, *self._live(heir, line))


def _boot(sibling: SimpleGolem, predecessor: str | None = None) -> Iterator[Event]:
    yield sibling.booted(predecessor)
    yield between_golems.Connection(True)
    for _ in range(0 if predecessor else _FIRST_NOTES):
        # A note is named after its tick.
        sibling.ticks += 1
        yield sibling.discover()


def _said_by(name: str, *events: Event) -> Iterator[Event]:
    for event in events:
        event.golem_id = name
        yield event
