import pytest

from bardo_proto import wire
from bardo_proto.model.roster import Need
from bardo_viewer.frontends.terminal.window import Window
from bardo_viewer.state import ViewerState


def pulse(*needs, **statuses):
    return wire.Pulse("run", 1, "g", True, statuses, needs)


def test_the_title_has_the_worst_status_and_is_sent_only_when_it_changes():
    state, window = ViewerState(), Window(False, {})
    state.hear_pulse("a", pulse(working=3, stuck=1), 0)
    assert window.news(state) == b"\x1b[?1004h\x1b[22;2t\x1b]2;1 stuck - bardo\x1b\\"
    assert window.news(state) == b""
    state.hear_pulse("b", pulse(waiting=2), 0)
    assert window.news(state) == b"\x1b]2;2 waiting - bardo\x1b\\"
    assert (window.restore(), window.restore()) == (b"\x1b[23;2t\x1b[?1004l", b"")


@pytest.mark.parametrize(
    ("notifies", "environment", "sent"),
    [
        (True, {}, "\x1b]9;Bardo: {}\x1b\\"),
        (True, {"TERM": "foot"}, "\x1b]777;notify;Bardo;{}\x1b\\"),
        (True, {"TMUX": "x"}, "\x1bPtmux;\x1b\x1b]9;Bardo: {}\x1b\x1b\\\x1b\\"),
        (False, {}, ""),
    ],
)
def test_a_new_need_is_announced_once_and_cannot_end_its_sequence(notifies, environment, sent):
    state, window = ViewerState(), Window(notifies, environment)
    old = Need("old", "r", "failed", "boom", 0)
    state.hear_pulse("", pulse(old), 0)
    assert b"boom" not in window.news(state)
    for _ in range(2):
        state.hear_pulse("", pulse(old, Need("ann", "r", "waiting", "a;\x07\x9cb", 0)), 0)
    assert window.news(state).decode() == sent.format("ann: waiting. a,\ufffd\ufffdb")


def test_several_active_runs_open_the_roster_but_only_at_the_start():
    def screen_after(*counts):
        state = ViewerState()
        state.opens_on_roster = True
        for now, count in counts:
            state.hear_pulse("", pulse(working=count, failed=5), now)
        return state.view.screen

    assert screen_after((0, 1), (1, 2)) == "runs"
    assert screen_after((0, 1), (9, 2)) == "hearth"
