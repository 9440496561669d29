"""The demo's coding agent: it reports only runs and calls, which the daemon appraises."""

from collections.abc import Iterator
from typing import NamedTuple

from bardo_proto.events import Event, catalogue, runs
from bardo_sim.demo_clade import CLADE
from bardo_sim.golem import Timed

_NAME = "coder"
_MODEL = "simulated-model"
_PROJECT = "ledger"
_WINDOW = 64_000
_FIRST_TOKENS = 5200
_TOKENS_A_STEP = 1900
_REPLY_TOKENS = 140
_USD_A_TOKEN = 2e-6
_FIRST_TASK_S = 1.0
_THINKING_S = 5.0
_TOOL_S = 3.0
_BETWEEN_TASKS_S = 30.0


class _Step(NamedTuple):
    says: str
    tool: str
    given: dict[str, str]
    result: str


class _Task(NamedTuple):
    prompt: str
    steps: tuple[_Step, ...]
    answer: str


def _shell(says: str, command: str, result: str) -> _Step:
    return _Step(says, "shell", {"command": command}, result)


def _read(says: str, path: str, text: str) -> _Step:
    return _Step(says, "read", {"file_path": path}, text)


def _edit(says: str, path: str, old: str, new: str) -> _Step:
    given = {"file_path": path, "old_string": old, "new_string": new}
    return _Step(says, "edit", given, f"Edited {path}")


def _failing(test: str, error: str, passed: int) -> str:
    return f"FAILED tests/{test} - {error}\n1 failed, {passed} passed\nexit code 1"


_TASKS = (
    _Task(
        "Fix the rounding of fees",
        (
            _shell(
                "I will run the tests first.",
                "pytest -q",
                _failing("test_fees.py::test_half_cent", "assert 2.67 == 2.68", 41),
            ),
            _read("A half cent is rounded down.", "fees.py", "return round(amount * rate, 2)"),
            _edit(
                "A float cannot hold it exactly, so I will use Decimal.",
                "fees.py",
                "return round(amount * rate, 2)",
                "return (amount * rate).quantize(CENT, ROUND_HALF_UP)",
            ),
            _shell(
                "I will run the tests again.",
                "pytest -q",
                _failing("test_fees.py::test_half_cent", "NameError: CENT is not defined", 41),
            ),
            _edit(
                "I left out the constant.",
                "fees.py",
                "RATE = Decimal('0.003')",
                "RATE = Decimal('0.003')\nCENT = Decimal('0.01')",
            ),
            _shell("That should be all.", "pytest -q", "42 passed"),
        ),
        "Fees now round half a cent up, and all 42 tests pass.",
    ),
    _Task(
        "Show the report's dates in UTC",
        (
            _shell(
                "I will find where dates are made.",
                "grep -rn fromtimestamp .",
                "report.py:18: day = datetime.fromtimestamp(time)",
            ),
            _edit(
                "That call uses the local zone.",
                "report.py",
                "datetime.fromtimestamp(time)",
                "datetime.fromtimestamp(time, UTC)",
            ),
            _shell(
                "I will run the tests.",
                "pytest -q",
                _failing("test_report.py::test_heading", "assert '00:00+00:00' == '00:00'", 41),
            ),
            _edit(
                "The heading now shows the offset, which it should not.",
                "report.py",
                "day.isoformat()",
                "day.strftime('%Y-%m-%d %H:%M')",
            ),
            _shell("I will run them again.", "pytest -q", "42 passed"),
        ),
        "The report's dates are in UTC, in the same format as before.",
    ),
    _Task(
        "Test that an empty ledger balances",
        (
            _read("I will see how the other tests begin.", "tests/test_ledger.py", "import ledger"),
            _edit(
                "One short test will do.",
                "tests/test_ledger.py",
                "import ledger",
                "import ledger\n\ndef test_empty():\n    assert ledger.balance([]) == 0",
            ),
            _shell("I will run it with the rest.", "pytest -q", "43 passed"),
            _shell("The linter comes last.", "ruff check", "All checks passed!"),
        ),
        "I added the test, and it passes.",
    ),
)


def work(born: float, beside: str) -> Iterator[Timed]:
    """Give the agent's events, under a name other than that of the Golem it works beside."""
    name = f"other-{_NAME}" if beside == _NAME else _NAME
    time = born
    for wait_s, event in _all_tasks():
        time += wait_s
        event.golem_id = name
        yield Timed(time, event)


def _all_tasks() -> Iterator[tuple[float, Event]]:
    """Give each event with the seconds since the one before."""
    yield 0, catalogue.LifecycleBooted(simulated=True, clade=CLADE)
    for number, task in enumerate(_TASKS, 1):
        run = f"task-{number}"
        wait_s = _FIRST_TASK_S if number == 1 else _BETWEEN_TASKS_S
        yield wait_s, runs.RunPrompt(run=run, text=task.prompt, project=_PROJECT)
        for turn, step in enumerate(task.steps):
            yield from _reply(run, turn, step.says)
            call = f"{run}-tool-{turn}"
            yield 0, runs.CallStarted(run=run, id=call, name=step.tool, input=step.given)
            yield _TOOL_S, runs.CallEnded(run=run, id=call, output=step.result)
        yield from _reply(run, len(task.steps), task.answer)
        yield 0, runs.RunEnded(run=run, outcome="done")


def _reply(run: str, turn: int, words: str) -> Iterator[tuple[float, Event]]:
    call = f"{run}-model-{turn}"
    tokens = _FIRST_TOKENS + turn * _TOKENS_A_STEP
    yield 0, runs.CallStarted(run=run, id=call, kind="model", name=_MODEL)
    yield (
        _THINKING_S,
        runs.CallEnded(
            run=run,
            id=call,
            kind="model",
            name=_MODEL,
            output=words,
            input_tokens=tokens,
            output_tokens=_REPLY_TOKENS,
            cost_usd=round((tokens + _REPLY_TOKENS) * _USD_A_TOKEN, 4),
            context_window=_WINDOW,
        ),
    )
