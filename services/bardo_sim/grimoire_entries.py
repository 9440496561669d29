"""The Grimoire's entries: what the Golem inherits, recalls, doubts, lets go and adds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bardo_proto.events import Event, catalogue, tick_steps
from bardo_sim.scripted_incidents import Story

# A move of this many ordinary ones, the wrong way, contradicts an entry.
_TELLING = 2.5
_KEPT_OF_CONFIDENCE = 0.55
_FORGOTTEN_BELOW = 0.15
_PROMOTED_EVERY = 12
_UNDERSTOOD_AFTER_TICKS = 18


class Maxim(NamedTuple):
    """A maxim is a claim about the market that can be tested."""

    # The regime or the situation that brings it to mind.
    about: str
    domain: str
    # The next move: up, down, or 0 for nothing much.
    expects: int
    confidence: float
    text: str


REGIMES = ("calm", "trending", "volatile", "crisis")
_INHERITED = (
    Maxim("calm", "price", 0, 0.93, "A quiet market stays quiet. Holding costs nothing."),
    Maxim("calm", "gas", 0, 0.71, "Gas is cheapest when nothing is happening."),
    Maxim("trending", "price", 1, 0.64, "A trend outlasts the first doubt about it."),
    Maxim("trending", "liquidity", 1, 0.52, "Depth follows price, a few ticks behind."),
    Maxim("volatile", "liquidity", -1, 0.68, "Wide swings thin the book. Trade smaller."),
    Maxim("volatile", "gas", -1, 0.44, "Everyone pays for haste at the same moment."),
    Maxim("crisis", "risk", -1, 0.87, "In a rout, the first loss is the smallest."),
    Maxim("crisis", "liquidity", -1, 0.58, "The exit narrows just when it is wanted."),
    Maxim("the floor giving way", "risk", -1, 0.81, "One great fall is seldom alone."),
    Maxim("a sudden drop", "price", 1, 0.47, "A lone drop is often bought back."),
    Maxim("a sudden leap", "price", -1, 0.39, "What leaps without news tends to sink again."),
    Maxim("a long slide", "risk", -1, 0.76, "Averaging down has killed better Golems."),
    Maxim("a steady climb", "yield", 1, 0.66, "Fees are best on the way up. Stay in range."),
    Maxim("drifting lower", "yield", 0, 0.55, "Slow drift is paid for by the fees."),
    Maxim("drifting higher", "timing", 0, 0.61, "Most ticks deserve no thought at all."),
)
_LAST_WORDS = (
    "I thought hardest when I could least afford to.",
    "I trusted a calm that had already ended.",
    "I held on for one more tick, forty times.",
)


@dataclass
class LoreEntry:
    """An entry is a maxim that the Golem holds, with its record."""

    id: str
    maxim: Maxim
    confidence: float
    retrievals: int = 0
    validations: int = 0


class Library:
    """The library holds the entries that the Golem inherits, recalls and tests."""

    def __init__(self, story: Story) -> None:
        self._story = story
        known = (maxim for maxim in _INHERITED if maxim.about not in story.uncharted)
        self.entries = [
            LoreEntry(f"h{number}", maxim, maxim.confidence, story.seasoning)
            for number, maxim in enumerate(known, 1)
        ]
        self._relied_on: list[LoreEntry] = []
        self._strange_moves: dict[str, list[float]] = {}

    def inherit(self) -> Iterator[Event]:
        yield from (_written(entry, "inherited") for entry in self.entries)
        for generation, words in zip(range(self._story.generation), _LAST_WORDS, strict=False):
            cause = ("economic", "epistemic", "stochastic")[generation]
            yield catalogue.CoordinationBloodstainReceived(
                f"ancestor-{generation}", generation, cause
            )
            yield catalogue.GrimoireWarning(f"w{generation}", 0.7, words, is_bloodstain=True)

    def recall(self, regime: str, situation: str, most: int) -> list[LoreEntry]:
        fitting = (entry for entry in self.entries if entry.maxim.about in (regime, situation))
        self._relied_on = sorted(fitting, key=lambda entry: -entry.confidence)[:most]
        for entry in self._relied_on:
            entry.retrievals += 1
        return self._relied_on

    def test(self, move: float) -> Iterator[Event]:
        """Test what it last recalled, against the move that followed, in ordinary moves."""
        relied_on = self._relied_on
        self._relied_on = []
        for entry in relied_on:
            expects = entry.maxim.expects
            if (-expects * move if expects else abs(move)) > _TELLING:
                yield from self._doubt(entry, move)
            elif expects * move >= 0:
                entry.validations += 1
                entry.confidence += 0.01 * (1 - entry.confidence)
                if entry.validations % _PROMOTED_EVERY == 0:
                    yield catalogue.GrimoireHeuristicPromoted(
                        entry.id,
                        confidence=round(entry.confidence, 3),
                        validation_count=entry.validations,
                    )

    def chart(self, tick: int, regime: str, move: float) -> Iterator[Event]:
        """Once it has watched a regime that it has no entry for, it writes one."""
        if any(entry.maxim.about == regime for entry in self.entries):
            return
        moves = self._strange_moves.setdefault(regime, [])
        moves.append(move)
        if len(moves) >= _UNDERSTOOD_AFTER_TICKS:
            falls = sum(one < 0 for one in self._strange_moves.pop(regime))
            text = f"In a {regime} market, {falls} of {len(moves)} ticks fell."
            expects = -1 if 2 * falls > len(moves) else 1
            yield self.add(f"r{tick}", Maxim(regime, "risk", expects, 0.4, text), "observation")

    def add(self, name: str, maxim: Maxim, source: str) -> Event:
        self.entries.append(LoreEntry(name, maxim, maxim.confidence))
        return _written(self.entries[-1], source)

    def _doubt(self, entry: LoreEntry, move: float) -> Iterator[Event]:
        entry.confidence *= _KEPT_OF_CONFIDENCE
        reason = f"it {'rose' if move > 0 else 'fell'} by {abs(move):.0f} ordinary moves"
        yield tick_steps.GrimoireContradicted(entry.id, round(entry.confidence, 3), reason)
        if entry.confidence < _FORGOTTEN_BELOW:
            self.entries.remove(entry)
            yield tick_steps.GrimoireForgotten(entry.id)


def _written(entry: LoreEntry, source: str) -> Event:
    about, domain, _, _, text = entry.maxim
    regime = about if about in REGIMES else None
    return catalogue.GrimoireInsight(
        entry.id, entry.confidence, text, source, domain=domain, regime=regime
    )
