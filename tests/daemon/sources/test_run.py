"""`bardo run`, around real processes."""

import os
import signal
import subprocess
import sys
from subprocess import PIPE

import pytest

from bardo_cli.hosting.output_sorter import OutputSorter
from bardo_daemon.server.home_lock import only_daemon_of
from bardo_proto.transport.sockets import is_listening
from tests.daemon.sources.support import Stored, said
from tests.support.alerts import appending_to, configure, json_lines, rule
from tests.support.logs import jsonl, mood
from tests.support.processes import BARDO, eventually
from tests.support.terminal import Pty

PRELUDE = """
import json, os, signal, sys
def say(number): print(json.dumps({"type": "decision.made", "text": str(number)}))
"""
# Each signal is a byte in the pipe, so two that come close together are not merged.
COUNTS_SIGNALS = """
heard, wakeup = os.pipe()
os.set_blocking(wakeup, False)
signal.set_wakeup_fd(wakeup)
for number in (1, 2, 3, 10, 12, 15, signal.SIGUSR1, signal.SIGUSR2):
    signal.signal(number, lambda *_: None)
print("ready")
while (number := os.read(heard, 1)[0]) != signal.SIGTERM:
    print("got", number)
sys.exit(7)
"""


def agent(code):
    return ["--", sys.executable, "-c", PRELUDE + code]


def test_events_are_recorded_without_a_daemon_and_the_rest_passes_through(bardo):
    other = b'plain \xff\r\n{"level":"info","type":"http.request"}\n{"a":1}\n\n{"payload":"x"}\n'
    code = f"""
say(1); sys.stdout.flush()
os.write(1, {other!r}); os.write(2, b"warning")
say(int(sys.stdin.read())); print(os.environ.get("OPENBLAS_NUM_THREADS"), end=""); sys.exit(42)
"""
    bardo.env.pop("OPENBLAS_NUM_THREADS", None)
    done = bardo.run("run", "--golem", "ann", *agent(code), stdin=b"2", exit=42)
    assert (done.stdout, done.stderr) == (other + b"None", b"warning")
    stored = Stored(bardo.home)
    assert (stored.numbers, {row.golem for row in stored.rows}) == ([1, 2], {"ann"})
    assert not is_listening(bardo.home.address, "query")


@pytest.mark.parametrize("flags", [[], ["--pipe"]])
def test_an_agent_that_never_flushes_is_heard_while_it_lives(bardo, flags):
    bardo.env.pop("PYTHONUNBUFFERED", None)
    bardo.daemon()
    code = "say(1); n = input('Next? '); print(); say(n)"
    process = bardo.start("run", *flags, *agent(code), stdin=PIPE, stdout=PIPE)
    Stored(bardo.home).comes_to([1])
    assert process.stdout.read(6) == b"Next? "
    assert process.communicate(b"2\n") == (b"\n", None)
    assert Stored(bardo.home).numbers == [1, 2]


def test_a_c_program_does_not_sit_on_its_events(bardo):
    bardo.daemon()
    process = bardo.start("run", "sed", "s/N/1/", stdin=PIPE, bufsize=0)
    process.stdin.write(jsonl(*said("N")))
    Stored(bardo.home).comes_to([1])
    process.communicate()


def test_each_signal_arrives_once_whether_sent_to_us_or_to_the_group(bardo):
    process = bardo.start("run", *agent(COUNTS_SIGNALS), stdout=PIPE, start_new_session=True)
    assert process.stdout.readline() == b"ready\n"
    for send in (os.kill, os.killpg):
        for name in ("INT", "HUP", "QUIT", "USR1", "USR2"):
            send(process.pid, number := signal.Signals[f"SIG{name}"])
            assert process.stdout.readline() == b"got %d\n" % number
    process.terminate()
    assert (process.stdout.read(), process.wait()) == (b"", 7)


def test_ctrl_c_arrives_once_and_the_agent_can_read_the_terminal(bardo):
    command = [*BARDO, "run", *agent("print('hello', sys.stdin.readline())" + COUNTS_SIGNALS)]
    pty = Pty(command, bardo.env)
    try:
        pty.type("ann\n")
        eventually(lambda: b"ready" in pty.output)
        pty.type("\x03")
        eventually(lambda: b"got 2" in pty.output)
        pty.process.terminate()
        assert pty.process.wait() == 7
        assert b"hello ann" in pty.output
        assert pty.output.count(b"got 2") == 1
    finally:
        pty.close()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_death_by_signal_passes_through(bardo, number):
    bardo.run("run", *agent(f"say(1); os.kill(os.getpid(), {int(number)})"), exit=-number)
    assert Stored(bardo.home).numbers == [1]


def test_commands_that_cannot_run(bardo, tmp_path):
    assert b"not found" in bardo.run("run", "--", tmp_path / "absent", exit=127).stderr
    bardo.run("run", "--", tmp_path, exit=126)


def test_a_stopped_daemon_never_holds_the_agent_up(bardo):
    daemon = bardo.daemon()
    daemon.send_signal(signal.SIGSTOP)
    code = "[say(n) for n in range(20_000)]; print('done'); sys.stdin.read()"
    process = bardo.start("run", *agent(code), stdin=PIPE, stdout=PIPE)
    assert process.stdout.readline() == b"done\n"
    daemon.send_signal(signal.SIGCONT)
    process.communicate()
    assert (process.returncode, Stored(bardo.home).numbers) == (0, list(range(20_000)))


def test_it_says_how_many_events_are_not_durable(bardo, tmp_path):
    done = bardo.run("run", "--connect", tmp_path / "absent", *agent("say(1); say(2)"))
    assert b"3 events left in the spool, to be recorded later: no daemon answers" in done.stderr
    assert not bardo.home.log.exists()


def test_the_second_run_takes_over_from_the_first(bardo):
    stored, code = Stored(bardo.home), "[say(int(line)) for line in sys.stdin]"
    runs = []
    for number in (1, 2):
        runs.append(bardo.start("run", *agent(code), stdin=PIPE, bufsize=0))
        runs[-1].stdin.write(b"%d\n" % number)
        eventually(lambda: is_listening(bardo.home.address, "query"))
        stored.comes_to(range(1, number + 1))
    runs[0].communicate()
    runs[1].stdin.write(b"3\n")
    eventually(lambda: is_listening(bardo.home.address, "query"))
    stored.comes_to([1, 2, 3])
    runs[1].communicate()


def test_a_daemon_that_has_gone_is_stood_in_for_at_the_end(bardo):
    daemon, code = bardo.daemon(), "say(1); sys.stdin.read(); say(2)"
    process = bardo.start("run", *agent(code), stdin=PIPE, stderr=PIPE)
    Stored(bardo.home).comes_to([1])
    daemon.terminate()
    daemon.wait()
    assert process.communicate() == (None, b"")
    assert Stored(bardo.home).numbers == [1, 2]


def test_a_daemon_that_was_still_starting_keeps_its_home_through_restarts(bardo):
    bardo.home.make_private()
    stored, code = Stored(bardo.home), "print('ready'); [say(int(line)) for line in sys.stdin]"
    with only_daemon_of(bardo.home):
        process = bardo.start("run", *agent(code), stdin=PIPE, stdout=PIPE, bufsize=0)
        assert process.stdout.readline() == b"ready\n"
        bardo.run("status", exit=3)
    for number in (1, 2):
        process.stdin.write(b"%d\n" % number)
        bardo.run("status", exit=3)
        daemon = bardo.daemon()
        stored.comes_to(range(1, number + 1))
        assert bardo.json("status", "--json")["pid"] == daemon.pid
        daemon.kill()
        daemon.wait()
    process.communicate()


def test_its_daemon_keeps_the_files_alerts_and_limits_but_not_its_sources(bardo, tmp_path):
    (followed := tmp_path / "other.jsonl").write_bytes(jsonl(*said(-1)))
    alerts = rule(when="death", command=appending_to(tmp_path / "alerts"))
    alerts += rule(when="dying", command=["false"])
    limits = f'[daemon]\nkeep_size = "256kB"\nfollow = "{followed}"\nmetrics = 0\n'
    configure(bardo, limits + alerts)
    code = """
for number in range(5000): say(number)
print('{"type": "necrocracy.golem_died", "cause": "age"}')
"""
    complaints = bardo.run("run", *agent(code)).stderr.decode().splitlines()
    assert [alert["when"] for alert in json_lines(tmp_path / "alerts")] == ["death"]
    numbers = Stored(bardo.home).numbers
    assert 0 < numbers[0] < 4999
    assert numbers == list(range(numbers[0], 5000))
    expected = ("not using follow, metrics", "alert delayed; rule: dying", "wait for the next")
    assert len(complaints) == len(expected)
    assert all(any(words in line for line in complaints) for words in expected)


@pytest.mark.parametrize("text", ["[daemon", "[daemon]\nkeep_size = 5000", "[[alert]]", None])
def test_a_bad_settings_file_does_not_stop_the_recording(bardo, tmp_path, text):
    file = tmp_path / "absent.toml" if text is None else configure(bardo, text)
    done = bardo.run("run", "--config", file, *agent("say(1); sys.exit(5)"), exit=5)
    [complaint] = done.stderr.decode().splitlines()
    assert complaint.startswith("bardo: recording with default settings, and no alerts")
    assert str(file) in complaint
    assert Stored(bardo.home).numbers == [1]


def test_a_closed_reader_ends_the_agent_as_in_a_pipeline(bardo):
    process = bardo.start("run", "yes", stdout=PIPE, stderr=subprocess.DEVNULL)
    assert process.stdout.readline() == b"y\n"
    process.stdout.close()
    assert process.wait() == -signal.SIGPIPE


def test_a_process_left_behind_is_not_waited_for(bardo):
    code = "say(1); sys.stdout.flush(); os.fork() or sys.stdin.read()"
    process = bardo.start("run", *agent(code), stdin=PIPE)
    assert process.wait() == 0
    process.stdin.close()
    assert Stored(bardo.home).numbers == [1]


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_sorting_does_not_depend_on_how_the_output_is_cut(size):
    [event], bad = jsonl(*said(1)).splitlines(), jsonl(mood("high", 0, 0))
    own, coloured = b'{"type":"mine.step"}', b"\x1b[1;39m" + event + b"\x1b[0m"
    text = b'  indented\n12\n"quoted"\n\x1b[31mred\x1b[0m\nerror in ' + event + b"\n"
    output = event + b"\r\n" + text + bad + b"\n".join([own, coloured, b'"FlowStateEntered"'])
    recorded = []
    sorter = OutputSorter(recorded.append)
    printed = [sorter.feed(output[at : at + size]) for at in range(0, len(output), size)]
    assert b"".join(printed) + sorter.finish() == text + bad
    assert recorded == [event, bad.strip(), own, event, b'"FlowStateEntered"']


def test_prompts_are_shown_and_half_an_event_waits():
    recorded, line = [], jsonl(*said(1))
    sorter = OutputSorter(recorded.append)
    assert sorter.feed(b"Name? ") + sorter.pause(0.1) == b"Name? "
    assert sorter.feed(b"{yes/no} ") + sorter.pause(0.1) == b"{yes/no} "
    assert sorter.feed(line[:9]) + sorter.pause(1) + sorter.feed(line[9:]) == b""
    assert sorter.feed(line[:9]) + sorter.pause(60) == line[:9]
    assert sorter.feed(line[9:]) == line[9:]
    assert recorded == [line.strip()] * 2


def test_an_endless_line_is_printed_and_not_gathered():
    recorded, line = [], b'{"type":"a.b","x":"' + b"x" * (2 << 20)
    assert OutputSorter(recorded.append).feed(line) == line
    assert [len(raw) for raw in recorded] == [(1 << 20) + 1]
