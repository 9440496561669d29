"""One viewer on two daemons, one near and one over TCP, which both have a Golem named ann."""

from types import SimpleNamespace

import numpy as np
import pytest

from bardo_cli.arguments.daemon_labels import label_daemons
from bardo_proto.model.atlas.world import LINK, NODE, World
from bardo_viewer.commands.controls import Controls
from bardo_viewer.model.commands import Explain, Pause, Visit, Watch
from bardo_viewer.model.daemons import split_name
from bardo_viewer.model.view_state import Modal, VisitOrigin
from tests.daemon.remote.support import emit
from tests.support.frames import cells_of
from tests.support.logs import decision, mood


def populate(bardo, place, *golems):
    for golem in golems:
        booted = {"type": "lifecycle.booted", "clade": "kin", "golem_id": golem}
        said = decision(f"{golem} of the {place}.", golem_id=golem)
        emit(bardo, booted, mood(0, 0, 0, golem_id=golem), said)
    sync = {"type": "coordination.clade_sync", "peer_id": golems[0], "golem_id": golems[1]}
    emit(bardo, sync)


@pytest.fixture
def two(site):
    north = site.client("north")
    near, far = north.daemon(), site.daemon()
    populate(north, "north", "bob", "ann")
    populate(site.bardo, "south", "cyd", "ann")
    daemons = {"north": north.home.address, "south": north.address}
    return SimpleNamespace(north=north, near=near, far=far, daemons=daemons)


def switcher(viewer):
    return [(row.text, row.note) for row in viewer.stage.sheet(Modal("golems")).rows]


def test_the_switcher_and_n_cover_both_and_namesakes_stay_apart(two, viewing):
    viewer = viewing(two.daemons)
    viewer.until(lambda: len(switcher(viewer)) == 4)
    names = ["ann@north", "bob@north", "ann@south", "cyd@south"]
    assert [name for name, _ in switcher(viewer)] == names
    offered = viewer.stage.sheet(Modal("palette", "golem ann")).rows
    assert [row.command for row in offered] == [Watch("ann@north"), Watch("ann@south")]
    for name in [*names, names[0]]:
        said = "{} of the {}.".format(*name.split("@"))
        viewer.until(lambda said=said: viewer.texts[1:] == [said] and switcher(viewer))
        viewer.until(lambda n=name: [one for one, note in switcher(viewer) if "now" in note] == [n])
        viewer.link.next_golem()
    viewer.link.watch("cyd")
    viewer.until(lambda: viewer.texts[1:] == ["cyd of the south."])
    viewer.link.watch("ann")
    viewer.until(lambda: viewer.texts[1:] == ["ann of the south."])


def test_it_opens_on_the_first_daemon_that_has_the_golem(two, viewing):
    for asked, label in ("ann", "north"), ("cyd", "south"), ("ann@south", "south"):
        assert viewing(two.daemons, asked).stage.connection.daemon == label
    two.near.kill()
    viewer = viewing(two.daemons)
    viewer.until(lambda: viewer.texts[1:] == ["ann of the south."])


def test_a_lost_daemon_is_named_and_passed_over_until_it_returns(two, site, viewing):
    viewer = viewing(two.daemons, "bob")
    viewer.until(lambda: len(switcher(viewer)) == 4)
    two.far.kill()
    viewer.until(lambda: switcher(viewer)[-1][0] == "✗ south")
    assert switcher(viewer)[-1][1].startswith("unreachable for ")
    assert "● LIVE @north  ✗ south unreachable" in viewer.stage.frame(0, 120, 40).text()
    viewer.link.watch("cyd@south")
    viewer.link.next_golem()
    viewer.until(lambda: viewer.texts[1:] == ["ann of the north."])
    site.daemon()
    viewer.until(lambda: len(switcher(viewer)) == 4)
    two.near.kill()
    viewer.until(lambda: viewer.stage.connection.state == "lost")
    viewer.until(lambda: "✗ north" in dict(switcher(viewer)))  # the lookout has its own timer
    viewer.link.next_golem()
    viewer.until(lambda: viewer.texts[1:] == ["ann of the south."])


def test_a_visit_reaches_another_daemon_and_leaving_comes_back(two, viewing):
    viewer = viewing(two.daemons, "bob@north")
    view = viewer.stage.view

    def is_in(words):
        viewer.until(lambda: viewer.texts[1:] == [words])

    viewer.until(lambda: len(switcher(viewer)) == 4)
    viewer.link.visit(Visit("ann"))
    is_in("ann of the north.")
    viewer.link.visit(Visit("ann@south"))
    is_in("ann of the south.")
    view.pick = "7"
    viewer.link.leave()
    assert view.pick == "7"
    is_in("ann of the north.")
    viewer.link.leave()
    is_in("bob of the north.")
    two.far.kill()
    viewer.until(lambda: switcher(viewer)[-1][0] == "✗ south")
    view.visits.append(VisitOrigin("world", None, "7"))
    viewer.link.visit(Visit("cyd@south"))
    assert (view.screen, view.visits, viewer.stage.connection.daemon) == ("world", [], "north")


def test_the_worlds_lie_side_by_side_and_nothing_joins_them(two, viewing):
    viewer = viewing(two.daemons, "ann@south")
    viewer.stage.view.go_to("world")

    def chart():
        world = viewer.stage.scene(0).panel(World)
        return world and dict(zip(world.names, np.frombuffer(world.nodes, NODE), strict=True))

    viewer.until(lambda: len(chart() or ()) == 4)
    world, nodes = viewer.stage.scene(0).panel(World), chart()
    assert world.names[world.own] == "ann"
    links = np.frombuffer(world.links, LINK)[["source", "target"]].tolist()
    assert {(world.names[a], world.names[b]) for a, b in links} == {
        ("ann", "cyd"),
        ("ann@north", "bob@north"),
    }
    for name, node in nodes.items():
        is_north = name.endswith("@north")
        assert ((node["place"][:, 0] < 0) == is_north).all()
        assert world.words[node["clade"]] == ("kin@north" if is_north else "kin")
        assert 0 < world.time - node["born"] < 600
    assert len({node["id"] for node in nodes.values()}) == 4
    Controls(viewer.stage).dispatcher.run(Explain("world/life/bob@north"))
    viewer.until(lambda: viewer.stage.view.modals[0].dive.answer)
    assert "on north: go into" in viewer.stage.view.modals.pop().dive.answer.message
    two.near.kill()
    viewer.until(lambda: set(chart()) == {"ann", "cyd"})
    viewer.stage.view.undistorted = viewer.stage.view.reduced_motion = True
    canvas = viewer.stage.frame(0, 120, 40)
    (row, north), (same_row, south) = cells_of(canvas, "✗ north"), cells_of(canvas, "┄ south")
    under, plight = cells_of(canvas, "unreachable for")
    assert row == same_row == under - 1 and max(north.stop, plight.stop) < south.start
    for width, height in (1, 1), (20, 8), (40, 12):
        assert len(viewer.stage.frame(0, width, height).text().split("\n")) == height
    assert (chart()["ann"]["place"][:, 0] > 0).all()
    two.north.daemon()
    viewer.until(lambda: len(chart()) == 4)
    viewer.link.playback_commands.order(Pause())
    viewer.until(lambda: "ann@north" not in (chart() or ()))


def test_in_a_terminal_and_in_a_pipe(two, terminal):
    both = "--connect", two.north.home.path, "--connect", two.north.address
    viewer = terminal("watch", *both, env=two.north.env)
    viewer.shows("@north", "ann of the north.")
    viewer.pty.type(":golem cyd")
    viewer.shows("golem cyd@127.0.0.1")
    viewer.pty.type("\r")
    viewer.shows("@127.0.0.1", "cyd of the south.")
    two.far.kill()
    lines = two.north.start("watch", *both, stdout=-1).stdout
    wanted = {b"daemon 127.0.0.1: unreachable\n", b"golem: ann@north\n"}
    while wanted:
        line = lines.readline()
        assert line
        wanted.discard(line)
    lines.close()


@pytest.mark.parametrize("command", ["replay", "status", "emit"])
def test_other_commands_take_one_daemon(bardo, tmp_path, command):
    done = bardo.run(command, "--connect", tmp_path / "a", "--connect", tmp_path / "b", exit=2)
    assert f"`bardo {command}` uses one daemon" in done.stderr.decode()


def test_labels_are_short_unless_that_would_confuse_two():
    given = ["/a/north", "/a/north/", "/a/x", "/b/x", "tcp://h:1", "tcp://k:1", "tcp://k:2"]
    assert list(label_daemons(given)) == ["north", "/a/x", "/b/x", "h", "k:1", "k:2"]
    assert split_name("ann@b@a", ["a", "b"]) == ("ann@b", "a")
    assert split_name("ann@c", ["a", "b"]) == ("ann@c", None)
