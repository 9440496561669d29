"""The circumstances that a Golem can be born into. What it feels and does follows from them."""

from typing import NamedTuple

from bardo_sim.clocks import Lot
from bardo_sim.mind import Temperament


class Scenario(NamedTuple):
    market: dict[str, float]
    temperament: Temperament = Temperament()
    lot: Lot = Lot()


_CALM = {"calm": 1.0}
# Enough credit that neither losses nor hard thinking tell on it in its first minutes.
_AMPLE = Lot(lifespan_ticks=600)

SCENARIOS = {
    "life": Scenario({"rally": 3.0, "calm": 3.0, "slide": 2.0, "volatile": 1.2, "crisis": 1.2}),
    "calm": Scenario(_CALM),
    "crash": Scenario({"calm": 1.0, "crisis": 3.0, "slide": 1.0}),
    "joy": Scenario({"rally": 1.0}, Temperament(nerves=0.1, pride=-0.4), _AMPLE),
    "trust": Scenario(_CALM, Temperament(cheer=0.15, nerves=-0.1, greed=0.5), _AMPLE),
    "fear": Scenario({"rout": 1.0}, Temperament(nerves=0.6, pride=-0.3), _AMPLE),
    "surprise": Scenario(
        {"volatile": 1.0}, Temperament(cheer=-0.15, nerves=1.1, pride=-0.3, greed=0.2), _AMPLE
    ),
    "sadness": Scenario({"slide": 1.0}, Temperament(cheer=-0.3, nerves=-0.6, pride=-0.8), _AMPLE),
    "disgust": Scenario({"slide": 1.0}, Temperament(cheer=-0.2, nerves=0.2), _AMPLE),
    "anger": Scenario({"rout": 1.0}, Temperament(nerves=0.6, pride=1.4), _AMPLE),
    "anticipation": Scenario(_CALM, Temperament(nerves=0.8, pride=0.4, greed=0.5), _AMPLE),
    "economic": Scenario(_CALM, lot=Lot(lifespan_ticks=560, levy=0.15)),
    "epistemic": Scenario(_CALM, lot=Lot(lifespan_ticks=600, staleness=0.13)),
    "stochastic": Scenario(_CALM, lot=Lot(lifespan_ticks=600, plague=0.13, fate=0.04)),
    "magi": Scenario({"calm": 1.0, "volatile": 1.0, "rally": 1.0}, lot=_AMPLE),
}
