from bardo_proto import wire
from tests.support.live import Live
from tests.support.logs import mood


def test_a_limit_changes_the_list_and_none_of_the_counts():
    live = Live(most_awake=3)
    live.send(*(mood(0, 0, 5, golem_id=f"g{n % 20}") for n in range(45)))
    for _ in range(2):
        whole = live.queries.ask(wire.GetStatus())
        part = live.queries.ask(wire.GetStatus(6, ("g7", "nobody")))
        assert [one.name for one in part.golems] == ["g4", "g3", "g2", "g1", "g0", "g19", "g7"]
        assert all(one in whole.golems for one in part.golems)
        assert (part.events, part.clamped, part.unlisted, whole.unlisted) == (45, 45, 13, 0)
        live.restart()


def test_rows_after_a_clean_stop_are_not_taken_for_saved():
    live = Live()
    live.send(mood(0, 0, 0, golem_id="ann"))
    live.recorder.put_to_rest(["ann"])
    assert live.log.unsaved_golems() == []
    live.send(mood(0, 0, 0, golem_id="ann"), mood(0, 0, 0, golem_id="bob"))
    live.recorder.put_to_rest(["bob"])
    assert live.log.unsaved_golems() == ["ann"]
