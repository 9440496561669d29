"""What holds on every screen, in every mode and at every size; and getting around."""

import itertools

import pytest
from wcwidth import wcswidth

from bardo_proto import wire
from bardo_proto.model.snapshot import VOICES
from bardo_viewer.commands.controls import Controls
from bardo_viewer.frontends.narrator import Narrator
from bardo_viewer.modals.actions import ACTIONS
from bardo_viewer.model.commands import FirstHit, NextHit
from bardo_viewer.model.connection import Connection
from bardo_viewer.paint.ascii import to_ascii
from bardo_viewer.paint.colour_depth import at_depth
from bardo_viewer.screens.registry import SCREENS
from bardo_viewer.state import ViewerState
from tests.support.frames import cells_of, fetch_panels, left_to_the_front_end, performed, still
from tests.support.logs import Life, clocks, decision, marker, mood, vote

PLACES = [screen.key + portal for screen in SCREENS.values() for portal in ("", "p")]
WIDE = "界 👩‍🔬 e\u0301 wide " * 30


def troubled(*more):
    votes = [(0, vote(voice, voice, WIDE)) for voice in VOICES]
    said = [(0, decision(WIDE, id="d")), (0, decision("Earlier."))]
    fading = [(at, clocks(0.3 - at / 10, 0.1, 0.1, credit_balance=1)) for at in (0, 0.5)]
    return Life(
        (0, mood(0, 0, 0)), *fading[:1], *votes, *said, (0.5, mood(-1, 1, -1)), fading[1], *more
    )


class Session:
    def __init__(self, life=None):
        self.life = life or troubled()
        [(_, self.stage)] = self.life.play(1 / 60, start=30)
        self.stage.heard_through = self.stage.snapshot.position
        self.controls, self.view = Controls(self.stage), self.stage.view
        self.requests = left_to_the_front_end(self.controls)
        self._now = 0

    def press(self, *keys):
        for key in keys:
            self.controls.press(key)
        return self.canvas.text()

    @property
    def canvas(self):
        self.stage.frame(self._now, 120, 40)
        self._now += 5
        return self.stage.frame(self._now, 120, 40)

    def click_on(self, text):
        y, columns = cells_of(self.canvas, text)
        self.controls.click(columns.start, y)
        return self.canvas.text()


@pytest.mark.parametrize("keys", [*PLACES, ["enter"], ":", "z", "pz", "r"])
def test_the_lead_holds_on_every_screen_however_ill_the_golem(keys):
    life = troubled((20, marker()), (20, decision("Zzyzx is the word.")))
    texts = [frame.text() for frame in performed(life, keys, 19.99, 0.6)]
    onset, shown = (
        next(n for n, text in enumerate(texts) if sign in text) for sign in ("∿", "Zzy")
    )
    assert 0.2 <= (shown - onset) / 60 <= 0.5
    assert "Zzyzx" in texts[shown]


@pytest.mark.parametrize("size", [(120, 40), (40, 6), (60, 2), (60, 1)])
@pytest.mark.parametrize("keys", ["", "z"])
def test_all_three_markers_show_in_every_mode(keys, size):
    signs = {"negative": ("∿", "~=~"), "positive": ("✦", "+*+"), "startle": ("◆", "o#o")}
    for event, (sign, in_ascii) in zip(
        [marker(), marker(1), marker(kind="startle")], signs.values(), strict=True
    ):
        frame = performed(troubled((20, event)), keys, 19.99, 0.1, size)[-1]
        for depth in ("truecolor", "256", "16", "none"):
            assert sign in at_depth(frame, depth).text()
            assert in_ascii in at_depth(to_ascii(frame), depth).text()


def test_one_line_still_has_the_status_and_the_decision():
    text = still(Life((0, decision("Hold."))), 1, (60, 1)).text()
    assert text.split() == ["●", "LIVE", "Hold."]


@pytest.mark.parametrize("keys", [*PLACES, ["enter", "enter", ":"], "r", "o"])
def test_any_size_draws_and_keeps_the_grid(keys):
    stirred = [(9, event) for event in (marker(), marker(1), marker(kind="startle"))]
    healthy = Life((0, mood(0.7, 0.9, 1)), (0, clocks(1, 1, 1)), (1, clocks(0.9, 1, 1)), *stirred)
    widths, heights = [1, 9, 29, 30, 33, 47, 68, 81, 300], [1, 2, 3, 11, 12, 13, 16, 20, 33, 90]
    # The lives share the sizes as on a chessboard: each meets every width and every height.
    sizes = [], []
    for (x, width), (y, height) in itertools.product(enumerate(widths), enumerate(heights)):
        sizes[(x + y) % 2].append((width, height))
    for parity, life in enumerate((troubled(*stirred), healthy)):
        *_, (now, stage) = life.play(0.3, start=8.99)
        stage.panels.chart = life.queries.ask(wire.GetChart("golem"))
        for key in keys:
            Controls(stage).press(key)
        for width, height in sizes[parity]:
            canvas = stage.frame(now, width, height)
            assert [wcswidth(line) for line in canvas.text().split("\n")] == [width] * height


def test_with_no_golem_every_screen_and_modal_still_draws():
    for keys in [*PLACES, ["enter", "enter"], "r", "o", ":"]:
        stage = ViewerState()
        for key in keys:
            Controls(stage).press(key)
        assert "connecting" in stage.frame(0, 80, 24).text()


def test_in_the_portal_words_come_on_heartbeats_but_the_first_does_not_wait():
    life = Life((0, mood(0, 0.5, 0)), (1, decision("one two three four five six")))
    stage, shown = ViewerState(), {}
    stage.view.portal = True
    for now, _ in life.play(10, start=0.9, stage=stage, fps=10):
        words = sum(
            word in stage.frame(now, 80, 24).text() for word in ("one", "two", "four", "six")
        )
        shown.setdefault(words, round(now + 0.9, 1))
    assert [shown[count] for count in (1, 2, 3, 4)] == pytest.approx([1, 3, 6, 9], abs=0.11)


def test_modals_stack_and_escape_goes_one_level_out():
    session = Session()
    assert "The numbers" in session.press("m", "p", "enter")
    assert "Working it out" in session.press("down", "enter")
    fetch_panels(session.life, session.stage)
    assert "Sets the pace" in session.press()
    assert "Sets the pace" not in session.press("escape")
    places = []
    for _ in range(3):
        session.press("escape")
        places.append((session.view.screen, session.view.portal, len(session.view.modals)))
    assert places == [("mind", True, 0), ("mind", False, 0), ("hearth", False, 0)]


@pytest.mark.parametrize(
    "name", [name for name in ACTIONS if name not in ("palette", "tenth", "next-hit")]
)
def test_the_palette_reaches_every_action(name):
    by_key, by_name = Session(), Session()
    by_key.press(ACTIONS[name].keys[0])
    by_name.press(":", *name, "enter")
    assert (by_name.view, by_name.requests) == (by_key.view, by_key.requests)


def test_the_palette_completes_and_takes_letters_as_text():
    session = Session()
    assert ":mortality▏" in session.press(":", "m", "o", "r", "x", "backspace", "tab")
    session.press("c-u", "q")
    assert (session.requests, session.view.screen) == ([], "hearth")


def test_the_alcove_lists_every_key_even_at_80_by_24():
    pages = "?", ["?", "pagedown"], ["?", "tab"]
    text = "".join(still(troubled(), 9, (80, 24), keys).text() for keys in pages)
    assert [name for name, a in ACTIONS.items() if (a.or_else or a.summary) not in text] == []


def test_an_n_typed_straight_after_a_search_is_the_next_hit():
    session = Session()
    session.press(*"/x", "enter", "n", "/", "enter")
    assert session.requests == [FirstHit("x"), NextHit(backward=False), FirstHit("x")]


def test_clicks():
    session = Session(
        Life((0, mood(0, 0, 0)), (0, decision("An old one.", tier="T2")), (1, decision("New.")))
    )
    assert "position 2 · T2" in session.click_on("An old one.")
    session.controls.click(0, 0)
    assert session.view.modals == []
    assert "MIND" in session.click_on("m mind")


def test_plain_lines_keep_the_lead_and_say_each_thing_once():
    stream = [
        (2 + n / 10, {"type": "decision.token", "text": t, "done": n == 2})
        for n, t in enumerate(["Sell ha", "lf ", "now."])
    ]
    life = Life((0, mood(-0.6, 0.8, -0.5)), (1, marker()), (1, decision("Hold.")), *stream)
    narrator = Narrator(stage := ViewerState())
    said = {line: now for now, _ in life.play(3, stage=stage) for line in narrator.lines(now)}
    assert list(said)[1:] == [
        "golem: golem",
        "emotion: fear",
        "gut: warning, strength 0.8",
        "decision: Hold.",
        "decision: Sell",
        "decision, continued: half now.",
    ]
    assert said["decision: Hold."] - said["gut: warning, strength 0.8"] == pytest.approx(
        0.35, abs=0.02
    )


def test_a_second_click_before_the_next_frame_does_nothing():
    session = Session()
    session.press(":")
    y, columns = cells_of(session.canvas, "Mind: steps")
    for _ in range(2):
        session.controls.click(columns.start, y)
    assert (session.view.screen, session.view.modals) == ("mind", [])


def test_entering_the_portal_takes_no_word_back():
    life, stage = (
        Life((0, mood(0, -1, 0)), (1, decision("Do not sell the position."))),
        ViewerState(),
    )
    for now, _ in life.play(2, start=0.9, stage=stage, fps=10):
        stage.view.portal = now > 0.8
        text = stage.frame(now, 80, 24).text()
    assert "Do not sell the position." in text


def test_long_text_and_the_alcove_scroll_and_a_tiny_palette_shows():
    session = Session(Life((0, decision(" ".join(f"w{n}" for n in range(900))))))
    first_lines = [session.press(*keys).split("\n")[5] for keys in (["r"], ["down"])]
    assert "w0 " in first_lines[0]
    assert "w0 " not in first_lines[1]
    helps = [still(troubled(), 9, (59, 20), ["?", *["pagedown"] * n]).text() for n in (0, 9)]
    assert ["More" in helps[0], "a bookm" in helps[1]] == [True, True]
    assert ":q▏ ▸ quit" in still(troubled(), 9, (80, 4), ":q").text()


def test_the_narrator_waits_a_moment_for_a_first_snapshot_before_it_says_there_is_none():
    narrator = Narrator(stage := ViewerState())
    stage.connection = Connection("up")
    assert [*narrator.lines(5.0), *narrator.lines(5.9)] == []
    assert [*narrator.lines(6.0)] == ["link: agent silent, no events yet"]
