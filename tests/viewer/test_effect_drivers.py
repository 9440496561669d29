"""No hidden state: whatever moves says what drives it, down to the events."""

import pytest
from msgspec.structs import replace

from bardo_proto import wire
from bardo_proto.model.explanation_pages import Table
from bardo_proto.model.readings import READINGS
from bardo_proto.model.signals import SIGNALS
from bardo_proto.model.snapshot import Snapshot
from bardo_proto.transport.client import expect
from bardo_sim.life_stream import Simulation
from bardo_viewer.commands.controls import Controls
from bardo_viewer.modals.effect_drivers import EFFECT_DRIVERS
from bardo_viewer.screens import effects
from bardo_viewer.screens.compose import compose
from bardo_viewer.screens.registry import SCREENS
from tests.daemon.spans.support import life_of
from tests.support.logs import START, Life
from tests.support.reads import Reads
from tests.support.runs import archive_of, rows_of, shell

# They say which moment of whose log this is, and the title and the status line print them.
STAMP = {"golem", "time", "position", "last_cue", "events", "clamped", "derived", "playback"}
STAMP |= {"nothing_understood"}
# The Atlas's mechanisms give accounts of their own.
STAMP |= {"episodes"}
NAME_OF = {field: name for name, reading in READINGS.items() for field in reading.fields}
NAME_OF |= {f"signals.{name}": name for name in SIGNALS}


@pytest.fixture(scope="module")
def life():
    return Life.simulated(Simulation())


def drivers(life, starts):
    """What each owner really read, over every screen from both sides."""
    reads = Reads(STAMP)
    for start in starts:
        for now, stage in life.play(0.6, start=start, fps=5):
            playback = stage.snapshot.playback
            stage.snapshot = life.queries.ask(
                wire.GetState("golem", stage.snapshot.time, None, True)
            ).snapshot
            stage.snapshot = replace(stage.snapshot, playback=playback if now else None)
            if now > 0.3:  # so that Φ stands in
                stage.snapshot.signals.pop("coherence", None)
            stage.view.timeline, stage.view.screen = True, "mortality"
            stage.view.notes = now > 0  # they take the place of the asides
            for want in stage.wants():
                stage.panels.take(want.panel, life.queries.ask(want.query))
            for stage.view.screen in SCREENS:
                for stage.view.portal in (False, True):
                    scene = reads.scene(stage.scene(now))
                    effects.apply(compose(scene), scene, None)
    return {owner: {NAME_OF.get(f, f) for f in fields} for owner, fields in reads.by_owner.items()}


def test_the_table_says_exactly_what_each_effect_reads(life):
    declared = {
        (owner, name) for owner, trace in EFFECT_DRIVERS.items() for name in trace.driven_by
    }
    found = drivers(life, (2, 34.9, 35.9, 63, 150, 200, 235, 246, 260))
    assert {(owner, name) for owner, names in found.items() for name in names} == declared


def test_an_effect_that_is_not_in_the_table_is_caught(life, monkeypatch):
    def smuggled(canvas, scene):
        return scene.snapshot.credit

    monkeypatch.setattr(effects, "AMBIENT_PASSES", (smuggled,))
    assert drivers(life, [50])["unregistered: None"] == {"credit"}


def test_every_field_of_a_snapshot_is_accounted_for():
    explained = {field.partition(".")[0] for field in NAME_OF}
    # Only mechanisms read this one. If the body did, the table's test would find it unnamed.
    assert set(Snapshot.__struct_fields__) - STAMP - {"survivals"} == explained


@pytest.mark.parametrize(
    ("zone", "first"),
    [("spectre", "emotion"), ("chest", "heartbeat"), ("gut", "marker"), ("limbs", "dominance")],
)
def test_a_click_says_what_moves_there_and_enter_leads_to_the_event(life, zone, first):
    [(_, stage)] = life.play(1 / 60, start=35.9)
    controls, stage.heard_through = Controls(stage), stage.snapshot.position

    def shown():
        for want in stage.wants():
            stage.panels.take(want.panel, life.queries.ask(want.query))
        return stage.frame(0, 120, 40).text()

    shown()
    area = getattr(stage.scene(0).zones, zone)
    controls.click(area.x, area.y + area.height // 2)
    assert "What moves here" in shown()
    rows = stage.sheet(stage.view.modals[-1]).rows
    drivers = [row.text for row in rows if row.text not in ("phi", "skin")]
    assert drivers[0] == first
    assert {"Belief shift", "Feature count", "Agreement score"} <= {row.text for row in rows}
    for expected in ("Source events", '"type": '):
        controls.press("enter")
        assert expected in shown()


@pytest.mark.parametrize(
    "name", sorted({n for trace in EFFECT_DRIVERS.values() for n in trace.driven_by})
)
def test_each_driver_leads_to_its_events(life, name):
    if name == "run":  # the simulated Golem makes no calls
        life = life_of(rows_of(archive_of([shell()])))
    found = expect(wire.Explanation, life.queries.ask(wire.Explain("golem", name, START + 200.5)))
    assert found.value is not None, found.note
    assert found.provenance == "reported" or (found.provenance == "derived" and found.rule)
    [sources] = [b for b in found.page.blocks if isinstance(b, Table) and "Source" in b.title]
    assert sources.rows[0].link == f"event/{found.sources[-1]}"
