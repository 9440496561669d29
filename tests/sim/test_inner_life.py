"""The simulated Golem's context, entries, skills and dreams."""

from bardo_proto.events import bardo_additions, catalogue, tick_steps
from bardo_proto.model.atlas.thought import SPECIALISTS, STEPS
from bardo_sim.grimoire_entries import Library
from bardo_sim.life_stream import Simulation
from bardo_sim.scripted_incidents import Story
from tests.sim.support import of, sittings


def test_its_steps_keep_their_order_and_only_deep_thought_simulates():
    events = list(Simulation().events())
    assert {item.specialist for item in of(tick_steps.WorkspaceItem, events)} == set(SPECIALISTS)
    assert {step.step for step in of(tick_steps.MindStep, events)} == set(STEPS)
    for tick, _, decision in sittings(events):
        steps = [step.step for step in of(tick_steps.MindStep, tick)]
        assert steps == sorted(steps, key=STEPS.index)
        assert ("simulate" in steps) == (decision.tier in ("T2", "T3"))


def test_an_entry_that_keeps_failing_is_doubted_and_then_forgotten():
    library, said = Library(Story()), []
    library.recall("calm", "", 1)
    assert list(library.test(2.4)) == []
    for _ in range(9):
        library.recall("calm", "", 1)
        said += library.test(-3)
    doubts = [
        one.confidence for one in of(tick_steps.GrimoireContradicted, said) if one.entry_id == "h1"
    ]
    assert doubts == [0.512, 0.282, 0.155, 0.085]
    assert {one.entry_id for one in of(tick_steps.GrimoireForgotten, said)} == {"h1", "h2"}


def test_it_decides_nothing_asleep_and_wakes_with_an_idea():
    events = list(Simulation("dreams", duration_s=35).events())
    [start], [end] = of(catalogue.DreamStart, events), of(catalogue.DreamComplete, events)
    assert not [
        one
        for one in of(bardo_additions.DecisionMade, events)
        if start.tick <= one.tick <= end.tick
    ]
    assert [one.source for one in of(catalogue.GrimoireInsight, events)].count("dream") == 1


def test_a_prelude_comes_at_once_and_is_dated_in_the_past():
    def sleep(seconds):
        if seconds:
            raise TimeoutError

    stamps = []
    try:
        for event in Simulation("grimoire").paced(2.0, sleep, lambda: 1000.0):
            stamps.append(event.timestamp)
    except TimeoutError:
        pass
    assert stamps == sorted(stamps)
    assert (stamps[0], stamps[-1]) == (964_000, 1_000_000)
