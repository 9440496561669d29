"""The daemon's flags, its table and its rules."""

import re
from pathlib import Path

import pytest

from bardo_cli.main import bardo as group
from bardo_cli.settings import daemon, viewer
from bardo_daemon.server.alert_rule import AlertRule
from bardo_daemon.server.config import KEEP_SIZE, Config
from bardo_proto.errors import BardoError
from tests.support.alerts import SECRET, configure, rule
from tests.support.logs import decision, jsonl


@pytest.fixture
def read(tmp_path):
    def config(text="", **flags):
        (path := tmp_path / "config.toml").write_text(text)
        return daemon.gather(flags, path)[0]

    return config


def test_every_key_has_a_flag():
    config, found = daemon.gather({}, None)
    assert config == Config()
    assert {p.name for p in group.get_command(None, "daemon").params} == {*found, "config", "check"}


def test_flags_win_over_the_file_whose_paths_count_from_itself(read, tmp_path):
    text = """[daemon]
        silence = "1m"
        follow = "events.jsonl"
        token_file = "~/token"
        keep_size = "2GB"
        keep_age = "30d"
        metrics = 9464
        max_golems = 5
    """
    from_file = {
        "silence": 60,
        "follow": (tmp_path / "events.jsonl",),
        "token_file": Path.home() / "token",
        "keep_size": 2 * 10**9,
        "keep_age": 30 * 86_400,
        "metrics": "9464",
        "max_golems": 5,
    }
    assert read(text, silence=None, follow=()) == Config(from_file)
    flagged = read(text, silence="10m", follow=("a", "b", "a"), keep_size="off")
    del from_file["keep_size"]
    assert flagged == Config(from_file | {"silence": 600, "follow": (Path("a"), Path("b"))})


@pytest.mark.parametrize(
    ("written", "size"),
    [("500MiB", 500 << 20), ("1.5 gb", 15 * 10**8), ("2G", 2 << 30), ("409600", 409_600)],
)
def test_sizes(read, written, size):
    assert read(keep_size=written)[KEEP_SIZE] == size


def test_rules(read, tmp_path):
    text = rule(when="silence", after="10m", golem="ann", command=["./page", "./me"], timeout=3)
    command = (str(tmp_path / "page"), "./me")
    assert read(text).alerts == (
        AlertRule("silence", "silence", "ann", after_s=600, command=command, timeout_s=3),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[daemon]\nkeep-size = 1", "unknown key keep-size in [daemon]; the nearest is keep_size"),
        ("[deamon]", "nearest is daemon"),
        ("[[alerts]]", "nearest is alert"),
        ("[alert]", "headed [[alert]]"),
        ("[[daemon]]", "headed [daemon]"),
        ("[daemon]\nkeep_size = 2", "keep_size: 2 is 2 bytes"),
        ('[daemon]\nkeep_size = "100kB"', "at least 256,000 bytes"),
        ('[daemon]\nkeep_size = "lots"', "such as 2GB"),
        (f'[daemon]\nkeep_size = "{"9" * 400}"', "such as 2GB"),
        ("[daemon]\nkeep_age = 30", "needs a unit"),
        ('[daemon]\nkeep_age = "0d"', "longer than 0"),
        ("[daemon]\nsilence = true", "silence: must be a string or a number"),
        ("[daemon]\nmax_golems = 0", "above 0"),
        ('[daemon]\nfollow = [""]', "cannot be empty"),
        ('[daemon]\nmetrics = "0.0.0.0:9464"', "not a loopback address"),
        (f'[daemon]\nws = "localhost/{SECRET}"', "begins with ws://"),
        (rule(name="x"), "[[alert]] 1: `when` is missing"),
        (rule(when="death") + rule(when="deth"), "2: when: cannot be 'deth'; the nearest is death"),
        (rule(when="death", comand=["x"]), "nearest is command"),
        (rule(when="death") * 2, "two alerts are called death"),
        (rule(when="phase"), "`phase` is missing"),
        (rule(when="phase", phase="termnal"), "nearest is terminal"),
        (rule(when="economic"), "`below` is missing"),
        (rule(when="economic", below=20), "from 0 to 1"),
        (rule(when="economic", below=0), "nothing falls below 0"),
        (rule(when="economic") + "below = nan", "from 0 to 1"),
        (rule(when="death", after="1m"), "`after` does not go with death"),
        (rule(when="death", command=f"curl {SECRET}"), "must be a list of strings"),
        (rule(when="death", command=[]), "must be a list of strings"),
        (rule(when="death", webhook=f"ftp://localhost/{SECRET}"), "begins with http://"),
        (rule(when="death", webhook=f"http://localhost:{SECRET}"), "begins with http://"),
        (rule(when="death", webhook="http://localhost", command=["x"]), "a rule for each"),
    ],
)
def test_a_wrong_file_is_explained(read, text, message):
    with pytest.raises(BardoError, match=f"config.toml.*{re.escape(message)}") as raised:
        read(text)
    assert SECRET not in str(raised.value)


def test_a_fault_in_one_table_does_not_stop_the_other_program(read, tmp_path):
    assert read("[viewer]\nmoose = 1") == Config()
    (path := tmp_path / "other.toml").write_text("[daemon]\nx = 1\n[viewer]\nbell = true")
    assert viewer.gather({}, {}, path)["bell"].value is True


def test_check_prints_what_is_in_force_without_secrets_and_starts_nothing(bardo, tmp_path):
    text = f'[daemon]\nws = "wss://me:{SECRET}@localhost/?token={SECRET}"\nkeep_age = "30d"\n'
    text += rule(when="death", webhook=f"https://localhost/{SECRET}")
    text += rule(when="silence", command=["true", SECRET])
    (path := tmp_path / "c.toml").write_text(text)
    printed = bardo.run("daemon", "--check", "--config", path, "--silence", "90s").stdout.decode()
    rows = [" ".join(line.split()) for line in printed.split("\n")]
    for row in (
        "silence 90s flag",
        f"keep_age 30d {path}",
        f"ws wss://localhost {path}",
        "silence: any Golem, silent for 90s: runs true",
    ):
        assert row in rows
    assert SECRET not in printed and not bardo.home.path.exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rule(when="death", command=["./absent"]), b"not a program here"),
        ('[daemon]\ntoken_file = "absent"', b"absent: No such file"),
        ('[daemon]\nws = "ws://localhost"\ntoken_file = "config.toml"', b"holds no token"),
        ('[daemon]\nfollow = "."', b"not a regular file"),
        ("[viewer]\nbel = true", b"nearest is bell"),
    ],
)
def test_check_looks_further_than_the_daemons_table(bardo, text, message):
    configure(bardo, text)
    assert message in bardo.run("daemon", "--check", exit=2).stderr


def test_the_daemon_reads_the_file_at_home_and_does_not_start_on_a_wrong_flag(bardo):
    configure(bardo, '[daemon]\nsilence = "1ms"')
    assert b"--keep-size: 'big'" in bardo.run("daemon", "--keep-size", "big", exit=2).stderr
    assert not bardo.home.log.exists()
    bardo.daemon()
    bardo.run("emit", stdin=jsonl(decision("Hold.")))
    assert bardo.json("state")["silent"]


def test_a_flag_for_nats_is_not_ignored_without_it(bardo):
    done = bardo.run("daemon", "--check", "--nats-subject", "bardo.events.a", exit=2)
    assert b"--nats-subject goes with --nats" in done.stderr
