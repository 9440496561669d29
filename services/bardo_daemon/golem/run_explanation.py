"""`explain run` gives a run's whole evidence, of which the Hearth may have room for a part."""

from bardo_daemon.golem.explanations import MechanismExplanation, accounts_for
from bardo_daemon.golem.run_state import shown_run
from bardo_daemon.golem.snapshot_sampling import DEFAULT_SILENCE_S
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.explanation_pages import AnyBlock, Prose, Table, TableRow
from bardo_proto.model.run_formatting import caveat_words, context_words, cost_words, quota_words

_MEANING = "The body shows the open run that most needs a person, or else the latest."
_RULE = "Its status follows from its calls. `bardo calls` lists them."


@accounts_for("run")
def _account(state: GolemState, time: float, part: str) -> MechanismExplanation:
    send = "traces, or run and call events"
    if (run := shown_run(state.work.runs, time, DEFAULT_SILENCE_S)) is None:
        return MechanismExplanation(None, _MEANING, send)
    texts = run.title and f"“{run.title}”", run.why, caveat_words(run)
    blocks: list[AnyBlock] = [Prose(text) for text in texts if text]
    blocks += [Prose(f"Open: {call.text}") for call in run.open]
    blocks += [Prose(f"Last error: {run.last_error}")] if run.last_error else []
    figures = {
        "run": run.id,
        "tool calls": f"{run.calls}, of which {run.failed_calls} failed",
        "tokens": run.tokens and f"{run.tokens.total:,}",
        "cost": cost_words(run),
        "context": context_words(run),
        "quota used": quota_words(run, time),
    }
    rows = [TableRow([name, value]) for name, value in figures.items() if value]
    blocks.append(Table("Its figures", ["figure", "value"], rows))
    return MechanismExplanation(
        run.status, _MEANING, send, _RULE, [min(run.position, state.position)], blocks
    )
