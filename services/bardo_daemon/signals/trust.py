"""Signal trust levels: which warnings have best foretold how decisions turned out."""

from typing import Any

from bardo_daemon.signals.market_differences import TRAIL, brief
from bardo_daemon.signals.trust_model import EXPERTS, MEMORY, RATE, Trial, trials_of, weights_after
from bardo_daemon.signals.worker_task import Inputs, SignalFinding, TooFew, Wanted
from bardo_proto.model.explanation_pages import (
    AnyBlock,
    Formula,
    Page,
    Plot,
    Prose,
    Series,
    Table,
    TableRow,
)

_ROWS = 20
# A smaller lead, as a share of the weight, is no lead.
_LEVEL = 1e-3
_RULE = (
    f"The greatest Hedge weight, where each outcome makes w into w^{MEMORY} · "
    f"exp(−{RATE}·|warning − bad|) for every signal that had something to say at its decision."
)


def derive(inputs: Inputs, wanted: Wanted) -> dict[str, SignalFinding]:
    trials = _trials(inputs)
    weights = weights_after(trials)
    ranked = sorted(weights[-1].items(), key=lambda item: -item[1])
    (leader, value), (_, second) = ranked[:2]
    tops: list[float | None] = [max(one.values()) for one in weights[-TRAIL:]]
    rounds = f"{len(trials)} outcome{'s' if len(trials) > 1 else ''}"
    note = f"{EXPERTS[leader].capitalize()} is trusted most, after {rounds}."
    finding = SignalFinding(
        value,
        note if value - second > _LEVEL * value else f"No one signal leads, after {rounds}.",
        f"{value:.0%} at most",
        tops[-2] if len(tops) > 1 else None,
        inputs=_positions(inputs, trials),
        rule=_RULE,
        trail=tops if wanted.trail else [],
        parts=[(EXPERTS[expert], weight) for expert, weight in ranked],
        detail=_detail(trials, weights[-1]) if wanted.detail else {},
    )
    return {"signal-trust-levels": finding}


def _trials(inputs: Inputs) -> list[Trial]:
    if trials := trials_of(inputs.senses):
        return trials
    raise TooFew("Send decision.outcome for decisions after two of: a marker, a tick's pe, prices.")


def _positions(inputs: Inputs, trials: list[Trial]) -> list[int]:
    last_seen = max(trial.observation or 0 for trial in trials)
    used = {one.position for one in inputs.senses.market.observations if one.position <= last_seen}
    for trial in trials:
        used.update(
            (trial.round.decision, trial.round.outcome), *map(trial.sources, trial.warnings)
        )
    return sorted(used)


def _detail(trials: list[Trial], weights: dict[str, float]) -> dict[str, Any]:
    rounds = [
        {
            "decision": trial.round.decision,
            "outcome": trial.round.outcome,
            "bad": trial.badness,
            "warnings": trial.warnings,
        }
        for trial in trials
    ]
    return {"weights": weights, "rounds": rounds, "rate": RATE, "memory": MEMORY}


def deep_dive(inputs: Inputs, signal: str, path: list[str]) -> Page:
    trials = _trials(inputs)
    if not path:
        return _whole(trials, signal)
    [part] = path
    if part in EXPERTS:
        awake = [trial for trial in trials if part in trial.warnings]
        table = _round_table(f"Its latest rounds, of {len(awake)}", awake, signal, part)
        return Page(f"Hedge Weights — The Record of {EXPERTS[part].title()}", [table])
    return _round_page({str(trial.round.outcome): trial for trial in trials}[part])


def _whole(trials: list[Trial], signal: str) -> Page:
    weights = weights_after(trials)
    rows = []
    lines = []
    counted = [float(n + 1) for n in range(len(trials))]
    for expert, weight in sorted(weights[-1].items(), key=lambda item: -item[1]):
        losses = [trial.loss(expert) for trial in trials if expert in trial.warnings]
        mean = brief(sum(losses) / len(losses))
        cells = [EXPERTS[expert], f"{weight:.1%}", str(len(losses)), mean]
        rows.append(TableRow(cells, f"{signal}/{expert}"))
        lines.append(Series(EXPERTS[expert], counted, [one[expert] for one in weights]))
    blocks: list[AnyBlock] = [
        Table("Experts", ["expert", "weight", "rounds awake", "mean loss"], rows),
        Plot("Weights", "line", lines, "round", "weight"),
        Formula(f"w ← w^{MEMORY} · exp(−{RATE} · loss)     loss = |warning − bad|"),
        Prose(
            "A round is a decision and its outcome: bad is 1 below zero, 0 above, and ½ at zero. "
            "Weights start equal. After a round, the experts that were awake are scaled to the "
            "total that they had before, so a sleeper neither gains nor loses. The power halves "
            "an old lead in 69 rounds. The market's experts sleep in rounds whose observations "
            "are no longer kept."
        ),
        _round_table("Latest rounds", trials, signal),
    ]
    return Page("Hedge Weights — Multiplicative Updates with Forgetting", blocks)


def _round_table(title: str, trials: list[Trial], signal: str, expert: str | None = None) -> Table:
    rows = []
    for trial in trials[: -_ROWS - 1 : -1]:
        if expert:
            more = [brief(trial.warnings[expert]), brief(trial.loss(expert))]
        else:
            more = [str(len(trial.warnings)), EXPERTS[min(trial.warnings, key=trial.loss)]]
        cells = [str(trial.round.decision), brief(trial.round.value), *more]
        rows.append(TableRow(cells, f"{signal}/{trial.round.outcome}"))
    columns = ["warning", "loss"] if expert else ["awake", "nearest"]
    return Table(title, ["decision", "outcome", *columns], rows)


def _round_page(trial: Trial) -> Page:
    ends = {
        "decision": trial.round.decision,
        f"outcome: {brief(trial.round.value)}": trial.round.outcome,
    }
    events = [TableRow([name, str(at)], f"event/{at}") for name, at in ends.items()]
    said = [
        TableRow(
            [EXPERTS[expert], brief(warning), brief(trial.loss(expert)), str(at)], f"tick/{at}"
        )
        for expert, warning in trial.warnings.items()
        for at in trial.sources(expert)
    ]
    blocks: list[AnyBlock] = [
        Table("The round", ["what", "event"], events),
        Table("Warnings at the decision", ["expert", "warning", "loss", "event"], said),
    ]
    return Page("Hedge Weights — One Round", blocks)
