"""For a run, the three clocks go by their plain meanings, and show their figures."""

from typing import NamedTuple

from bardo_proto.model.run_formatting import context_words, cost_words, count_words, dollar_words
from bardo_proto.model.runs import Run


class Gauge(NamedTuple):
    """A gauge has its words in several lengths, longest first, and the share that is used up."""

    words: tuple[str, ...]
    used: float | None = None


def gauges_of(run: Run) -> tuple[Gauge, Gauge, Gauge]:
    """Give them in the order of the clocks: economic, epistemic and stochastic."""
    return _spending(run), _context(run), _failures(run)


def _spending(run: Run) -> Gauge:
    cost = cost_words(run)
    tokens = run.tokens and count_words(run.tokens.total)
    if budget := run.budget:
        write = dollar_words if budget.in_usd else count_words
        share = f"{write(budget.used)} of {write(budget.limit)}"
        named = share if budget.in_usd else f"{share} tokens"
        both = named if budget.in_usd or not cost else f"{cost} · {named}"
        return Gauge((both, named, share, write(budget.used)), budget.used / budget.limit)
    if cost:
        return Gauge((f"{cost} · {tokens} tokens" if tokens else cost, cost))
    return Gauge((f"{tokens} tokens", f"{tokens} tok") if tokens else ("cost unknown", "$ ?"))


def _context(run: Run) -> Gauge:
    if (context := run.context) is None:
        return Gauge(("context unknown", "ctx ?"))
    words = context_words(run) or ""
    figure = words.partition(" ")[0]
    used = context.window and context.used / context.window
    return Gauge((f"context {words}", f"context {figure}", f"ctx {figure}"), used)


def _failures(run: Run) -> Gauge:
    failed, count = run.lately
    if not count:
        return Gauge(("no call has ended", "no calls"))
    words = (
        f"{failed} of {count} calls failed",
        f"{failed} of {count} failed",
        f"{failed}/{count} fail",
    )
    return Gauge(words, failed / count)
