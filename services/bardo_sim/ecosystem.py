"""Clades of Golems that share what they learn, die, and are succeeded. The present is second 0."""

import heapq
import math
import random
from collections.abc import Generator, Iterator

from bardo_proto.events import Event, between_golems, catalogue
from bardo_sim.ecosystem_life import ARCHETYPES, Note, SimpleGolem
from bardo_sim.ecosystem_scenarios import EcosystemScenario

_CLADES = ("ember", "moth", "thorn", "vesper", "cinder", "sable", "wren", "lumen", "briar", "umber")
_DOMAINS = ("eth-usdc", "lending", "perps", "bridges", "staking", "stables", "options", "gas")
_NAMES = ("spark", "ash", "reed", "flint", "sorrel", "tallow", "quill", "rook", "fen", "yarrow")
_ORDERS = ("Trim exposure by a tenth.", "Share what you have validated.", "Carry on as you are.")
_REGIME_S = 90.0
_OUTAGE_S = 30.0
_DYING_STEP_S = 1.2
# The past is told in long ticks, yet short enough that nobody falls silent between two.
_LONGEST_TICK_S = 240.0
_MOST_PAST_TICKS = 4500
_FINDS_IN_A_LIFE = 16
# It yields the time at which it goes on.
_Course = Generator[float, None, None]


class Ecosystem:
    """An ecosystem runs clades of Golems that share, die and are succeeded."""

    def __init__(
        self,
        climate: EcosystemScenario,
        seed: int,
        watched: str = "",
        generation: int | None = None,
    ) -> None:
        """The first line's Golem of that `generation` bears the `watched` name."""
        self._climate = climate
        self._seed = seed
        self._watched = (generation, watched)
        size = climate.golems
        self._tick_s = max(2.0, size / 200)
        self.now = -min(climate.past_s, _MOST_PAST_TICKS / size * _LONGEST_TICK_S)
        self._domains = _DOMAINS[: max(size // climate.domain_size, 1)]
        self._regimes: dict[tuple[int, int], str] = {}
        self._said: list[Event] = []
        self._doomed: SimpleGolem | None = None
        self.lives = [self._conceive(line, 0) for line in range(size)]

    def run(self) -> Iterator[tuple[float, Event]]:
        courses = [self._line(line) for line in range(len(self.lives))]
        due = [(self.now, line) for line in range(len(courses))]
        while True:
            self.now, line = due[0]
            heapq.heapreplace(due, (next(courses[line]), line))
            said = self._said
            self._said = []
            yield from ((self.now, event) for event in said)

    def _say(self, life: SimpleGolem, *events: Event) -> None:
        for event in events:
            event.golem_id = life.name
            event.tick = life.ticks
        self._said += events

    def _conceive(self, line: int, generation: int) -> SimpleGolem:
        climate = self._climate
        mark = f"{line}.{generation}"
        chance = random.Random(f"life {self._seed} {mark}")
        clade = line // climate.clade_size
        name = f"{_NAMES[line % len(_NAMES)]}-{generation * climate.golems + line:04}"
        life = SimpleGolem(
            name=self._watched[1] if (line, generation) == (0, self._watched[0]) else name,
            mark=mark,
            archetype=ARCHETYPES[line % len(ARCHETYPES)],
            clade=f"{_CLADES[clade % len(_CLADES)]}{clade // len(_CLADES) or ''}",
            domain=self._domains[line * len(self._domains) // climate.golems],
            generation=generation,
            born=self.now,
            lifespan_s=climate.lifespan_s * chance.uniform(0.7, 1.3),
            chance=chance,
        )
        # Founders have unequal means, or they would all die together.
        life.credit = 1.0 if generation else chance.uniform(0.3, 1.0)
        return life

    def _line(self, line: int) -> _Course:
        life = self.lives[line]
        parent = None
        testament = list[Note]()
        while True:
            self._say(life, life.booted(parent), between_golems.Connection(True))
            self._say(life, *(life.write(note, parent) for note in testament))
            cause = yield from self._live(line, life)
            heir = self._conceive(line, life.generation + 1)
            # A sudden death leaves little time to write a testament.
            testament = life.best(2 if cause == "stochastic" else 9, 0.6)
            yield from self._die(line, life, cause, heir, testament)
            parent = life.name
            life = heir
            self.lives[line], life.born = life, self.now

    def _live(self, line: int, life: SimpleGolem) -> Generator[float, None, str]:
        chance = life.chance
        last = self.now - self._tick_s
        while True:
            seconds = self.now - last
            regime = self._regime(life)
            self._say(life, *life.live(regime, seconds))
            odds = _FINDS_IN_A_LIFE * seconds / life.lifespan_s
            if chance.random() < max(odds, 0.02):
                self._say(life, life.discover())
            self._keep_in_touch(line, life, last)
            if cause := self._cause_of_death(line, life, seconds):
                return cause
            last = self.now
            wait_s = self._tick_s * chance.uniform(0.8, 1.2)
            if self.now < 0:
                long_s = 40.0 if self._has_plague(_LONGEST_TICK_S) else _LONGEST_TICK_S
                first = chance.uniform(0, self._tick_s)
                wait_s = min(long_s * chance.uniform(0.85, 1.15), first - self.now)
            yield self.now + wait_s

    def _regime(self, life: SimpleGolem) -> str:
        """Give the regime as the Golem sees it, which is a little late."""
        climate = self._climate
        domain = self._domains.index(life.domain)
        time = self.now - life.archetype.lag_s
        if climate.shock and domain < climate.shock[1] and 0 <= time < _REGIME_S:
            return climate.shock[0]
        key = domain, math.floor(time / _REGIME_S + domain / len(self._domains))
        if key not in self._regimes:
            if len(self._regimes) > 8 * len(self._domains):
                self._regimes.clear()
            chance = random.Random(f"regime {self._seed} {key}")
            market = climate.market
            [self._regimes[key]] = chance.choices([*market], [*market.values()])
        return self._regimes[key]

    def _kin(self, line: int) -> list[SimpleGolem]:
        size = self._climate.clade_size
        family = self.lives[line - line % size : line - line % size + size]
        return [one for one in family if one is not self.lives[line] and not one.dying]

    def _has_plague(self, within_s: float = 0.0) -> bool:
        return self._climate.plague is not None and self.now + within_s >= self._climate.plague[0]

    def _cause_of_death(self, line: int, life: SimpleGolem, seconds: float) -> str | None:
        climate = self._climate
        hazard = 0.12 * seconds / life.lifespan_s
        if climate.doom_s is not None and self.now >= climate.doom_s and self._doomed is None:
            self._doomed = min(self._kin(0), key=lambda one: one.born, default=None)
        if life is self._doomed:
            life.credit = 0.0
        if climate.plague and line and self._has_plague():
            hazard += climate.plague[1] * seconds / 60
        if life.credit <= 0 or life.freshness <= 0:
            return "economic" if life.credit <= 0 else "epistemic"
        return "stochastic" if life.chance.random() < hazard else None

    def _keep_in_touch(self, line: int, life: SimpleGolem, last: float) -> None:
        climate = self._climate
        chance = life.chance
        now = self.now
        cut = climate.outage_s is not None and 0 <= now - climate.outage_s < _OUTAGE_S
        flips = chance.random() < (0.001 if life.online else 0.2)
        online = False if cut and line in (2, 5) else life.online != flips
        if online != life.online:
            life.online = online
            self._say(life, between_golems.Connection(online))
        if not online:
            return
        # Each clade keeps its own hours, and its Golems sync when the next meeting has come.
        hours = line // climate.clade_size * 0.37
        meeting, before = (math.floor(t / climate.meets_every_s + hours) for t in (now, last))
        kin = [one for one in self._kin(line) if one.online]
        if meeting != before and kin and (now >= 0 or chance.random() < 0.4):
            # The young are told most.
            kin.sort(key=lambda one: -one.born)
            peer = kin[int(chance.random() ** 2 * len(kin))]
            notes = life.best(2, 0.8)
            sync = catalogue.CoordinationCladeSync(len(notes), siblings_online=len(kin))
            sync.peer_id = peer.name
            sync.entry_ids = [note.id for note in notes]
            sync.value = None if notes else 0.05
            self._hand_over(life, peer, notes, sync)
        if now >= 0 and meeting != before and meeting % 2:
            self._say(life, between_golems.CoordinatorSignal(_ORDERS[meeting // 2 % len(_ORDERS)]))
        if chance.random() < 0.05 * climate.talk:
            self._deal(line, life, kin)
        if chance.random() < climate.talk * (0.03 + 0.12 * abs(life.mood[1])):
            self._say(life, life.scent())

    def _deal(self, line: int, life: SimpleGolem, kin: list[SimpleGolem]) -> None:
        """It teaches a sibling, or sells to one of its two customers in other clades."""
        chance = life.chance
        notes = life.best(3, 0.5)
        if not notes:
            return
        note = chance.choice(notes)
        size = self._climate.clade_size
        buyer = self.lives[(line + size * chance.choice((1, 1, 3)) + line % 3) % len(self.lives)]
        if kin and chance.random() < 0.4:
            peer = chance.choice(kin)
            skill = between_golems.SkillShared(
                peer.name, f"{life.archetype.name}'s craft", [note.id]
            )
            self._hand_over(life, peer, [note], skill)
        elif buyer is not life and buyer.online and not buyer.dying:
            price = round(note.confidence * chance.uniform(1, 4), 2)
            self._hand_over(
                life, buyer, [note], between_golems.MarketplaceTrade(buyer.name, [note.id], price)
            )

    def _hand_over(
        self, giver: SimpleGolem, taker: SimpleGolem, notes: list[Note], event: Event
    ) -> None:
        self._say(giver, event)
        self._say(taker, *(taker.write(n, giver.name) for n in notes if n.id not in taker.notes))

    def _die(
        self, line: int, life: SimpleGolem, cause: str, heir: SimpleGolem, testament: list[Note]
    ) -> _Course:
        life.dying = True
        self._say(life, catalogue.VitalityDeathInitiated(cause, ticks_lived=life.ticks))
        yield self.now + _DYING_STEP_S
        ids: list[str | int] = [note.id for note in testament]
        bequest = catalogue.NecrocracyKnowledgeBequeathed(len(ids), successor_id=heir.name)
        bequest.entry_ids = ids
        self._say(life, bequest, catalogue.NecrocracyLetheContribution(len(ids[:2]), True, ids[:2]))
        for sibling in self._kin(line):
            if sibling.online:
                stain = catalogue.CoordinationBloodstainReceived(life.name, life.generation, cause)
                self._say(sibling, stain)
        yield self.now + _DYING_STEP_S
        self._say(life, catalogue.VitalitySuccessorSpawned(heir.name, heir.generation))
        self._say(life, catalogue.NecrocracyGolemDied(life.generation, life.ticks, cause))
        yield self.now + _DYING_STEP_S
