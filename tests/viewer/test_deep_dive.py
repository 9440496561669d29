"""The second and third tiers: the Signals screen, and pages within pages."""

import itertools
import re
from pathlib import Path

import pytest
from wcwidth import wcswidth

from bardo_daemon import signals as families
from bardo_proto import wire
from bardo_proto.model.explanation_pages import (
    Formula,
    Matrix,
    Page,
    Plot,
    Prose,
    Series,
    Table,
    TableRow,
)
from bardo_proto.model.signals import SIGNALS, Summary
from bardo_viewer.body import page_layout
from bardo_viewer.body.page_layout import layout_of
from bardo_viewer.commands.controls import Controls
from bardo_viewer.model.commands import Explain
from bardo_viewer.model.view_state import Dive
from bardo_viewer.paint.ascii import spell, to_ascii
from bardo_viewer.paint.plots import sparkline
from tests.support.frames import cells_of, fetch_panels
from tests.support.logs import Life, decision, jsonl, marker, mood, signal, stamped
from tests.viewer.test_screens import WIDE, Session, troubled

REPORTS = [(0, mood(0, 0, 0)), *((at, signal("belief-shift", at / 4)) for at in (1, 2, 5))]
STEPS = [*range(9)]
PLOTS = [
    Plot(kind, kind, [Series("up", STEPS, STEPS), Series("down", STEPS, STEPS[::-1])], "ex", "why")
    for kind in ("line", "scatter", "diagram", "bars")
]
ROWS = [TableRow([f"row {n}", f"{n * 7.5:g}"], f"deeper/{n}") for n in range(30)]
PAGE = Page(
    "A technical title",
    [
        Prose("Opening words."),
        Formula("W₂ = √Σ d²"),
        *PLOTS,
        Table("Pairs", ["name", "size"], ROWS),
        Matrix("Ties", ["a", "b"], [[1, -0.5], [0.1, None]]),
        Prose("Closing words."),
    ],
)


def explained(page):
    return wire.Explanation("x", None, "absent", page=page)


def laid_out(*blocks, width=80):
    return layout_of(Dive("x", 0, 0, explained(Page("", [*blocks]))), width, 20).drawing.text()


class Diver(Session):
    def answer(self, reply):
        [want] = [w for w in self.stage.wants() if isinstance(w.query, wire.Explain)]
        self.stage.panels.take(want.panel, reply)
        return want.query

    def signals(self, *summaries):
        self.stage.panels.take("signals", wire.Signals([*summaries]))
        return self.press()

    def line_of(self, text):
        return self.press().split("\n")[cells_of(self.canvas, text)[0]]


def test_all_fifteen_are_listed_with_their_origin_and_what_to_send():
    diver = Diver(Life(*REPORTS))
    diver.press("s")
    fetch_panels(diver.life, diver.stage)
    text = diver.press()
    assert all(one.label in text for one in SIGNALS.values())
    assert re.search(r"Belief shift +1\.25 +▁▂▆ reported", text)
    assert "absent" in diver.line_of("Hidden risk") and "market.observation" in text


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
def test_each_signal_can_be_chosen_and_shows_its_note_and_parts(size):
    diver = Diver()
    diver.press("s")
    parts = [(f"part {n}", n / 4 - 0.5) for n in range(7)]
    diver.signals(
        *(Summary(n, "derived", 1, "72%", f"On {n}.", [0, 2, None, 1], parts) for n in SIGNALS)
    )
    for name, one in SIGNALS.items():
        text = diver.stage.frame(999, *size).text()
        assert f"▸ {one.label}" in text and f"On {name}." in text
        assert re.search(r"part 0 ·+━+│·+ -0.50", text) and re.search(r"part 6 ·+│━+ +1.00", text)
        diver.controls.press("down")


def test_a_click_chooses_and_a_second_explains():
    diver = Diver()
    diver.press("s")
    diver.signals()
    assert "▸ Hidden risk" in diver.click_on("Hidden risk")
    diver.click_on("▸ Hidden risk")
    assert diver.answer(explained(PAGE)).link == "hidden-risk"


def test_the_portal_forces_the_overview():
    diver = Diver()
    diver.press("s")
    assert "Coherence" in diver.signals()
    assert "Coherence" not in diver.press("p") + diver.press("tab")
    assert not any(want.panel == "signals" for want in diver.stage.wants())


def test_pending_is_asked_again_and_said_only_when_it_lasts():
    diver, settled = Diver(), Summary("coherence", "derived", 0.5, "50%")
    pending = Summary("coherence", "derived", 0.5, "50%", pending=True)
    diver.press("s")
    said = []
    for summary in (pending, settled, pending, settled, *[pending] * 4):
        diver.signals(summary)
        [want] = [want for want in diver.stage.wants() if want.panel == "signals"]
        assert want.changes == summary.pending
        said.append("derived…" in diver.line_of("Coherence"))
    assert said == [True, *[False] * 6, True]
    diver.signals(Summary("coherence", "absent", pending=True))
    assert "deriving" in diver.line_of("Coherence")


def test_nothing_is_asked_for_past_the_watermark():
    life = Life(*REPORTS, (9, marker()), (9, decision("Held back.")))
    *_, (_, stage) = life.play(0.1, start=8.99)
    controls = Controls(stage)
    stage.heard_through = stage.snapshot.position
    for key in ("s", "enter"):
        controls.press(key)
    asked = [w.query for w in stage.wants() if isinstance(w.query, wire.GetSignals | wire.Explain)]
    assert [query.through for query in asked] == [stage.snapshot.position - 1] * 2
    controls.dispatcher.run(Explain(f"event/{stage.snapshot.position}"))
    assert len(stage.view.modals) == 1


def test_scrolling_shows_every_line_and_reaches_every_link():
    for shown in (1, 2, 5, 13, 26, 200):
        leaf = layout_of(Dive("x", 0, 0, explained(PAGE)), 74, shown)
        rows = {row for stop in leaf.stops for row in range(stop.top, stop.top + shown)}
        assert rows >= set(range(leaf.drawing.height))
        assert {stop.link for stop in leaf.stops} - {None} == {row.link for row in ROWS}
        assert all(s.top <= s.row < s.top + shown for s in leaf.stops if s.link)


def test_pages_nest_without_limit_at_one_moment_and_escape_keeps_the_cursor():
    diver = Diver()
    assert "Working it out" in diver.press("s", "enter")
    first = diver.answer(explained(PAGE))
    assert "frozen at 14:13:50 UTC" in diver.press("enter", "down", "down")
    chosen = diver.line_of("▸ row")
    diver.stage.snapshot, diver.stage.heard_through = diver.life.at(99), 999
    for _ in range(40):
        diver.controls.press("enter")
        query = diver.answer(explained(Page("Deeper", [Table("", ["name"], ROWS)])))
        assert (query.at, query.through) == (first.at, first.through)
    assert re.search(r"\d\d more › .*deeper/0 ", diver.press())
    diver.press(*["escape"] * 40)
    assert diver.line_of("▸ row")[8:-8] == chosen[8:-8] and "row 2 " in chosen
    diver.click_on("row 4")
    assert diver.answer(explained(PAGE)).link == "deeper/4"


def test_a_late_reply_goes_to_the_page_that_asked():
    diver = Diver()
    diver.press("s", "enter")
    [late] = [want.panel for want in diver.stage.wants() if want.takes_failure]
    diver.press("escape", "down", "enter")
    assert late not in [want.panel for want in diver.stage.wants()]
    diver.stage.panels.take(late, explained(PAGE))
    assert "Working it out" in diver.press()


def test_a_page_is_laid_out_once(monkeypatch):
    diver, plotted = Diver(), []
    monkeypatch.setattr(page_layout, "draw_plot", lambda *args: plotted.append(args))
    diver.press("s", "enter")
    diver.answer(explained(PAGE))
    for _ in range(5):
        diver.press("down")
    assert len(plotted) == len(PLOTS)


def test_tables_align_and_matrices_shade():
    text = laid_out(*PAGE.blocks[-3:])
    assert "row 1     7.5" in text and "row 29  217.5" in text
    assert re.search(r"a ██ 1 +▒▒ -0.5 *\nb ░░ 0.1 +–", text)


@pytest.mark.parametrize("plot", PLOTS, ids=lambda plot: plot.kind)
def test_plots_have_axes_and_tell_series_apart_without_colour(plot):
    text = laid_out(plot)
    one, other = re.search(r"why +(\S+) up +(\S+) down", text).groups()
    assert one != other
    assert "8 ┤" in text and "0 ┤" in text and re.search(r"0 +ex +8", text)


def test_a_point_is_plotted_where_it_lies():
    points = Series("", [0, 10, 10], [0, 0, 5])
    lines = laid_out(Plot("", "scatter", [points]), width=40).split("\n")
    marked = [line.rstrip() for line in lines if "•" in line]
    assert [re.sub(" +", " ", line).strip() for line in marked] == ["5 ┤ •", "0 ┤• •"]
    assert [len(line) for line in marked] == [40, 40]


def test_a_sparkline_keeps_gaps_and_survives_a_constant():
    assert [sparkline(trail, 3) for trail in ([9, 0, None, 1], [5, 5], [])] == ["▁ ▆", "▂▂", ""]


def test_odd_pages_keep_the_grid_at_any_size():
    odd = [[], [1], [2, 2], [1e99, -1e99], [1e-300, 0], [float("nan"), float("inf"), 1e308]]
    plots = [
        Plot(WIDE, plot.kind, [Series(WIDE, values, values[::-1])] * 7, WIDE, WIDE)
        for plot, values in itertools.product(PLOTS, odd)
    ]
    ragged = Table(WIDE, ["a"], [TableRow([WIDE, "\x1b[31m∿", *"bcdefgh"], "x"), TableRow([])])
    matrices = [Matrix("", [], []), Matrix("", [WIDE] * 200, odd, [WIDE] * 9)]
    page = Page(WIDE, [ragged, Formula(WIDE), Table("", [], []), *matrices, *plots])
    diver = Diver(troubled())
    diver.press("s", "enter")
    diver.answer(explained(page))
    diver.signals(*(Summary(n, "derived", 1, WIDE, WIDE, odd[5], [(WIDE, -9)]) for n in SIGNALS))
    for width, height in [(1, 1), (9, 9), (30, 12), (47, 16), (80, 24), (114, 20), (200, 60)]:
        text = diver.stage.frame(999, width, height).text()
        assert [wcswidth(line) for line in text.split("\n")] == [width] * height
        assert not set(text) & set("\x1b∿")


def test_the_whole_descent_in_a_frame(bardo, tmp_path):
    (log := tmp_path / "reports.jsonl").write_bytes(jsonl(*stamped(*REPORTS)))

    def frame(keys):
        return bardo.run("frame", str(log), "--format", "text", "--keys", keys).stdout.decode()

    assert "Source events" in frame("s,down,enter")
    assert '"new_value": 1.25' in frame("s,down,enter,enter")
    assert "REPLAY paused" in frame("s,down,enter,enter,enter")
    assert "the nearest is coherence" in frame(
        ",".join([":explain", "space", *"coherense", "enter"])
    )


def test_in_ascii_a_pages_mathematics_is_written_out_and_its_links_are_kept():
    formula = Formula("W₂ = √(3.7² + ½) ≤ xᵀLx·σ∞")
    page = Page("Φ", [formula, Table("", ["σ²"], [TableRow(["∞"], "to/σ")]), *PLOTS])
    leaf = layout_of(Dive("x", 0, 0, explained(page)), 80, 20, in_ascii=True)
    text = to_ascii(leaf.drawing).text()
    assert "W2 = sqrt(3.7^2 + 1/2) <= x^T Lx*sigma inf" in text and "sigma^2" in text
    assert (leaf.title, leaf.stops[0].link) == ("Phi", "to/σ")


def test_every_symbol_of_every_family_has_a_form_in_ascii():
    sources = "".join(path.read_text() for path in Path(families.__file__).parent.glob("*.py"))
    symbols = Prose(" ".join(sorted(glyph for glyph in set(sources) if not glyph.isascii())))
    leaf = layout_of(Dive("x", 0, 0, explained(Page("", [symbols]))), 80, 20, in_ascii=True)
    assert "?" not in to_ascii(leaf.drawing).text() and "sigma" in spell(symbols.text)


def test_the_ascii_flag_spells_out_both_tiers(bardo, tmp_path):
    prices = [
        (n, {"type": "market.observation", "values": {"price": n * n % 17}}) for n in range(40)
    ]
    (log := tmp_path / "log").write_bytes(jsonl(*stamped(*prices)))
    listed, page = (
        bardo.run("frame", log, "--ascii", "--format", "text", "--keys", keys).stdout.decode()
        for keys in ("s", "s,down,down,down,down,down,enter")
    )
    assert re.search(r"Structure change rate +[\d.]+ sigma", listed) and "W2^2 = min" in page
