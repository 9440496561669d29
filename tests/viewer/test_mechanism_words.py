"""The Atlas at awkward sizes and with awkward texts: words stay whole, and off each other."""

import re
from functools import cache

import numpy as np
import pytest

from bardo_viewer.atlas.cathedral import market
from bardo_viewer.commands.controls import Controls
from bardo_viewer.draw.light import light_area
from bardo_viewer.model.preferences import Preferences
from bardo_viewer.model.view_state import View
from bardo_viewer.paint.canvas import Canvas, Rect
from bardo_viewer.paint.colour_depth import at_depth
from bardo_viewer.screens import mechanism_commands
from bardo_viewer.screens.registry import SCREENS
from bardo_viewer.state import ViewerState
from tests.daemon.world.support import Many, born, died, insight, sync
from tests.support.frames import cells_of
from tests.support.logs import Life
from tests.viewer.atlas.showings import SHOWINGS
from tests.viewer.atlas.signs import WELL, at, entry, event, tick
from tests.viewer.atlas.support import picture
from tests.viewer.atlas.world.drawing import drawn

NAMES = ["sim", *(f"kin{n}kin{n}kin{n}" for n in range(1, 7))]
SPECIALISTS = "observe", "retrieve", "analyze", "daimon", "hermes", "risk", "memory"


@cache
def clade():
    births = [(0, name, born(clade="moth")) for name in NAMES]
    return Many([*births, (1, NAMES[1], sync("sim", entries_sent=1234)), (9, "sim", sync())])


@cache
def mind():
    said = (
        event("workspace.item", specialist=name, text=f"s{n}s " * 40, promoted=False)
        for n, name in enumerate(SPECIALISTS)
    )
    return Life(*at(0, *said), (5, event("other")))


def words_in(canvas):
    return set(re.findall(r"[\w-]+…?", canvas.text()))


def is_whole(word, wholes):
    return any(word == one or (word[-1] == "…" and one.startswith(word[:-1])) for one in wholes)


@pytest.mark.parametrize("place", ["clade", "mycelium", "octopus"])
@pytest.mark.parametrize("size", [(30, 12), (44, 24), (60, 20), (80, 16), (80, 24), (200, 14)])
def test_no_golem_s_name_covers_another_and_the_chosen_one_s_is_whole(place, size):
    for keys in ([], ["down", "down"]):
        words = words_in(drawn(clade(), 8, place, keys, size))
        assert all(is_whole(word, NAMES) for word in words if "kin" in word)
    assert words & {*NAMES[1:]}


@pytest.mark.parametrize("height", range(12, 25))
def test_a_low_ring_names_all_its_golems(height):
    assert words_in(drawn(clade(), 8, "clade", size=(140, height))) >= {*NAMES}


def test_a_chosen_tree_says_all_that_it_gave_and_got():
    assert "gave 1,234 got 0" in drawn(clade(), 8, "mycelium", ["down"] * 2, (80, 24)).text()


@pytest.mark.parametrize("size", [(60, 22), (70, 20), (50, 16), (200, 18), (300, 24)])
def test_each_specialist_keeps_to_its_own_side_and_rows(size):
    canvas = picture(mind(), 4, "workspace", size=size, undistorted=True)
    wholes = [f"s{n}s" for n in range(7)]
    assert all(is_whole(word, wholes) for word in words_in(canvas) if re.search(r"s\d|\ds", word))
    for name in ("HERMES", "RISK", "MEMORY"):
        y, columns = cells_of(canvas, name)
        below = canvas.text().split("\n")[y + 1]
        assert f"s{SPECIALISTS.index(name.lower())}s" not in below[columns.stop :]


@pytest.mark.parametrize("size", [(80, 12), (110, 24), (120, 40), (140, 44)])
def test_the_ganzfeld_s_visions_do_not_cover_each_other(size):
    known = [entry(f"e{n}", f"v{n}v " * 60) for n in range(6)]
    entered = event("consciousness.ganzfeld_entered")
    life = Life(*WELL, *at(0, *known, entered), *((second, tick()) for second in range(1, 30)))
    for second in (12, 15.2, 18.4, 21.6, 24.8, 28):
        text = picture(life, second, size=size, reduced_motion=True).text()
        counts = {text.count(f"v{n}v") for n in range(6)} - {0}
        assert len(counts) == 1 and text.count("retrieved 0×") == 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("given", [4321, 2**31 - 1])
def test_the_scale_s_ladder_cuts_no_figure(given):
    gift = event("necrocracy.lethe_contribution", entries_count=given)
    many = Many([(0, "sim", born()), (0, "sim", gift), (36, "sim", sync())])
    for width in range(56, 76):
        text = drawn(many, 36, "world", ["-"], (width, 24)).text()
        assert set(re.findall(r"Lethe[ \d]*\d", text)) <= {f"Lethe {given}"}
        assert "ages ○○○●" in text


def test_the_spiral_s_legend_cuts_no_figure():
    name = "a-golem-with-a-long-name"
    lore = [(1, name, insight(str(n))) for n in range(123)]
    many = Many([(0, "sim", born()), (0, name, born()), *lore, (2, name, died())])
    for width in (60, 80, 100):
        assert " lost 123" in drawn(many, 3, "spiral", size=(width, 24)).text()


def test_relics_keep_to_their_rows_and_cut_no_ancestor_s_words():
    life = SHOWINGS["near-death"].life(after_s=9)
    for size in [(30, 12), (70, 24), (120, 18)]:
        text = picture(life, 139, "mortality", size=size).text()
        assert text.count("† I ") == 1
        assert {*re.findall(r"† ([a-z]+)", text)} <= {"economic", "epistemic", "stochastic"}


def test_loose_letters_keep_off_the_confidence():
    showing = SHOWINGS["jamais-vu"]
    life = showing.life(after_s=1)
    for lag in (0, 0.3, 0.6):
        text = picture(life, showing.second + lag, showing.place, size=(70, 60)).text()
        assert re.search(r"confidence \d+% → \d+%", text)


def test_the_lowest_dream_still_names_its_stage():
    life = Life(*WELL, (0, event("dream.start")), (1, event("dream.phase", phase="rem")))
    assert "◉ REM" in picture(life, 2, "dreams", size=(80, 12)).text()


def test_entries_with_no_spaces_show_where_the_body_was():
    rem = event("dream.start"), event("dream.phase", phase="rem")
    spike = event("consciousness.entropy_spike", entropy=1.0)
    life = Life(*WELL, *at(0, entry("e", "潮が引く" * 12), *rem), (1, spike), (9, tick()))
    since = life.at(3).episodes["dissolution"].since - life.at(0).time
    assert picture(life, since + 2, "dreams").text().count("潮が引く") > 10


def test_an_entry_that_drifts_off_the_edge_leaves_no_half_of_a_wide_letter():
    rem = event("dream.start"), event("dream.phase", phase="rem")
    known = [entry(name, f"{name}e潮e引 " * 12) for name in "ab"]
    life = Life(*WELL, *at(0, *known, *rem), (20, tick()))
    for tenths in range(100, 130):
        canvas = picture(life, tenths / 10, "dreams", size=(80, 24))
        assert canvas.wide_codes == {*map(ord, "潮引")}
        assert "┤ onset" in canvas.text() and "entropy" in canvas.text()


def test_a_filter_of_wide_letters_shows_its_end():
    keys = "/", *"潮" * 40, "引"
    assert "引▏" in picture(Life((0, entry("e"))), 1, "grimoire", keys, (80, 24)).text()


def test_a_zero_is_spelt_one_way_whichever_came_first():
    market._figure.cache_clear()
    assert market._figure(-0.0).strip() == market._figure(0.0).strip() == "0.0000"


def test_tab_leads_on_from_a_view_that_is_not_the_screen_s():
    view = View(SCREENS, "log", facet="physarum")
    mechanism_commands.flip(view)
    assert view.place == "log"


@pytest.mark.parametrize("place", ["workspace", "outside-the-tunnel", "hearth"])
def test_the_log_s_filter_leaves_whatever_view_it_was_asked_from(place):
    controls = Controls(stage := ViewerState(Preferences(screen=place)))
    assert stage.view.place == place
    controls.press("v")
    assert (stage.view.place, stage.view.kind is not None) == ("log", True)


@pytest.mark.parametrize("depth", ["16", "none"])
def test_the_shelf_keeps_its_books_without_dim_colours(depth):
    showing = SHOWINGS["grimoire"]
    canvas = picture(showing.life(), showing.second, "grimoire")
    books = canvas.glyph == ord("█")
    assert books.sum() > 50
    assert (at_depth(canvas, depth).glyph[books] == ord("█")).mean() > 0.9


def test_light_on_bright_paper_carries_into_no_other_channel():
    canvas = Canvas(3, 2, 0xF0E010)
    light_area(canvas, Rect(1, 0, 2, 2), np.full((2, 2), 0x604820, np.uint32))
    assert canvas.paper.tolist() == [[0xF0E010, 0xFFFF30, 0xFFFF30]] * 2
