"""Everything that moves, and what drives it. A test holds this table to what the code reads."""

from typing import Literal, NamedTuple

from bardo_viewer.body.metaphors import METAPHORS

Zone = Literal["head", "spectre", "chest", "history", "content", "gut", "limbs", "ground", "air"]


class EffectDrivers(NamedTuple):
    """This names an effect, its zone, and the readings that drive it."""

    effect: str
    # `content` is a screen's own; `air` is everywhere.
    zone: Zone
    # Readings and signals, the most telling first.
    driven_by: tuple[str, ...]


def _effect(effect: str, zone: Zone, driven_by: str) -> EffectDrivers:
    """A metaphor's name stands for its drivers."""
    names: list[str] = []
    for name in driven_by.split():
        names += (
            [driver.name for driver in METAPHORS[name].drivers] if name in METAPHORS else [name]
        )
    names += ["phi"] * ("coherence" in names)  # which stands in where coherence is absent
    return EffectDrivers(effect, zone, tuple(dict.fromkeys(names)))


# Below a vitality of 0.3, each clock's symptoms follow the others too.
_FRAILTY = "economic epistemic stochastic vitality life"
# By the module, or the function, that draws it.
EFFECT_DRIVERS = {
    "body.spectre": _effect(
        "cloud", "spectre", "emotion dispersal contraction breathing heartbeat phase dominance life"
    ),
    "body.slow_motion._shimmer_rate": _effect("pace of slow motion", "air", "arousal"),
    "body.scene.steps_per_s": _effect("steps of slow motion", "air", "arousal emotion marker"),
    "body.eyes": _effect("eyes", "spectre", "emotion marker heartbeat vitality life"),
    "body.aura": _effect("aura and rain", "spectre", "emotion arousal phase heartbeat"),
    "body.past_faces": _effect("past faces", "spectre", "emotion heartbeat"),
    "body.voices": _effect("voices", "content", "votes heartbeat"),
    "body.asides": _effect("asides", "spectre", "votes"),
    "body.chest": _effect("pulse trace", "chest", "heartbeat life"),
    "body.history_list": _effect("history's drift", "history", "emotion dominance"),
    "body.typography": _effect(
        "lettering", "history", f"emotion dominance heartbeat {_FRAILTY} regime phase"
    ),
    "body.head": _effect("title", "head", "emotion phase regime life"),
    "body.gut": _effect(
        "water", "gut", "marker river split dispersal contraction breathing heartbeat"
    ),
    "body.river.draw_river": _effect("river", "gut", "river"),
    "body.river.draw_lights": _effect("two lights", "gut", "split"),
    "body.river": _effect("banks", "gut", "contraction"),
    "body.notes": _effect("notes", "air", " ".join(METAPHORS)),
    "screens.effects.signal_metaphors.split_temperature": _effect(
        "warm and cool", "air", "split marker"
    ),
    "screens.effects.signal_metaphors.flash": _effect("flash", "air", "flash"),
    "screens.effects.signal_metaphors.crack": _effect("crack", "air", "crack"),
    "screens.effects.signal_metaphors.flicker": _effect("flicker", "air", "flicker"),
    "body.limbs": _effect(
        "bones", "limbs", f"dominance pleasure marker emotion phase heartbeat {_FRAILTY}"
    ),
    "body.scene.forgotten_share": _effect("lost citations", "content", _FRAILTY),
    "body.scene.run": _effect("a run's evidence", "air", "run"),
    "body.scene.frame": _effect("contraction", "limbs", "contraction"),
    "screens.effects.signal_metaphors.shed_bones": _effect("crumbling", "limbs", "dispersal"),
    "body.margins": _effect("margins", "limbs", f"{_FRAILTY} credit heartbeat"),
    "body.ground": _effect("clocks", "ground", f"{_FRAILTY} silence heartbeat"),
    "body.timeline": _effect("playhead", "ground", "tick"),
    "body.scene.tones": _effect("colours", "air", "emotion pleasure arousal dominance phase life"),
    "body.scene.zones": _effect("layout", "air", f"dominance emotion heartbeat {_FRAILTY}"),
    "body.scene.is_stale": _effect("stillness", "air", "silence life"),
    "screens.compose._draw_what_must_show": _effect(
        "signs on a vision", "air", "marker phase life"
    ),
    "screens.alcove": _effect("question", "content", "life emotion phase"),
    "screens.mind": _effect("seats", "content", "votes"),
    "screens.mind_inside": _effect("presences", "content", "votes"),
    "screens.hearth_inside": _effect(
        "pulse", "content", "heartbeat emotion tier dispersal contraction breathing"
    ),
    "screens.mortality": _effect("charts", "content", f"{_FRAILTY} projected-end"),
    "screens.mortality_inside": _effect(
        "corridor", "content", f"{_FRAILTY} projected-end heartbeat"
    ),
    "screens.effects.atmosphere.add_noise": _effect("noise", "air", "phase arousal heartbeat"),
    "screens.effects.atmosphere.add_scanlines": _effect(
        "scanlines", "air", "arousal phase heartbeat"
    ),
    "screens.effects.atmosphere.split_colours": _effect("fringes", "air", "arousal"),
    "screens.effects.light.flush_chest": _effect("flush", "air", "marker"),
    "screens.effects.light.light_the_gut": _effect("glow", "gut", "marker"),
    "screens.effects.light.spike": _effect("spike", "air", "emotion"),
    "screens.effects.light.pulse": _effect("pulse", "air", "heartbeat"),
    "screens.effects.decay.corrupt": _effect("decay", "air", f"{_FRAILTY} emotion"),
    "screens.effects.decay.glitch": _effect("tears", "air", _FRAILTY),
    "screens.effects.faults": _effect("faults", "limbs", _FRAILTY),
    "screens.effects.stillness": _effect("startle", "air", "marker emotion"),
}
