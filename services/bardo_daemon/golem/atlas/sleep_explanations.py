"""What Enter says on the Dreams screen."""

from bardo_daemon.golem.atlas.sleep import DISSOLVED_S, PEAK, REM_LIFT
from bardo_daemon.golem.explanations import MechanismExplanation, account_for_episodes, accounts_for
from bardo_daemon.golem.state import GolemState
from bardo_proto.model.atlas.mechanism_levels import ENTROPY
from bardo_proto.model.explanation_pages import AnyBlock, Prose, Table, TableRow
from bardo_proto.model.readings import written

account_for_episodes(
    "dissolution",
    f"For {DISSOLVED_S:g} s the body is gone, and the data shows through where it was.",
    "dream.hypothesis in REM, or consciousness.entropy_spike",
    f"Entropy reaches {PEAK}, once in each stretch of REM.",
)


@accounts_for("dreams")
def _dreams(state: GolemState, time: float, part: str) -> MechanismExplanation:
    running = state.inner.running
    meaning = "Its stage of sleep, and what it has dreamt."
    dream = running.sleep.dream
    stage = running.at(time, 0, None).stage
    if not (dream.count or dream.musings):
        return MechanismExplanation(None, meaning, "dream.start or dream.phase")
    blocks: list[AnyBlock] = [Prose(f"Brought on by: {dream.trigger}")] if dream.trigger else []
    stages = [
        TableRow([one.stage, f"{time - one.time:.0f} s ago"], f"event/{one.position}")
        for one in dream.passages
    ]
    dreamt = [
        TableRow(
            [one.kind, one.text or "–", one.lesson or one.outcome or ""], f"event/{one.position}"
        )
        for one in dream.musings
    ]
    blocks += [Table(f"Dream {dream.count}", ["stage", "began"], stages)] if stages else []
    blocks += [Table("What it dreamt", ["kind", "words", "came to"], dreamt)] if dreamt else []
    episode = state.inner.episodes.get("dreams")
    sources = [one.position for one in dream.passages] + [one.position for one in dream.musings]
    sources += [episode.position, *episode.sources] if episode else []
    return MechanismExplanation(stage or "awake", meaning, "dream.start", None, sources, blocks)


@accounts_for("entropy")
def _entropy(state: GolemState, time: float, part: str) -> MechanismExplanation:
    tenor = state.inner.running.at(time, 0, None)
    rule = (
        "The level below for its stage of sleep or, awake, for its tier. Each hypothesis or "
        f"counterfactual in REM adds {REM_LIFT}. It is a scale of states, and not a count of bits."
    )
    levels = sorted(ENTROPY.items(), key=lambda level: -level[1])
    rows = [TableRow([name, written(level)]) for name, level in levels]
    return MechanismExplanation(
        tenor.entropy,
        "How disordered its thinking is. Above 0.75 the screen's own order gives way.",
        "heartbeat.tick with a tier, dream.phase, or consciousness.entropy_spike",
        rule if tenor.entropy_is_derived else None,
        [state.set_by.get("entropy", 0)] * (tenor.entropy is not None),
        [Table("The scale", ["state", "entropy"], rows)],
    )
