"""The three MAGI. Each knows the position held, and otherwise weighs only its own evidence."""

import math
from typing import Literal, NamedTuple

from bardo_sim.decision_memory import Echo, TrackRecord

Verdict = Literal["add", "hold", "cut"]

LEAST_STAKE = 0.1
USUAL_STAKE = 0.6
MOST_STAKE = 1.0
_WORTH_MOVING = 0.15
_STRONG_LEANING = 0.4


class Evidence(NamedTuple):
    """The evidence is all that a voice may weigh."""

    # Melchior's: the next return, as forecast.
    forecast: float
    sigma: float
    # Balthasar's. The drawdown is given as a share, and in ordinary moves.
    drawdown: float
    drawdown_moves: float
    credit: float
    arousal: float
    record: TrackRecord
    # Casper's.
    situation: str
    valence: float
    echo: Echo | None


class Opinion(NamedTuple):
    """An opinion is one voice's verdict, with its arguments."""

    voice: str
    verdict: Verdict
    confidence: float
    stake: float
    # Three things that it can say, the most telling first.
    arguments: tuple[str, ...]
    # What it says on giving way, with a place for the other's name and one for the verdict.
    concession: str


def opinions(evidence: Evidence, stake: float) -> list[Opinion]:
    return [voice(evidence, stake) for voice in (_melchior, _balthasar, _casper)]


def _weigh(leaning: float, stake: float) -> tuple[Verdict, float, float]:
    """Give a leaning in -1..1 as a verdict, a confidence and the stake that it calls for."""
    wanted = min(max(USUAL_STAKE + 0.6 * leaning, LEAST_STAKE), MOST_STAKE)
    gap = wanted - stake
    # A small step is worth taking only when it is the last one to a limit.
    if abs(gap) < (0.05 if wanted in (LEAST_STAKE, MOST_STAKE) else _WORTH_MOVING):
        return "hold", 0.6 - 2 * abs(gap) + 0.3 * abs(leaning), stake
    # A faint leaning lets it return to its usual stake, but it never goes against a strong one.
    if gap * leaning < 0 and abs(leaning) > _STRONG_LEANING:
        return "hold", abs(leaning), stake
    return "add" if gap > 0 else "cut", min(0.2 + 0.7 * abs(gap) + 0.4 * abs(leaning), 1), wanted


def _melchior(evidence: Evidence, stake: float) -> Opinion:
    forecast = evidence.forecast
    sigma = evidence.sigma
    edge = forecast / sigma
    verdict, confidence, wanted = _weigh(math.tanh(1.2 * edge), stake)
    odds = (1 + math.erf(edge / math.sqrt(2))) / 2
    arguments = (
        f"EV {forecast:+.2%} a tick, at {abs(edge):.1f}σ. {verdict.capitalize()}.",
        f"P(rise) = {odds:.0%}, with σ at {sigma:.2%}.",
        f"We hold {stake:.0%}. The figures say {wanted:.0%}.",
    )
    concession = f"{abs(edge):.1f}σ proves little. With {{}}: {{}}."
    return Opinion("melchior", verdict, confidence, wanted, arguments, concession)


def _balthasar(evidence: Evidence, stake: float) -> Opinion:
    lost, made = evidence.record
    down = (
        f"Down {evidence.drawdown:.2%} from our recent best. How much more?"
        if evidence.drawdown >= 0.0001
        else "Nothing lost lately. But for how long?"
    )
    pulse = "Are we thinking straight?" if evidence.arousal > 0.3 else "What are we missing?"
    past = (
        f"In this mood we lost {lost} of the last {made}. And now?"
        if made
        else "We have no record in this mood. Who says it is safe?"
    )
    worries = {
        down: 0.1 * evidence.drawdown_moves,
        f"{evidence.credit:.0%} of our credit is left. What if we are wrong?": (
            2 * max(0.5 - evidence.credit, 0)
        ),
        f"Arousal is at {evidence.arousal:.2f}. {pulse}": 0.6 * max(evidence.arousal, 0),
        past: 0.6 * (lost - made / 2) / (made + 1),
    }
    verdict, confidence, wanted = _weigh(math.tanh(0.4 - sum(worries.values())), stake)
    arguments = tuple(sorted(worries, key=lambda worry: -worries[worry]))[:3]
    return Opinion(
        "balthasar", verdict, confidence, wanted, arguments, "You are sure, {}? Then {}."
    )


_URGES = {"add": "lean into it", "hold": "be still, let it pass", "cut": "let go of it"}


def _casper(evidence: Evidence, stake: float) -> Opinion:
    valence = evidence.valence
    echo = evidence.echo
    recalled = echo.resemblance * math.tanh(echo.followed) if echo else 0.0
    verdict, confidence, wanted = _weigh(math.tanh(valence + 0.6 * recalled), stake)
    if abs(valence) < 0.12:
        feel = "like fog on still water"
    elif valence < 0:
        feel = "like a stair that isn't there" if valence < -0.6 else "like cold under a door"
    else:
        feel = "like wind at our back" if valence > 0.4 else "like the first warm day"
    memory = "...nothing I remember is like this"
    if echo:
        ending = "it rose" if echo.followed > 0 else "it sank" if echo.followed < 0 else "nothing"
        likeness = "just" if echo.resemblance > 0.7 else "a little"
        memory = f"...{likeness} like tick {echo.tick}, and then {ending}"
    feeling = f"...{evidence.situation}, {feel}"
    first, second = (memory, feeling) if abs(recalled) > abs(valence) else (feeling, memory)
    arguments = (first, second, f"...{_URGES[verdict]}")
    return Opinion("casper", verdict, confidence, wanted, arguments, "...{} feels true. {}, then")
