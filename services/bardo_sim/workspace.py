"""The specialists' outputs compete for a context that is only as wide as the tier can pay for."""

from bardo_proto.events import tick_steps
from bardo_sim.grimoire_entries import LoreEntry
from bardo_sim.skills import Skill
from bardo_sim.tick_findings import Facts

_ROOM = {"T0": 1, "T1": 2, "T2": 4, "T3": 5}
_FAINTEST = 0.2


def compete(
    facts: Facts, recalled: list[LoreEntry], skills: list[Skill]
) -> list[tick_steps.WorkspaceItem]:
    echo = facts.echo
    offers = [
        ("observe", f"{facts.price:,.2f}, {facts.change:+.2%}", 0.25 + 0.15 * abs(facts.move)),
        ("analyze", f"{facts.regime}; expect {facts.forecast:+.2%}", 0.15 + facts.error),
        (
            "daimon",
            f"{facts.situation}; pleasure {facts.pleasure:+.2f}",
            0.5 * abs(facts.pleasure) + 0.5 * max(facts.arousal, 0),
        ),
        (
            "risk",
            f"{facts.stake:.0%} at stake, {facts.drawdown:.1%} down",
            30 * facts.drawdown + 0.8 * (1 - facts.credit) ** 2,
        ),
        *(("retrieve", entry.maxim.text, 0.5 * entry.confidence) for entry in recalled),
        *(("hermes", f"{skill.name}: {skill.advice}", 0.45) for skill in skills[:1]),
    ]
    if echo:
        offers.append(
            ("memory", f"like tick {echo.tick}, when it {echo.ending}", 0.5 * echo.resemblance)
        )
    room = _ROOM[facts.tier] + facts.decides
    heard = [offer for offer in offers if facts.decides or offer[2] >= _FAINTEST]
    winners = sorted(heard, key=lambda offer: -offer[2])[:room]
    return [
        tick_steps.WorkspaceItem(
            name, text, (name, text, salience) in winners, round(min(salience, 1), 2)
        )
        for name, text, salience in heard
    ]
