"""The Hermes skills: recipes that a regime or a situation brings to hand."""

from typing import NamedTuple

from bardo_sim.magi_voices import Verdict


class Skill(NamedTuple):
    """A skill is a recipe that a regime or a situation brings to hand."""

    name: str
    advice: str
    verdict: Verdict
    triggers: tuple[str, ...]


_SKILLS = (
    Skill("sit-tight", "leave the range alone", "hold", ("calm", "drifting lower")),
    Skill("harvest-fees", "collect, and change nothing", "hold", ("calm", "drifting higher")),
    Skill("ride-the-trend", "add while it lasts", "add", ("trending", "a steady climb")),
    Skill("trailing-stop", "shed some on the way down", "cut", ("trending", "a long slide")),
    Skill("widen-the-range", "give it room to swing", "hold", ("volatile", "a sudden leap")),
    Skill("buy-the-dip", "take what others drop", "add", ("volatile", "a sudden drop")),
    Skill("run-for-the-door", "leave first, ask later", "cut", ("crisis", "the floor giving way")),
    Skill("staged-exit", "go in three parts", "cut", ("crisis", "a sudden drop", "a long slide")),
)


def inherited(uncharted: tuple[str, ...]) -> list[Skill]:
    return [skill for skill in _SKILLS if set(skill.triggers).isdisjoint(uncharted)]


def considered(skills: list[Skill], regime: str, situation: str) -> list[Skill]:
    """List the skills, the best fit first."""

    def fit(skill: Skill) -> int:
        return (regime in skill.triggers) + 2 * (situation in skill.triggers)

    return sorted(filter(fit, skills), key=fit, reverse=True)
