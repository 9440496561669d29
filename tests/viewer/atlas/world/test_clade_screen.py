import numpy as np
import pytest
from wcwidth import wcswidth

from bardo_sim.market import EPOCH
from bardo_viewer.atlas.clade import ring
from bardo_viewer.atlas.clade.shared_drawing import LIGHTS
from tests.daemon.world.support import Many, born, died, insight, sync
from tests.support.frames import cells_of
from tests.viewer.atlas.world.drawing import drawn, stage_at

BIRTHS = [(0, name, born(clade="moth", archetype="scout")) for name in ("sim", "elm", "yew")]
BEQUEST = {"type": "necrocracy.knowledge_bequeathed", "successor_id": "kid", "entries_count": 4}


def family(*more):
    return Many(sorted([*BIRTHS, *more, (200, "sim", sync())], key=lambda one: one[0]))


def dots(canvas):
    return (canvas.glyph > 0x2800) & (canvas.glyph <= 0x28FF)


def lit(many, at, place, kind):
    """The columns that a kind of traffic lights at its brightest."""
    canvas = drawn(many, at, place)
    return np.nonzero(dots(canvas) & (canvas.ink == LIGHTS[kind]))[1]


def test_the_ring_seats_the_clade_alone_and_threads_only_those_who_met():
    stranger = (0, "owl", born(clade="other"))
    apart = drawn(family(stranger), 50, "clade")
    met = drawn(family(stranger, (9, "elm", sync("yew"))), 50, "clade")
    assert "elm" in apart.text() and "yew" in apart.text() and "owl" not in apart.text()
    thread = np.nonzero(dots(met) & ~dots(apart))[1]
    ends = sorted(cells_of(met, name)[1].start for name in ("elm", "yew"))
    assert len(thread) > 15 and ends[0] <= thread.min() and thread.max() <= ends[1] + 3


def test_enter_goes_into_a_sibling_and_escape_comes_back():
    many, keys = family(), ["down", "down", "enter"]
    inside, back = (drawn(many, 50, "clade", k).text() for k in (keys, [*keys, "escape"]))
    assert "⌈ elm ⌋" in inside and "CLADE" not in inside
    assert "⌈ sim ⌋" in back and "CLADE" in back


def test_the_best_read_is_the_tallest_tree_and_a_newcomer_a_seedling():
    lore = [(1, "elm", insight(f"e{n}")) for n in range(9)]
    canvas = drawn(family(*lore, (98, "kid", born(clade="moth"))), 100, "mycelium")

    def height(name):
        y, columns = cells_of(canvas, name)
        return dots(canvas)[:y, columns].any(axis=1).sum()

    assert height("elm") > 2 * height("yew") and height("yew") > height("kid")
    for name, role in (("elm", "mother tree"), ("kid", "seedling")):
        assert abs(cells_of(canvas, name)[1].start - cells_of(canvas, role)[1].start) < 6


@pytest.mark.parametrize(("giver", "taker", "way"), [("sim", "yew", 1), ("yew", "sim", -1)])
def test_light_runs_along_a_root_from_the_giver(giver, taker, way):
    many = family((9, giver, sync(taker)))
    early, late, after = (lit(many, at, "mycelium", "sync") for at in (9.5, 10.5, 12))
    assert way * (late.mean() - early.mean()) > 20 and not len(after)


def test_a_death_lights_its_own_roots_and_no_others():
    many = family((9, "elm", sync("yew")), (9, "sim", sync("yew")), (50, "elm", died()))
    before, burst, after = (lit(many, at, "mycelium", "testament") for at in (49, 51, 57))
    assert not len(before) and not len(after)
    assert len(burst) > 20 and burst.min() > 50


def test_an_offline_arm_parts_from_the_head_and_moves_on():
    cut = family((9, "yew", {"type": "coordination.connection", "online": False}))
    whole, parted, later = (
        dots(drawn(many, at, "octopus")) for many, at in ((family(), 20), (cut, 20), (cut, 21))
    )
    missing = whole & ~parted
    assert missing[:, 62:80].sum() > 20 and not missing[:, :60].any()
    assert (parted != later)[:30, 80:110].sum() > 8


def test_a_signal_runs_only_down_the_arm_that_it_reached():
    many = family((9, "yew", {"type": "coordination.coordinator_signal", "text": "Hold still"}))
    assert lit(many, 10.2, "octopus", "testament").min() > 62
    assert "Hold still" in drawn(many, 10.2, "octopus").text()


def succeeded(archetype):
    heir = born(clade="moth", archetype=archetype, predecessor_id="elm")
    return family((8, "elm", BEQUEST), (9, "elm", died()), (10, "kid", heir))


def test_capgras_lasts_three_seconds_and_needs_the_likeness():
    alike, words = succeeded("scout"), "4 of its entries"
    shown = [words in drawn(alike, at, "clade").text() for at in (9.9, 10.1, 12.9, 13.1)]
    assert shown == [False, True, True, False]
    assert words not in drawn(succeeded("hermit"), 11, "clade").text()


def test_the_successor_has_the_same_shape_in_another_colour():
    canvas = drawn(succeeded("scout"), 12.5, "clade")
    (y, old), (_, new) = cells_of(canvas, "† elm"), cells_of(canvas, "kid")
    one, other = (
        (slice(y - 18, y - 8), slice(x - 9, x + 9)) for x in (old.start + 2, new.start + 1)
    )
    assert (canvas.glyph[one] == canvas.glyph[other]).mean() > 0.97
    assert (canvas.ink[one] != canvas.ink[other])[dots(canvas)[one]].all()


@pytest.mark.parametrize("place", ["clade", "mycelium", "octopus", "crypt", "spiral"])
def test_a_crowd_with_awkward_names_fits_any_size(place):
    names = [f"界é{n}" * 9 for n in range(40)]
    crowd = [(1, name, born(clade="moth", archetype="scout")) for name in names]
    lore = [(2, names[0], insight(f"界\x1b[2J{n}" * 9)) for n in range(200)]
    end = [(3, names[0], one) for one in (sync(names[1]), BEQUEST, insight("last"), died())]
    heir = (4, "kid", born(clade="moth", archetype="scout", predecessor_id=names[0]))
    many = family(*crowd, *lore, *end, heir)
    for size in [(1, 1), (30, 12), (31, 40), (80, 24), (200, 13), (250, 70)]:
        for keys in ([], ["down"]):
            lines = drawn(many, 4.5, place, keys, size).text().split("\n")
            assert [wcswidth(line) for line in lines] == [size[0]] * size[1]


@pytest.mark.parametrize("place", ["clade", "mycelium", "octopus"])
def test_a_moment_has_one_picture_however_it_was_reached(place):
    many = family((9, "sim", sync("yew")))
    first = drawn(many, 10, place).planes
    stage = stage_at(many, 60, place)
    assert stage.snapshot.time == EPOCH + 60 and (stage.frame(0, 120, 40).planes != first).any()
    assert (drawn(many, 10, place).planes == first).all()


@pytest.mark.parametrize("size", [(74, 14), (112, 28), (188, 44)])
@pytest.mark.parametrize("count", [2, 3, 7])
def test_every_halo_is_whole_within_the_ring_s_area(size, count):
    tops = ring._orbit(*size, count, count)[1] - ring._halo(ring._rows(size[1], count))
    assert tops.min() >= 0
