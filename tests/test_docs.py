"""The manual stays short, its links and names lead somewhere, and its examples run."""

import re
import shlex
import sqlite3
import subprocess
import sys
import typing
from contextlib import closing
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from bardo_cli.main import bardo as group
from bardo_proto import wire
from bardo_proto.model.snapshot import Snapshot
from bardo_proto.transport.sockets import is_listening
from bardo_proto.wire import tcp_messages
from tests.support.processes import eventually

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES = [*MANUAL, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
MOST_WORDS = 22_000

# Their examples need other machines, root or servers, so they are only parsed here.
NEEDS_MORE_THAN_A_HOME = {"deploy.md", "fleet.md", "remote.md"}
# These install something, or dial the runtime's fixed port.
NOT_RUN = ("make ", "pip install ", ". .venv/bin/activate", "journalctl ", "bardo daemon --ws ")
VIEWERS = ("bardo replay", "bardo agents")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def tokens_of(page, *kinds):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    tokens = (token for block in blocks for token in (block, *(block.children or ())))
    return [token for token in tokens if token.type in kinds]


def blocks_of(page, language):
    return [token.content for token in tokens_of(page, "fence") if token.info == language]


def pages_with(language):
    return [page for page in MANUAL if blocks_of(page, language)]


def links_of(page):
    tokens = tokens_of(page, "link_open", "image")
    targets = (token.attrs.get("href") or token.attrs["src"] for token in tokens)
    return [target for target in targets if "://" not in target]


def anchors_of(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def names_in(page):
    spans = tokens_of(page, "code_inline")
    return {name for span in spans for name in re.findall(r"\w+", span.content)}


def shell_lines_of(page):
    lines = "".join(blocks_of(page, "sh")).splitlines()
    return [re.sub(r"\s+# .*", "", line) for line in lines]


def test_the_manual_is_short():
    assert sum(len(page.read_text().split()) for page in MANUAL) <= MOST_WORDS


@each_of(PAGES)
def test_links_lead_somewhere(page):
    def is_broken(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors_of(target))

    assert [link for link in links_of(page) if is_broken(link)] == []


def test_the_first_page_lists_every_other():
    first = ROOT / "docs/README.md"
    assert {page.name for page in MANUAL} - {first.name} <= {*links_of(first)}


def test_the_code_names_only_pages_that_exist():
    folders = ("proto", "services", "clients", "benchmarks", "examples", "tests")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    files += [*(ROOT / "deploy").iterdir(), ROOT / "docker-compose.yml"]
    named = {name for path in files for name in re.findall(r"docs/[\w-]+\.md", path.read_text())}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


@each_of([ROOT / "docs/architecture.md", ROOT / "CONTRIBUTING.md"])
def test_the_modules_that_guide_a_newcomer_exist(page):
    folders = ("proto", "services", "clients", "docs", "tests")
    modules = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", page.read_text())
    assert named
    assert [name for name in named if not any(one.endswith(f"/{name}") for one in modules)] == []


@pytest.mark.parametrize(
    ("page", "example"),
    [("getting-started", "first_agent"), ("protocol", "producer"), ("protocol", "viewer")],
)
def test_an_example_is_shown_whole(page, example):
    shown = blocks_of(ROOT / f"docs/{page}.md", "python")
    assert (ROOT / f"examples/{example}.py").read_text() in shown


def test_every_command_and_flag_that_is_shown_exists():
    spans = [span.content for page in PAGES for span in tokens_of(page, "code_inline")]
    lines = [line for page in PAGES for line in shell_lines_of(page)]
    shown = re.findall(r"(?m)(?:^|\| |&& )bardo ([a-z][^|&\n]*)", "\n".join(spans + lines))
    assert len(shown) > 100
    context = click.Context(group)
    for line in shown:
        name, *words = line.partition(" -- ")[0].split()
        command = group.get_command(context, name)
        assert command, line
        if isinstance(command, click.Group) and words:
            command = command.commands[words[0]]
        flags = {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
        assert {*re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(words))} <= flags, line


def test_the_protocol_names_every_message_and_key():
    unions = (wire.AnyQuery, wire.AnyReply, wire.FeedMessage)
    messages = {message for union in unions for message in typing.get_args(union)}
    messages |= {wire.Batch, wire.Ack, tcp_messages.Subscribe, tcp_messages.Rights}
    # The viewer's own pages are not promised, and the others' keys are those of a command's JSON.
    messages -= {wire.GetRoster, wire.Roster, wire.GetTranscript, wire.Transcript}
    messages -= {wire.FindStep, wire.FoundStep, wire.Status, wire.Explanation}
    keys = {key for struct in (*messages, Snapshot) for key in struct.__struct_encode_fields__}
    tags = {message.__struct_config__.tag for message in messages}
    assert (keys | tags) - names_in(ROOT / "docs/protocol.md") == set()


@pytest.fixture
def shell(bardo, user_home, tmp_path):
    """Give a folder with the files that the examples name, and a way to run a script in it."""
    (folder := tmp_path / "work").mkdir()
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "agent.py").symlink_to(ROOT / "examples/first_agent.py")
    bardo.env["PATH"] = f"{Path(sys.executable).parent}:{bardo.env['PATH']}"

    def run(script):
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=folder,
            env=bardo.env,
            input=b"{}",
            capture_output=True,
        )
        assert done.returncode == 0, (script, done.stderr.decode())
        return done.stdout.decode()

    run.folder = folder
    return run


def prepare(page, bardo, shell, user_home):
    """Do what a page expects its reader to have done."""
    if page.name in ("arguments.md", "replay.md", "signals.md"):
        shell("bardo simulate --scenario crash --duration 60s | tee app.log > day.jsonl")
    if page.name in ("runs.md", "signals.md", "storage.md"):
        run, _ = blocks_of(ROOT / "docs/events.md", "json")
        for golem in ("ann", "bob"):
            bardo.run("run", "--golem", golem, "--", "printf", "%s", run)
    if page.name == "agents.md":
        (user_home / ".claude").mkdir()
    return bardo.daemon() if page.name == "own-agent.md" else None


@each_of([page for page in pages_with("sh") if page.name not in NEEDS_MORE_THAN_A_HOME])
def test_the_shell_examples_run(page, bardo, shell, terminal, user_home):
    daemon = prepare(page, bardo, shell, user_home)
    lines = [line for line in shell_lines_of(page) if not line.startswith(NOT_RUN)]
    assert lines
    folder = shell.folder
    for line in lines:
        there = f"cd {shlex.quote(str(folder))}"
        if line.startswith("cd "):
            folder = shell(f"{line}; pwd").strip()
        elif line.startswith("bardo daemon"):
            if daemon:
                daemon.terminate()
                daemon.wait()
            started = terminal("-c", f"{there}; exec {line}", program=["bash"])
            eventually(lambda: is_listening(bardo.home.address, "query"), line)
            started.pty.type("\x03")
            assert started.pty.process.wait() == 0
        elif line.startswith(VIEWERS) and "hooks" not in line:
            viewer = terminal("-c", f"{there}; exec {line}", program=["bash"])
            viewer.shows("q quit")
            viewer.pty.type("q")
            assert viewer.pty.process.wait() == 0
        else:
            shell(f"{there}; {line}")


def test_the_readme_leads_to_a_page_about_the_example_agent(shell):
    lines = shell_lines_of(ROOT / "README.md")
    shell("\n".join(line for line in lines if line.startswith(("bardo run ", "bardo report "))))
    assert "Fix the date bug" in (shell.folder / "report.html").read_text()


def test_the_emitter_example_is_stored(bardo, shell):
    bardo.daemon()
    [source] = blocks_of(ROOT / "docs/own-agent.md", "python")
    shell(f"python -c {shlex.quote(source)}")
    assert b'"Hold."' in bardo.run("export", "--golem", "my-agent").stdout


def test_the_tracing_example_gives_a_run(bardo, shell):
    [source] = blocks_of(ROOT / "docs/opentelemetry.md", "python")
    source += "trace.get_tracer('').start_span('work', attributes={'gen_ai.tool.name': 'x'}).end()"
    shell(f"bardo run --golem ann -- python -c {shlex.quote(source)}")
    [run] = bardo.json("runs", "--json")
    assert (run["golem"], run["calls"]) == ("ann", 1)


@each_of([ROOT / "docs/events.md", ROOT / "docs/signals.md"])
def test_the_example_events_are_stored_and_the_sql_reads_them(page, bardo):
    events = "".join(blocks_of(page, "json")).encode()
    bardo.daemon()
    bardo.run("emit", stdin=events)
    [query] = blocks_of(ROOT / "docs/log.md", "sql")
    with closing(sqlite3.connect(bardo.home.log)) as log:
        stored = {raw for *_, raw in log.execute(query)}
    assert events
    assert {*events.splitlines()} <= stored


def test_the_example_envelope_opens(bardo):
    *_, envelope = blocks_of(ROOT / "docs/log.md", "json")
    assert b"Hold." in bardo.run("frame", "-", stdin=envelope.encode()).stdout


@each_of(pages_with("toml"))
def test_the_example_settings_load(page, bardo, tmp_path):
    (file := tmp_path / "config.toml").write_text("".join(blocks_of(page, "toml")))
    checked = bardo.run("daemon", "--check", "--config", file).stdout.decode()
    expected = "low-credit" if page.name == "alerts.md" else r"keep_size .*config\.toml"
    assert re.search(expected, checked)
