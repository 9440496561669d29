"""The extensions that speak in a deliberation. The higher the tier, the more are asked."""

from bardo_proto.events.tick_steps import ExtensionVoice
from bardo_sim.grimoire_entries import LoreEntry
from bardo_sim.magi_voices import Verdict
from bardo_sim.skills import Skill
from bardo_sim.tick_findings import Facts

_BY_SIGN: dict[int, Verdict] = {1: "add", 0: "hold", -1: "cut"}


def voices_of(facts: Facts, recalled: list[LoreEntry], skills: list[Skill]) -> list[ExtensionVoice]:
    if facts.tier == "T0":
        return []
    said = [_oracle(facts), _daimon(facts)]
    if facts.tier == "T1":
        return said
    said += [_risk(facts), _strategy(facts), _mortality(facts)]
    for entry in recalled[:1]:
        text = f"{entry.maxim.text} I am {entry.confidence:.0%} sure."
        stance = _BY_SIGN[entry.maxim.expects]
        said.append(
            ExtensionVoice("grimoire", text, stance, round(entry.confidence, 2), ["oracle"])
        )
    for skill in skills[:1]:
        text = f"The {skill.name} skill fits: {skill.advice}."
        said.append(ExtensionVoice("hermes", text, skill.verdict, None, ["oracle", "grimoire"]))
    if echo := facts.echo:
        text = f"Tick {echo.tick} was like this, and then it {echo.ending}."
        stance = _leaning(echo.followed, 0.5)
        said.append(ExtensionVoice("memory", text, stance, round(echo.resemblance, 2), ["daimon"]))
    return said


def _leaning(value: float, beyond: float) -> Verdict:
    return _BY_SIGN[(value > beyond) - (value < -beyond)]


def _oracle(facts: Facts) -> ExtensionVoice:
    text = f"It moved {facts.change:+.2%}. Next I expect {facts.forecast:+.2%}."
    return ExtensionVoice(
        "oracle", text, _leaning(facts.forecast, 0.0005), round(1 - facts.error, 2)
    )


def _daimon(facts: Facts) -> ExtensionVoice:
    stance = _leaning(facts.pleasure, 0.25)
    feeling = {"add": "This feels good", "hold": "I feel little", "cut": "I do not like this"}
    text = f"{feeling[stance]}: {facts.situation}. Arousal is {facts.arousal:.2f}."
    return ExtensionVoice("daimon", text, stance, round(abs(facts.pleasure), 2), ["oracle"])


def _risk(facts: Facts) -> ExtensionVoice:
    is_exposed = facts.stake * (abs(facts.move) + 100 * facts.drawdown) > 1.5
    advice = "That is too much" if is_exposed else "We can bear that"
    text = f"{facts.stake:.0%} is at stake, {facts.drawdown:.1%} off our best. {advice}."
    return ExtensionVoice(
        "risk", text, "cut" if is_exposed else "hold", None, ["mortality", "oracle"]
    )


def _strategy(facts: Facts) -> ExtensionVoice:
    if facts.regime == "trending":
        text = "The playbook says to go with a trend."
        stance = _leaning(facts.forecast, 0)
    else:
        text = f"The playbook says to sit out a {facts.regime} market."
        stance = "hold"
    return ExtensionVoice("strategy", text, stance, None, ["oracle", "risk"])


def _mortality(facts: Facts) -> ExtensionVoice:
    text = f"At this rate the credit lasts {facts.ticks_left:,.0f} more ticks."
    return ExtensionVoice("mortality", text, "cut" if facts.credit < 0.3 else None)
