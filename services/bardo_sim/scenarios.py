"""The circumstances that a Golem can be born into. What it feels and does follows from them."""

from typing import NamedTuple

from bardo_sim.mind import Temperament
from bardo_sim.mortality_clocks import Endowment
from bardo_sim.scripted_incidents import Story


class Scenario(NamedTuple):
    """A scenario holds the circumstances that a Golem is born into."""

    market: dict[str, float]
    temperament: Temperament = Temperament()
    lot: Endowment = Endowment()
    story: Story = Story()
    # The screen or view that the demo opens on.
    opens: str = "hearth"


_CALM = {"calm": 1.0}
# Enough credit that neither losses nor hard thinking tell on it in its first minutes.
_AMPLE = Endowment(lifespan_ticks=600)
_STIRRING = {"volatile": 1.0, "rally": 1.0, "slide": 1.0, "calm": 1.0}
_SHOCK = {"lull": 1.0, "collapse": 1.0}
_LIVED = Story(prelude_ticks=60, generation=2)
_SEASONED = Story(prelude_ticks=6, seasoning=1200, reports_phi=False, opening=(("groove", 20),))


def _atlas(opens: str, market: dict[str, float], story: Story, lot: Endowment = _AMPLE) -> Scenario:
    return Scenario(market, lot=lot, story=story, opens=opens)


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
    "economic": Scenario(_CALM, lot=Endowment(lifespan_ticks=560, levy=0.15)),
    "epistemic": Scenario(_CALM, lot=Endowment(lifespan_ticks=600, staleness=0.13)),
    "stochastic": Scenario(_CALM, lot=Endowment(lifespan_ticks=600, plague=0.13, fate=0.04)),
    "magi": Scenario({"calm": 1.0, "volatile": 1.0, "rally": 1.0}, lot=_AMPLE),
    "phi": _atlas(
        "hearth",
        {"lull": 1.0, "crisis": 1.0, "chop": 1.0},
        Story(prelude_ticks=13, reports_phi=False, opening=(("lull", 17), ("crisis", 4))),
    ),
    "flow": _atlas("hearth", {"crisis": 1.0, "groove": 1.0}, _SEASONED),
    "boredom": _atlas("hearth", {"doldrums": 1.0}, _SEASONED._replace(prelude_ticks=17)),
    "skin": _atlas(
        "hearth",
        _CALM,
        Story(
            prelude_ticks=14,
            bedtimes=range(34, 35),
            opening=(("lull", 15), ("crisis", 2), ("chop", 18)),
        ),
        Endowment(lifespan_ticks=600, levy=0.2, levied=range(29, 600)),
    ),
    "zone": _atlas(
        "hearth",
        {"collapse": 1.0, "lull": 1.0},
        Story(prelude_ticks=12, uncharted=("crisis",), opening=(("lull", 12),)),
    ),
    "dreams": _atlas("dreams", _CALM, Story(bedtimes=range(3, 600, 40))),
    "entropy": _atlas("dreams", _CALM, Story(prelude_ticks=8, bedtimes=range(3, 600, 40))),
    "pipeline": _atlas("mind", _STIRRING, Story(prelude_ticks=15)),
    "workspace": _atlas("workspace", _STIRRING, Story(prelude_ticks=2)),
    "strange-loop": _atlas("mind", _STIRRING, Story(prelude_ticks=20, doubts_after=1)),
    "parliament": _atlas("mind", _STIRRING, Story(prelude_ticks=3)),
    "grimoire": _atlas("grimoire", _STIRRING, _LIVED._replace(prelude_ticks=72)),
    "jamais-vu": _atlas("grimoire", _SHOCK, Story(seasoning=50)),
    "tunnel": _atlas("tunnel", _STIRRING, _LIVED, Endowment(lifespan_ticks=220)),
    "near-death": _atlas(
        "mortality",
        _STIRRING,
        Story(prelude_ticks=118, generation=3, rescued_at=147, reports_phi=False),
        Endowment(lifespan_ticks=1200, levy=0.6, levied=range(119, 147), reserve=0.06, fate=0.0),
    ),
    "ganzfeld": _atlas("hearth", _STIRRING, _LIVED._replace(outage=range(58, 116))),
    "nagel": _atlas("nagel", _STIRRING, Story(prelude_ticks=80)),
    "cathedral": _atlas("ambient", _STIRRING, _LIVED._replace(leaves_scent=True)),
}
