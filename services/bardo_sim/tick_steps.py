"""The inside of a tick: its nine steps, and what is recalled, considered and said in each."""

from collections.abc import Iterator

from bardo_proto.events import Event, tick_steps
from bardo_sim import deliberation_speeches, skills, workspace
from bardo_sim.grimoire_entries import Library
from bardo_sim.scripted_incidents import Story
from bardo_sim.tick_findings import Facts

_RECALLED = {"T0": 1, "T1": 2, "T2": 3, "T3": 4}
# Between the steps of a tick that decides nothing.
_IDLE_STEP_S = 0.1
Delayed = tuple[float, Event]


class Thinking:
    """This makes the events from inside a tick."""

    def __init__(self, story: Story) -> None:
        self.library = Library(story)
        self._story = story
        self._skills = skills.inherited(story.uncharted)
        self._mistakes = 0
        self.voices: list[tick_steps.ExtensionVoice] = []

    def wake(self) -> Iterator[Event]:
        yield from self.library.inherit()
        yield from (_considered(skill, activated=False) for skill in self._skills)

    def consider(self, facts: Facts) -> Iterator[Delayed]:
        """Think as far as the gate."""
        step_s = 0.0 if facts.decides else _IDLE_STEP_S
        yield 0, tick_steps.MindStep("observe", f"{facts.price:,.2f}")
        yield from ((0, event) for event in self.library.test(facts.move))
        recalled = self.library.recall(facts.regime, facts.situation, _RECALLED[facts.tier])
        yield step_s, tick_steps.MindStep("retrieve", f"{len(recalled)} for {facts.situation}")
        yield from ((0, tick_steps.GrimoireRetrieved(one.id, one.retrievals)) for one in recalled)
        yield (
            2 * step_s,
            tick_steps.MindStep("analyze", f"{facts.regime}, off by {facts.error:.2f}"),
        )
        fitting = (
            skills.considered(self._skills, facts.regime, facts.situation) if facts.decides else []
        )
        yield from ((0, _considered(skill, skill is fitting[0])) for skill in fitting)
        yield from ((0, item) for item in workspace.compete(facts, recalled, fitting))
        verdict = "worth a decision" if facts.decides else "nothing to decide"
        yield 3 * step_s, tick_steps.MindStep("gate", f"{facts.tier}: {verdict}")
        self.voices = (
            deliberation_speeches.voices_of(facts, recalled, fitting) if facts.decides else []
        )

    def reflect(self, facts: Facts, outcomes: list[float]) -> Iterator[Delayed]:
        text = None
        for value in outcomes:
            self._mistakes = self._mistakes + 1 if value < 0 else 0
            text = f"an earlier decision came out at {value:+.2f}"
        if self._mistakes >= self._story.doubts_after:
            self._mistakes = 0
            text = "I was wrong again. I should reconsider my own reasoning, and why I trusted it."
        yield 4 * _IDLE_STEP_S, tick_steps.MindStep("reflect", text)
        yield from (
            (0, event) for event in self.library.chart(facts.tick, facts.regime, facts.move)
        )


def _considered(skill: skills.Skill, activated: bool) -> Event:
    return tick_steps.HermesSkill(skill.name, skill.advice, [*skill.triggers], activated)
