"""Commands and viewers write a run's figures in the same words."""

from bardo_proto.model.runs import Run
from bardo_proto.model.transcript import Step


def count_words(count: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * size:
            return (
                f"{count / size:.3g}{letter}"
                if count < 1000 * size
                else f"{count / size:,.0f}{letter}"
            )
    return f"{count:.0f}"


def dollar_words(usd: float) -> str:
    return (
        f"${usd:,.2f}" if usd >= 0.01 or not usd else f"${usd:.4f}".replace("$0.0000", "<$0.0001")
    )


def cost_words(run: Run) -> str | None:
    """Mark an estimate with a tilde."""
    if run.cost_usd is None:
        return None
    return ("~" if run.cost_is_estimate else "") + dollar_words(run.cost_usd)


def context_words(run: Run) -> str | None:
    if (context := run.context) is None:
        return None
    if context.window is None:
        return count_words(context.used)
    return f"{context.used / context.window:.0%} of {count_words(context.window)}"


def quota_words(run: Run, time: float) -> str | None:
    """Leave out a quota that has been reset since it was stated."""
    current = (one for one in run.quotas if one.resets_at is None or one.resets_at > time)
    return ", ".join(f"{one.used:.0%} of {one.name}" for one in current) or None


def span_words(seconds: float) -> str:
    """Write how long a call took, to three figures at most."""
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def spell_cost_words(spell: Step) -> str:
    calls, tokens = spell.spent or (0, 0)
    spent = dollar_words(spell.usd) if spell.usd else tokens and f"{count_words(tokens)} tokens"
    return ", ".join(
        filter(None, [span_words(spell.seconds or 0.0), f"{calls} calls", spent or ""])
    )


def caveat_words(run: Run) -> str | None:
    unknown = run.unknown_records and f"Records kept but not understood: {run.unknown_records:,}."
    return " ".join(filter(None, [run.caveat, unknown or None])) or None
