import random

import pytest

from bardo_daemon.queries.handler import QueryHandler
from bardo_proto import wire
from tests.support.live import Live
from tests.support.logs import START, clocks, mood
from tests.support.runs import archive_of, ended, every_status, model, of, prompt, tool


def roster(archive, **query):
    return QueryHandler(archive).ask(wire.GetRoster(**query))


def names(page):
    return [row.golem for row in page.rows]


def test_those_that_need_a_person_come_first():
    page = roster(archive_of(every_status()))
    assert names(page) == ["waiting", "stuck", "failed", "lost", "working", "interrupted", "done"]
    assert [row.needs_person for row in page.rows] == [True] * 3 + [False] * 4
    assert (page.runs, page.needing) == (7, 3)


def test_trouble_from_over_a_day_before_the_latest_run_takes_its_turn():
    old = of("old", [prompt(), ended(error="boom")], timestamp=START - 90_000)
    page = roster(archive_of([*old, *of("new", [prompt(), ended()])]))
    assert (names(page), page.needing) == (["new", "old"], 0)


def test_a_golem_with_its_own_feelings_is_ranked_by_its_phase():
    def golem(name, level):
        return of(name, [mood(0.5, 0.1, 0.2), clocks(level, level, level)])

    page = roster(
        archive_of([*golem("ill", 0.05), *golem("well", 1), *of("a", [prompt(), ended()])])
    )
    assert names(page) == ["ill", "well", "a"]
    ill, well, _ = page.rows
    assert (ill.feelings.phase, ill.needs_person, well.needs_person) == ("terminal", True, False)
    assert well.feelings.vitality > 0.9


def test_a_death_needs_a_person_only_if_it_left_no_heir():
    death = [mood(0.5, 0.1, 0.2), {"type": "necrocracy.golem_died"}]
    heir = {"type": "vitality.successor_spawned", "successor_id": "next"}
    page = roster(archive_of([*of("last", death), *of("succeeded", [*death, heir])]))
    assert [(row.golem, row.needs_person) for row in page.rows] == [
        ("last", True),
        ("succeeded", False),
    ]


def test_a_past_roster_has_runs_as_they_stood():
    archive = archive_of([*of("a", [prompt(), ended(error="boom")]), *of("b", [prompt()])])
    [row] = roster(archive, at=START + 1).rows
    assert (row.golem, row.run.status, row.run.last_error) == ("a", "working", None)


@pytest.fixture(scope="module")
def many():
    chance = random.Random(3)
    events = []
    for n in range(90):
        project = chance.choice(["shop", "blog", None])
        work = [model(tokens=chance.randrange(100_000)), tool("t", {}, duration_s=chance.random())]
        ending = chance.choice([[ended()], [ended(error="boom")], []])
        run = [prompt(f"task {n}", project=project), *work[: chance.randrange(3)], *ending]
        events += of(f"g{n % 7}", run, run=f"r{n}", timestamp=START + n // 2 * 5000)
    return archive_of(events)


@pytest.mark.parametrize("by_project", [False, True])
@pytest.mark.parametrize("sort", ["need", "recent", "cost", "context", "slowest"])
def test_pages_in_either_direction_add_up_to_the_whole(many, sort, by_project):
    order = {"sort": sort, "by_project": by_project}
    whole = [row.key for row in roster(many, limit=200, **order).rows]
    assert len({*whole}) == 90 and whole == sorted(whole)
    for at in range(0, 90, 7):
        page = roster(many, around=whole[at], limit=5, **order)
        assert [row.key for row in page.rows] == whole[max(at - 5, 0) : at + 5]
        assert (page.more_before, page.more_after) == (at > 5, at + 5 < 90)


def test_sorting_by_cost_puts_the_dearest_first_and_the_unknown_last(many):
    costs = [row.run.cost_usd or -1 for row in roster(many, sort="cost", limit=200).rows]
    assert costs == sorted(costs, reverse=True) and costs[-1] == -1


@pytest.mark.parametrize("words", ["SHOP failed", "lost", "g3 task", "boom"])
def test_a_filter_treats_old_and_recent_runs_alike(many, words):
    def holds(row):
        run = row.run
        text = f"{row.golem} {run.title} {run.project} {run.status} {run.last_error}"
        return all(word in text for word in words.lower().split())

    wanted = [row.key for row in roster(many, limit=200).rows if holds(row)]
    assert wanted and [row.key for row in roster(many, words=words, limit=200).rows] == wanted


def test_the_pulse_counts_runs_and_forgets_a_failure_after_an_hour():
    live = Live()
    live.send(
        *of("a", [prompt(), ended(error="boom")]), *of("b", [prompt(), {"type": "run.waiting"}])
    )
    pulse = live.queries.pulse()
    assert pulse.statuses == {"waiting": 1, "failed": 1}
    assert [need.golem for need in pulse.needs] == ["b", "a"]
    live.now += 3601
    assert live.queries.pulse().statuses == {"waiting": 1}
