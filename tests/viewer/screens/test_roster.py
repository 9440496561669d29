import pytest

from bardo_daemon.queries.handler import QueryHandler
from bardo_proto import wire
from bardo_viewer.model.run_views import merged
from tests.support.logs import mood
from tests.support.runs import archive_of, drawn, ended, every_status, model, of, prompt


@pytest.fixture(scope="module")
def archive():
    return archive_of(every_status())


def selected(text):
    return next(line for line in text.splitlines() if "▸(" in line)


@pytest.mark.parametrize("size", [(30, 40), (40, 12), (80, 24), (200, 60)])
def test_each_run_can_be_reached_and_says_why(archive, size):
    reasons = {"WAITING": "approval", "STUCK": "pytest", "FAILED": "PermissionError"}
    for downs, (status, why) in enumerate(reasons.items()):
        text = drawn(archive, "runs", ["down"] * downs, size)
        assert status.lower() in selected(text)
        assert all(word in text.partition("▸(")[2] for word in (status, why))
    assert "done" in selected(drawn(archive, "runs", ["pagedown"], size))


def test_enter_goes_into_the_body_and_esc_comes_back_to_the_same_row(archive):
    inside = drawn(archive, "runs", ["down", "enter"])
    assert "⌈ stuck ⌋" in inside and "RUNS" not in inside
    assert "STUCK" in selected(drawn(archive, "runs", ["down", "enter", "escape"]))


def test_the_body_shows_the_chosen_run_though_another_needs_more():
    waits = of("g", [prompt("Other"), {"type": "run.waiting"}], run="a")
    archive = archive_of([*waits, *of("g", [prompt("Mine"), ended(error="boom")], run="b")])
    text = drawn(archive, "runs", ["down", "enter"])
    assert "FAILED" in text and "boom" in text and "WAITING" not in text


def test_one_key_goes_round_those_that_need_you(archive):
    found = [selected(drawn(archive, "runs", "!" * n)).split()[1] for n in (1, 2, 3, 4)]
    assert found == ["WAITING", "STUCK", "FAILED", "WAITING"]


def test_a_filter_narrows_as_it_is_typed_and_esc_clears_it(archive):
    text = drawn(archive, "runs", "/forbid")
    assert "FAILED" in selected(text) and "WAITING" not in text
    assert "No run holds those words" in drawn(archive, "runs", [*"/zebra", "enter"])
    assert "WAITING" in drawn(archive, "runs", [*"/zebra", "enter", "escape"])


def test_sorting_and_grouping():
    def run(name, project, tokens):
        return of(name, [prompt(name, project=project), model(tokens=tokens), ended()])

    archive = archive_of(
        [*run("dear", "shop", 9e4), *run("mid", "blog", 5e4), *run("low", "shop", 9)]
    )

    def order(keys, *words):
        listing = drawn(archive, "runs", keys).partition("cost")[2]
        return sorted(words, key=listing.index)

    assert order("", "dear", "mid", "low") == ["low", "mid", "dear"]
    assert order("SS", "dear", "mid", "low") == ["dear", "mid", "low"]
    assert order("G", "dear", "mid", "low", "blog") == ["blog", "mid", "low", "dear"]


def test_the_cursor_pages_through_many_runs():
    runs = (of("g", [prompt(f"task {n}."), ended()], run=f"r{n}") for n in range(250))
    archive = archive_of([event for run in runs for event in run])
    assert "task 9." in selected(drawn(archive, "runs", ["pagedown"] * 24))
    assert "task 249." in selected(drawn(archive, "runs", ["pagedown"] * 26 + ["pageup"] * 25))


def test_daemons_are_merged_only_as_far_as_all_are_known(archive):
    ask = QueryHandler(archive).ask
    page = merged({"a": ask(wire.GetRoster(limit=2)), "b": ask(wire.GetRoster())})
    names = [one.name.golem for one in page.rows]
    assert (names, page.more_after) == (["waiting@a", "waiting@b", "stuck@a", "stuck@b"], True)


def test_the_key_bar_offers_only_screens_that_can_show_something(archive):
    def bar(archive):
        return drawn(archive, "hearth", size=(300, 24)).splitlines()[-1]

    own = archive_of([mood(0.1, 0.1, 0.1)])
    assert "transcript" in bar(archive) and "dreams" not in bar(archive)
    assert "transcript" not in bar(own) and "dreams" in bar(own)
    assert "has told of no run" in drawn(own, "transcript")
