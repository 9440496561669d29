"""The Hearth of an agent whose body is appraised from its runs."""

import itertools

import pytest

from bardo_viewer.body.run_signs import STATUS_COLOURS
from tests.daemon.spans.support import life_of
from tests.support.logs import START
from tests.support.runs import FAILING, archive_of, model, prompt, rows_of, shell, started, stories

SAYS = {
    "working": ("WORKING", "pytest -q", "· 12 s"),
    "waiting": ("WAITING FOR YOU", "deploy"),
    "stuck": ("STUCK", "pytest", "last error"),
    "done": ("DONE",),
    "failed": ("FAILED", "403 Forbidden"),
    "interrupted": ("INTERRUPTED",),
    "lost": ("LOST", "no ending"),
}


def drawn(state, now, size=(80, 24)):
    state.view.timeline = False
    state.heard_through = state.snapshot.position
    return state.frame(now, *size)


def frames(events, after_s, size, seconds=0.05, fps=20, **settings):
    life = life_of(rows_of(archive_of(events, **settings)))
    for now, state in life.play(seconds, start=2 * len(events) - 2 + after_s, fps=fps):
        yield state, drawn(state, now, size)


@pytest.mark.parametrize("size", [(40, 12), (60, 30), (80, 24), (200, 60)])
def test_each_status_has_its_words_and_a_sign_of_its_own(size):
    signs = {}
    for status, (events, after_s) in stories().items():
        *_, (state, canvas) = frames(events, after_s, size)
        assert all(words in canvas.text() for words in SAYS[status]), canvas.text()
        signs[status] = canvas.glyph[state.scene(0, *size).zones.sign.cells] != ord(" ")
    assert signs.keys() == STATUS_COLOURS.keys()
    for one, other in itertools.combinations(signs.values(), 2):
        assert (one != other).mean() > 0.15


@pytest.mark.parametrize("size", [(1, 1), (20, 2), (29, 5), (30, 12), (66, 12), (31, 40)])
def test_any_size_can_be_drawn(size):
    for events, after_s in stories().values():
        assert all(canvas.width == size[0] for _, canvas in frames(events, after_s, size))


def test_the_creature_decays_and_the_evidence_does_not():
    events = [prompt(), model(tokens=127_000), *(shell(output=FAILING) for _ in range(19))]
    wanted = ("context 99% of 128k", "19 of 20", "127k of 128k", "failed the same way 19 times")
    shown = [c.text() for _, c in frames(events, 60, (120, 30), 4, 10, token_budget=128_000)]
    assert all(words in text for text in shown for words in wanted)
    assert any("░" in text or "▓" in text for text in shown)


def test_an_open_call_grows_overdue():
    events = [prompt(), started("shell", "sleep 90")]
    early, late = (next(frames(events, at, (80, 24)))[1].text() for at in (20, 80))
    assert "shell(sleep 90) · 20 s" in early and "overdue" not in early
    assert "shell(sleep 90) · 80 s, overdue" in late


def test_a_call_that_the_model_asks_for_waits_for_the_lead_with_its_decision():
    asked = started("rollback", "now", requested=True)
    events = [prompt(), shell(output=FAILING), model("Undoing.")]
    life = life_of(rows_of(archive_of([*events, asked | {"timestamp": START + 4.01}])))
    shown = {now: drawn(state, now).text() for now, state in life.play(1, start=3.9)}
    said, opened = (min(t for t in shown if words in shown[t]) for words in ("Undoing", "rollback"))
    assert 0.3 < said <= opened and all("last error" in text for text in shown.values())
