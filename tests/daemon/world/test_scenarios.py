import json

import numpy as np

from bardo_daemon.queries.world.answers import SUBJECTS
from bardo_proto.model.atlas.world import PULSE, SPAN, TRAFFIC
from bardo_sim.ecosystem_stream import EcosystemRun
from bardo_sim.market import EPOCH
from tests.daemon.world.support import Many, nodes, simulated, world_of


def test_a_quorum_gathers_within_seconds():
    many = world_of("quorum")
    formed = [sum(bool(q.formed) for q in many.panel("world", at).quorums) for at in (1, 9)]
    assert formed == [0, 1]


def test_a_flock_rises_within_seconds():
    flock = Many(simulated("murmuration", 9)).panel("world", 9).murmuration
    assert flock.began > EPOCH + 1 and len(flock.birds) > 80


def test_all_five_lights_are_seen():
    world = Many(simulated("bioluminescence", 15)).panel("world", 15)
    assert {TRAFFIC[kind] for kind in np.frombuffer(world.pulses, PULSE)["kind"]} == {*TRAFFIC}
    assert np.isfinite(nodes(world)["flash"]).sum() > 30


def test_a_plague_bleaches_the_reef():
    reef = world_of("bleaching").panel("world", 5).reef
    assert 0.3 < reef.bleach < reef.stress


def test_arms_that_are_cut_off_carry_on():
    many = Many(simulated("octopus", golems=8))
    early, late = (nodes(many.panel("clade", at)) for at in (7, 15))
    cut = np.isin(late["id"], early["id"][early["online"] == 0])
    assert cut.sum() >= 2 and not late["online"][cut].any()
    assert (late["pad"][cut] != early["pad"][early["online"] == 0]).any(1).all()


def test_a_successor_comes_within_seconds_and_everything_has_an_account():
    many = world_of("capgras", 14)
    found = many.panel("clade", 8).succession
    assert found.capgras and found.time > EPOCH
    absent = [name for name in SUBJECTS if many.explain(name, 8).provenance == "absent"]
    assert absent == ["murmuration"]


def test_a_lineage_has_rings_a_backbone_and_gaps():
    many = Many(simulated("spiral", 1, golems=4))
    crypt = many.panel("crypt", 1)
    own = [tomb for tomb in crypt.graves if tomb.lineage == crypt.lineage]
    assert len(own) >= 4 and all(tomb.fates["lost"] for tomb in own)
    assert max(entry.carried for entry in own[0].entries) >= 3
    assert len(np.frombuffer(many.panel("ages", 1).spans, SPAN)) == crypt.deaths + 4


def test_paced_it_tells_its_past_at_once_and_keeps_time_after():
    now = [1e9]
    paced = EcosystemRun("quorum", duration_s=10).paced(
        2, lambda seconds: now.append(now[-1] + seconds), lambda: now[-1]
    )
    stamps = [event.timestamp / 1000 - 1e9 for event in paced]
    assert stamps == sorted(stamps) and stamps[0] == -1200 and 4.8 < stamps[-1] <= 5


def test_the_commands(bardo, tmp_path):
    printed = bardo.run("simulate", "--golems", "3", "--scenario", "pareidolia").stdout
    assert len({json.loads(line)["golem_id"] for line in printed.splitlines()}) == 3
    (tmp_path / "log").write_bytes(printed)
    assert bardo.json("explain", "world", tmp_path / "log")["value"] == 3
