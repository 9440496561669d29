import shlex
import shutil
import subprocess

import pytest
import structlog

from bardo_cli.hosting.viewer import in_background
from bardo_daemon.daemon import open_daemon
from bardo_daemon.queries.handler import QueryHandler
from bardo_daemon.server.config import Config
from tests.support.logs import clocks, decision, jsonl, mood
from tests.support.processes import BARDO, eventually

WELL = mood(0.5, 0.5, 0.5, emotion="joy"), clocks(1, 1, 1, composite=0.82)


def line(bardo, *flags, exit=0):
    return bardo.run("status", "--line", *flags, exit=exit).stdout.decode()


def test_the_line_follows_a_life(bardo):
    assert line(bardo, exit=3) == "bardo: no daemon\n"
    bardo.daemon()
    assert line(bardo) == "bardo: no events yet\n"
    bardo.run("emit", "--golem", "ann", stdin=jsonl(*WELL))
    assert line(bardo) == "ann: joy thriving 0.82\n"
    bardo.run("emit", "--golem", "bob", stdin=jsonl(*WELL, {"type": "necrocracy.golem_died"}))
    assert line(bardo) == "bob: DEAD\n"
    assert line(bardo, "--golem", "ann") == "ann: joy thriving 0.82\n"
    assert line(bardo, "--golem", "cy") == "cy: no events yet\n"


def test_the_line_says_when_the_agent_is_silent_and_the_log_is_not_written(bardo, monkeypatch):
    logger = structlog.wrap_logger(structlog.ReturnLogger())
    with (
        open_daemon(bardo.home, logger, Config({"silence": 0.001})) as server,
        in_background(server.run, server.stop),
    ):
        bardo.run("emit", stdin=jsonl(decision("Hold.")))
        monkeypatch.setattr(QueryHandler, "recording", False)
        assert line(bardo) == "golem: SILENT NOT RECORDING\n"


def test_plain_status_counts_what_went_wrong(bardo):
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(decision("Hold.")) + b"{torn\n", exit=1)
    assert b"1 refused, 0 late, 0 missing, 0 dropped" in bardo.run("status").stdout


@pytest.fixture
def styled(bardo):
    bardo.daemon()
    events = mood(0, 0, 0, emotion="#{pid}%Y\n"), clocks(1, 1, 1, composite=0.5, phase="p" * 40)
    bardo.run("emit", "--golem", "#[bg=red]ann", stdin=jsonl(*events))
    return f"_[bg=red]ann: _{{pid}}_y {'p' * 19}… 0.50"


def test_an_agents_words_are_cut_short_and_hold_no_tmux_format(bardo, styled):
    assert line(bardo) == f"{styled}\n"


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_tmux_shows_the_line_as_it_is(bardo, styled, terminal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's whole path could be too long
    tmux = ["tmux", "-u", "-S", "tmux.sock", "-f", "tmux.conf"]
    (tmp_path / "tmux.conf").write_text(
        f'set -g status-right-length 70\nset -g status-right "#({shlex.join(BARDO)} status --line)"'
    )
    try:
        bar = terminal("new-session", "cat", program=tmux, env={"TMUX": ""})
        eventually(lambda: styled.encode() in bar.pty.output, lambda: bar.pty.output[-500:])
    finally:
        subprocess.run([*tmux, "kill-server"], capture_output=True)
