"""The World screen, as it is drawn."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from wcwidth import wcswidth

from bardo_proto import wire
from bardo_proto.transport.client import expect
from bardo_sim.market import EPOCH
from bardo_viewer.atlas.world import colours, pareidolia
from bardo_viewer.atlas.world.panel_arrays import plan_of
from bardo_viewer.commands.controls import Controls
from bardo_viewer.link.pending_queries import QueriesInFlight
from bardo_viewer.model.commands import BeginVisit, EndVisit, Visit
from bardo_viewer.model.connection import Connection
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.state import ViewerState
from tests.daemon.world.support import Many, born, died, sees, sync, world_of
from tests.support.frames import fetch_panels, left_to_the_front_end


class Watcher:
    def __init__(self, many, second, place="world", keys=(), size=(140, 44)):
        self.stage = stage = ViewerState(Preferences(place))
        state = expect(wire.State, many.queries.ask(wire.GetState("sim", EPOCH + second)))
        stage.snapshot, stage.connection, stage.size = state.snapshot, Connection("up"), size
        stage.heard_through, self.controls = state.snapshot.position, Controls(stage)
        self.requests = left_to_the_front_end(self.controls)
        for key in keys:
            fetch_panels(many, stage)
            self.controls.press(key)
        fetch_panels(many, stage)
        self.canvas = stage.frame(0, *size)
        self.text, self.plan = self.canvas.text(), plan_of(stage.scene(0, *size).zones.content)
        self.sea = self.canvas.planes[(slice(None), *self.plan.sea.cells)]

    def where(self, glyphs):
        return np.argwhere(np.isin(self.sea[0], [*map(ord, glyphs)]))

    def dots(self):
        return int((self.sea[0] >> 8 == 0x28).sum())


def few(*more, names=("sim", "ada", "bo", "cy", "di", "ed")):
    booted = [(0, name, born(clade=f"c{n % 2}", domain="eth")) for n, name in enumerate(names)]
    return Many([*booted, *more])


def vital(share):
    return {"type": "vitality.update", "composite": share}


def colourfulness(colours):
    return np.ptp(colours.ravel().view(np.uint8).reshape(-1, 4)[:, :3], axis=1).mean()


def test_the_list_is_by_vitality_and_enter_or_a_second_click_goes_into_a_body():
    many = few((1, "ada", vital(0.9)), (1, "bo", vital(0.2)), (1, "sim", vital(0.5)))
    seen = Watcher(many, 60, keys=["down", "enter"])
    assert (seen.requests, seen.stage.view.screen) == ([BeginVisit(Visit("bo"))], "hearth")
    seen.controls.press("escape")
    assert (seen.requests[1:], seen.stage.view.screen) == ([EndVisit()], "world")
    seen = Watcher(many, 60)
    listed = [line[seen.plan.fleet.x + 2 :].split()[:1] for line in seen.text.split("\n")]
    assert listed[seen.plan.fleet.y + 1 :][:3] == [["bo"], ["sim"], ["ada"]]
    assert "! bo 20%" in seen.text
    [(y, x)] = seen.where("◉")
    for _ in range(2):
        seen.stage.frame(0, *seen.stage.size)
        seen.controls.click(seen.plan.sea.x + x, seen.plan.sea.y + y)
    assert seen.requests == [BeginVisit(Visit("ada"))]


def test_a_narrow_list_tells_siblings_apart():
    names = ["sim", "tallow-0014", "tallow-0015"]
    seen = Watcher(few(*((1, n, vital(0.9)) for n in names), names=names), 2, size=(80, 24))
    listed = "".join(line[seen.plan.fleet.x :] for line in seen.text.split("\n"))
    assert all(name in listed for name in names)


def test_one_alone_is_a_world_of_one():
    seen = Watcher(few(names=["sim"]), 1)
    assert "a world of one" in seen.text
    assert len(seen.where("○")) == 1
    assert "no Golem has signalled" in seen.text


@pytest.mark.parametrize("agreeing", [4, 5])
def test_molecules_fill_the_line_and_the_column_turns_at_the_threshold(agreeing):
    many = few(*((1, name, sees("crisis")) for name in ["sim", "ada", "bo", "cy", "di"][:agreeing]))
    rising, risen = (Watcher(many, at, "quorum") for at in (1.5, 5))
    [line] = [line for line in risen.text.split("\n") if line.count("┄") > 40]
    assert (line.count("◉"), line.count("○")) == (agreeing, 5 - agreeing)
    assert rising.where("◉")[:, 0].min() > risen.where("◉")[:, 0].max()
    world = Watcher(many, 5)
    assert f"QUORUM: {agreeing}/" in world.text
    assert (world.canvas.ink[world.plan.field.cells] == 0x68E8B8).any() == (agreeing == 5)


@pytest.mark.parametrize("agreeing", [4, 5])
def test_a_quorum_is_an_event_and_then_gives_the_heatmap_back(agreeing):
    names = ["sim", "ada", "bo", "cy", "di"][:agreeing]
    scent = (1, "ed", {"type": "coordination.pheromone_deposited", "layer": "wisdom"})
    agreed, apart = few(scent, *((1, name, sees("crisis")) for name in names)), few(scent)

    def heat(seen):
        return seen.canvas.planes[(slice(None), *seen.plan.field.cells)][:, 1:].tolist()

    assert heat(Watcher(agreed, 5)) != heat(Watcher(apart, 5))
    lasting = Watcher(agreed, 17)
    assert heat(lasting) == heat(Watcher(apart, 17))
    assert f"eth {agreeing}/6" in lasting.text
    assert "QUORUM" not in lasting.text


def test_physarum_thins_its_mesh_and_is_never_empty():
    early, late = (Watcher(world_of("physarum"), at, "physarum") for at in (0.2, 19))
    left = [int(re.search(r"(\d+) of \d+ tubes", one.text)[1]) for one in (early, late)]
    assert left[0] > left[1] > 0
    assert late.dots() != early.dots() > 100
    young = few((1, "sim", sync("g1")), names=["sim", *(f"g{n}" for n in range(9))])
    first = Watcher(young, 2, "physarum")
    assert "an even mesh" in first.text
    assert first.dots() > 5
    assert "needs 10 Golems" in Watcher(few(), 2, "physarum").text


def test_the_flock_leaves_the_map_and_settles_again():
    before, during, later, after = (Watcher(world_of("murmuration"), at) for at in (1, 9, 11, 19.5))
    assert len(during.where("▸▾◂▴")) > 20
    assert during.where("▸▾◂▴").tolist() != later.where("▸▾◂▴").tolist()
    assert len(before.where("▸▾◂▴")) == len(after.where("▸▾◂▴")) == 0


@pytest.mark.parametrize(
    ("event", "colour"),
    [
        (sync("ada"), colours.SYNC),
        ({"type": "coordination.skill_shared", "peer_id": "ada"}, colours.SKILL),
        ({"type": "marketplace.trade", "buyer_id": "ada"}, colours.TRADE),
        ({"type": "coordination.pheromone_deposited"}, colours.PHEROMONE),
        ({"type": "necrocracy.knowledge_bequeathed", "successor_id": "ada"}, colours.TESTAMENT),
    ],
)
def test_each_exchange_is_a_light_of_its_colour(event, colour):
    many = few((10, "sim", event))

    def lit(second):
        dots = (sea := Watcher(many, second).sea)[0] >> 8 == 0x28
        parts = sea[1][dots].view(np.uint8).reshape(-1, 4).astype(int)
        wanted = np.array([colour], np.uint32).view(np.uint8)
        return np.argwhere(dots)[np.abs(parts - wanted).max(1) < 48].tolist()

    assert lit(9) == lit(16) == []
    assert [] != lit(10.3) != lit(10.9)


def test_a_plague_drains_the_colour():
    well = few()
    ill = few(*((20, name, died()) for name in ("ada", "bo", "cy")), (31, "sim", sees("calm")))
    bloom, pale, paler = Watcher(well, 250), Watcher(ill, 100), Watcher(ill, 250)
    assert colourfulness(bloom.sea[2]) > colourfulness(pale.sea[2]) > colourfulness(paler.sea[2])
    assert bloom.dots() > pale.dots() > paler.dots()


def test_noise_comes_only_when_idle():
    many = few((20, "sim", sync("ada")))
    assert len(Watcher(many, 22).where("'`:_^")) == 0
    assert len(Watcher(many, 30).where("'`:_^")) > 50


def test_nothing_is_planted_in_the_noise():
    """Any glyph is as likely beside any other, so a face is as rare as chance makes it."""
    fields = np.array([pareidolia.static(200, 60, n * pareidolia.LIFE_STEPS) for n in range(60)])
    kinds = len(pareidolia.ALPHABET)
    chance = np.array([1 - pareidolia.DENSITY, *[pareidolia.DENSITY / kinds] * kinds])
    drawn = np.unique(fields, return_inverse=True)[1].reshape(fields.shape)
    for shift in [(0, 0, 1), (0, 0, 2), (0, 1, 0), (0, 1, 1), (0, 1, -1), (1, 0, 0)]:
        pairs = np.bincount((drawn * (kinds + 1) + np.roll(drawn, shift, (0, 1, 2))).ravel())
        expected = np.outer(chance, chance).ravel() * drawn.size
        assert ((pairs - expected) ** 2 / expected).sum() < 520  # of 399 degrees of freedom


@pytest.mark.parametrize("keys", ["", "\t", "\t\t", "-", "+", "++", "z", "z-"])
def test_it_draws_at_any_size_and_a_moment_has_one_picture(keys):
    names = ["sim", "龍" * 30, "e\u0301∿", *(f"g{n}" for n in range(9))]
    talk = [(1, name, event) for name in names for event in (sees("龍"), sync("g1"))]
    many = few(*talk, (30, "g2", died()), names=names)
    keys = ["tab" if key == "\t" else key for key in keys]
    for size in [(1, 1), (30, 12), (31, 40), (80, 24), (200, 13), (250, 70)]:
        seen = Watcher(many, 31, keys=keys, size=size)
        assert [wcswidth(line) for line in seen.text.split("\n")] == [size[0]] * size[1]
        assert "∿" not in seen.text
    Watcher(many, 2, keys=keys, size=size)
    assert (Watcher(many, 31, keys=keys, size=size).canvas.planes == seen.canvas.planes).all()


def test_a_world_that_is_slow_to_gather_is_heard_in_the_end():
    sent, heard = [], []
    channel = SimpleNamespace(
        send=lambda query: sent.append((questions.now, query)),
        replies=lambda: [query for at, query in sent if questions.now == at + 10],
    )
    questions = QueriesInFlight(channel)
    for questions.now in range(25):
        questions.hear()
        if questions.is_free("world") and not heard:
            questions.ask("world", wire.GetPanel("sim", "world"), lambda _, now: heard.append(now))
    assert heard == [19]
