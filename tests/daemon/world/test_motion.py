import numpy as np
import pytest

from bardo_daemon.common.resumable_jobs import finish
from bardo_daemon.world.motion import fireflies
from bardo_daemon.world.motion.common import homes
from bardo_daemon.world.motion.flock import fly
from bardo_daemon.world.motion.layout import LayoutGraph, lay_out
from bardo_daemon.world.motion.physarum import Mesh, grow
from bardo_daemon.world.state import Bird, Bout
from bardo_proto.model.atlas.world import TUBE
from tests.daemon.world.support import Many, born, nodes, sync, world_of


def test_physarum_keeps_the_short_route_of_a_maze_and_prunes_the_long_one():
    short, long, blind = [(0, 1), (1, 2)], [(0, 3), (3, 4), (4, 5), (5, 2)], [(1, 6)]
    frames = finish(grow(Mesh(7, (*short, *long, *blind), ((0, 2, 1.0),), 30.0)))
    assert np.ptp(frames[0]) == 0
    assert frames[-1, :2].min() > 0.7 and frames[-1, 2:].max() < 0.02


def test_physarum_follows_the_real_traffic():
    busy = [(1, a, sync(b, value=0.9)) for a, b in ("ab", "bc") * 5]
    many = Many([*((0, name, born()) for name in "abc"), *busy, (1, "a", sync("c", value=0.1))])
    run = many.panel("physarum", 31, "a")
    tubes = np.frombuffer(run.tubes, TUBE)[["source", "target"]].tolist()
    last = dict(zip(tubes, run.frames[-3:], strict=True))
    assert last[0, 2] < 10 and min(last[0, 1], last[1, 2]) > 150


def test_a_flock_aligns_and_those_of_another_mood_split_off():
    birds = tuple(Bird(n, 0, n, (0.7 if n % 2 else -0.7, 0.3, 0.0)) for n in range(60))
    places, alignment = finish(fly(birds))
    assert alignment[0] < 0.25 and alignment[-30:].mean() > 0.75

    def beside_their_own(step):
        apart = np.linalg.norm(places[step][:, None] - places[step], axis=2) + np.eye(60) * 9
        return np.mean(apart.argmin(1) % 2 == np.arange(60) % 2)

    # By chance it would be a half. Two flocks mingle where their paths cross.
    assert beside_their_own(0) < 0.5 and np.mean([*map(beside_their_own, range(90, 150))]) > 0.7


@pytest.mark.parametrize(("coupling", "locks"), [(fireflies.COUPLING, True), (0.0, False)])
def test_oscillators_lock_because_they_are_coupled(monkeypatch, coupling, locks):
    monkeypatch.setattr(fireflies, "COUPLING", coupling)
    bout = Bout(0.0, dict.fromkeys(range(1, 13), 0.0), [])

    def order(time):
        phases, rates = np.array([*finish(fireflies.flash([bout], time)).values()]).T
        return abs(np.exp(2j * np.pi * phases).mean()), np.ptp(rates)

    assert order(0)[0] < 0.5
    assert (order(12)[0] > 0.95 and order(12)[1] < 0.005) == locks


def test_links_draw_golems_together():
    golems = tuple((n + 1, 0, n) for n in range(30))
    home = homes(np.zeros(30, int), np.arange(30))
    free, tied = (home + finish(lay_out(LayoutGraph(golems, some))) for some in ((), ((20, 29),)))
    assert np.linalg.norm(tied[20] - tied[29]) < np.linalg.norm(free[20] - free[29]) - 0.3


def test_the_map_holds_still_as_golems_come_and_go():
    many = world_of("bleaching")
    before, after = (nodes(many.panel("world", at)) for at in (11.9, 12.1))
    _, old, new = np.intersect1d(before["id"], after["id"], return_indices=True)
    assert {*before["id"]} != {*nodes(many.panel("world", 19))["id"]}
    assert np.median(abs(before["place"][old, 1] - after["place"][new, 0])) < 0.005
    assert np.median(abs(after["place"][:, 1] - after["place"][:, 0])) < 0.05
    assert abs(after["place"]).max() <= 1
