import compileall
import gc
import signal
import uuid
from logging.handlers import BufferingHandler
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bardo_daemon.common.bug_reports import LOGGER
from tests.support.attached import Attached
from tests.support.forked import ForkedBardo, ForkedPty
from tests.support.processes import BARDO
from tests.support.screen import Watched
from tests.support.terminal import Pty

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]


def pytest_configure(config):
    gc.set_threshold(50_000)  # at 700, collecting takes a twentieth of a worker's time
    if not hasattr(config, "workerinput"):  # once, before any worker starts
        # Under PYTHONDONTWRITEBYTECODE, every child process would compile these again.
        for folder in ("proto", "services", "clients", "benchmarks"):
            compileall.compile_dir(ROOT / folder, quiet=2)


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on each test's name, and bytes such as gzip's hold the time."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def signals_as_in_a_terminal():
    """Under nohup or `&`, some are ignored, and the processes that tests start inherit that."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def scratch_default_home(monkeypatch, tmp_path_factory):
    """An Emitter that is left with events spools them, which must not reach a developer's home."""
    for name in ("BARDO_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / uuid.uuid4().hex[:8]))


@pytest.fixture(autouse=True)
def faults():
    """The daemon outlives its own bugs, which must still fail a test. Clear those it expects."""
    LOGGER.addHandler(handler := BufferingHandler(capacity=10**9))
    yield handler.buffer
    LOGGER.removeHandler(handler)
    assert not [handler.format(record) for record in handler.buffer]


@pytest.fixture
def bardo(tmp_path):
    """Set its `fresh` in a test of what a command loads, or of how much memory it takes."""
    commands = ForkedBardo(tmp_path / "home")
    yield commands
    commands.close()


@pytest.fixture
def user_home(bardo, tmp_path):
    """The commands' HOME is an empty folder, so that they see no developer's own agents."""
    (folder := tmp_path / "user").mkdir()
    bardo.env["HOME"] = str(folder)
    return folder


@pytest.fixture
def terminal(bardo):
    """Starts a bardo command, or any other, in a pty."""
    opened = []

    def start(*args, program=BARDO, env=None, size=(100, 30), **settings):
        command = [*program, *map(str, args)]
        kind = Pty if bardo.fresh else ForkedPty
        opened.append(kind(command, bardo.env | (env or {}), size, **settings))
        return Watched(opened[-1])

    yield start
    for pty in opened:
        pty.close()


@pytest.fixture
def attach(bardo):
    """Links a stage to the daemon, with no terminal."""
    opened = []

    def start(*args, **settings):
        opened.append(Attached(bardo.home.address, *args, **settings))
        return opened[-1]

    yield start
    for attached in opened:
        attached.link.close()


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "samples").is_dir():
        pytest.skip("the outside sample data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def real_prices(shared):
    return shared / "data/prices/weth-usdc-2023-08-13-to-17.csv"
