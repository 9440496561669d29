"""What the Golem works out about itself and its market, from its own observations."""

import statistics
from collections import deque
from collections.abc import Iterator

from bardo_proto.events import catalogue

_TICKS_STUDIED = 40
_STUDIES_EVERY = 15
_NOTEWORTHY = 0.2
# It is born suspecting these, as cause, effect and lag. What it sees decides which it believes.
_SUSPECTED = (
    ("price swing", "surprise", 0),
    ("surprise", "arousal", 0),
    ("arousal", "caution", 1),
    ("surprise", "credit", 0),
    ("price move", "credit", 0),
    ("price move", "pleasure", 0),
    ("price move", "next move", 1),
)


class Grimoire:
    """The Grimoire works things out from the Golem's own observations."""

    def __init__(self, instincts: dict[str, float]) -> None:
        self._seen: deque[dict[str, float]] = deque(maxlen=_TICKS_STUDIED)
        self._believed: dict[tuple[str, str], float] = {}
        self._written = dict(instincts)

    def observe(self, tick: int, seen: dict[str, float]) -> Iterator[catalogue.GrimoireCausalEdge]:
        """Now and then, report the edges on which it has changed its mind."""
        self._seen.append(seen)
        for cause, effect, lag in _SUSPECTED if tick % _STUDIES_EVERY == 0 else ():
            found = self._correlation(cause, effect, lag)
            before = self._believed
            believed = before.get((cause, effect), 0.0)
            if abs(found - believed) >= _NOTEWORTHY:
                before[cause, effect] = found
                direction = "positive" if (found or believed) > 0 else "negative"
                yield catalogue.GrimoireCausalEdge(
                    None, cause, effect, direction, round(abs(found), 3), lag
                )

    def reflect(self, tick: int, valences: dict[str, float]) -> Iterator[catalogue.GrimoireInsight]:
        """Write where outcomes have moved its gut far from what it last wrote down."""
        for situation, valence in valences.items():
            if abs(shift := valence - self._written[situation]) >= _NOTEWORTHY:
                self._written[situation] = valence
                how = "better" if shift > 0 else "worse"
                summary = f"{situation.capitalize()} has been ending {how} than it felt."
                yield catalogue.GrimoireInsight(f"i{tick}", summary=summary, source="outcomes")

    def _correlation(self, cause: str, effect: str, lag: int) -> float:
        """Give 0 where it is within two standard errors of chance."""
        causes = [seen[cause] for seen in self._seen][: len(self._seen) - lag]
        effects = [seen[effect] for seen in self._seen][lag:]
        try:
            found = statistics.correlation(causes, effects)
        except statistics.StatisticsError:  # one of them has not varied
            return 0.0
        return found if found**2 * len(causes) > 4 else 0.0
