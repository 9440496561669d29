"""Coherence at the third tier: the matrix, the bipartitions, and each subsystem's series."""

from bardo_daemon.signals.coherence_cuts import (
    Bipartition,
    CoherenceAnalysis,
    cohesion,
    cuts_of,
    own_ties,
)
from bardo_daemon.signals.coherence_series import CHANNELS, MEANINGS
from bardo_proto.events.timestamps import to_iso
from bardo_proto.model.explanation_pages import (
    AnyBlock,
    Formula,
    Matrix,
    Page,
    Plot,
    Prose,
    Series,
    Table,
    TableRow,
    number,
)

_CUTS_SHOWN = 5
_FORMULA = "I(A; B) = ½ ln(det Σ_A · det Σ_B / det Σ)"


def page(analysis: CoherenceAnalysis, path: list[str]) -> Page:
    match path:
        case []:
            return _whole(analysis)
        case ["cuts"]:
            table = _cut_table("The weakest first", analysis.cuts)
            return Page("Φ — Every Bipartition", [Formula(_FORMULA), table])
        case ["cuts", rank] if 1 <= int(rank) <= len(analysis.cuts):
            return _cut(analysis, analysis.cuts[int(rank) - 1])
        case [name]:
            return _subsystem(analysis, name.capitalize())
    raise LookupError(path)


def _whole(analysis: CoherenceAnalysis) -> Page:
    cuts = analysis.cuts
    weakest = analysis.cuts[0]
    table = _cut_table(f"Bipartitions: the weakest of {len(cuts)}", cuts[:_CUTS_SHOWN])
    if len(cuts) > _CUTS_SHOWN:
        table.rows.append(TableRow(["", f"all {len(cuts)}…", "", ""], "coherence/cuts"))
    blocks: list[AnyBlock] = [
        Formula(f"{_FORMULA}      Φ = 1 − exp(−2 min I)"),
        Formula(f"Σ = (1 − λ) R + λ 1      λ = k / (k + n) = {analysis.shrinkage:.3f}"),
        Prose(
            f"R correlates k = {len(analysis.courses)} subsystems over n = "
            f"{len(analysis.samples) - 1} changes from tick to tick, each less its cubic trend. "
            f"The least I is {number(weakest.nats)} nats, so Φ = {cohesion(weakest.nats):.3f}."
        ),
        Matrix("Mutual information of each pair, in nats", [*CHANNELS], _pairs(analysis)),
        table,
        _subsystem_table(analysis, "Subsystems", (*CHANNELS,)),
    ]
    return Page("Φ — Mutual Information Across the Weakest Bipartition", blocks)


def _pairs(analysis: CoherenceAnalysis) -> list[list[float | None]]:
    names = [*analysis.courses]

    def nats(one: str, other: str) -> float | None:
        if one == other or one not in names or other not in names:
            return None
        pair = [names.index(one), names.index(other)]
        return cuts_of(analysis.covariance[pair][:, pair], [one, other])[0].nats

    return [[nats(one, other) for other in CHANNELS] for one in CHANNELS]


def _cut_table(title: str, cuts: list[Bipartition]) -> Table:
    rows = [
        TableRow(
            [str(rank), ", ".join(cut.side), f"{cut.nats:.4f}", f"{cohesion(cut.nats):.0%}"],
            f"coherence/cuts/{rank}",
        )
        for rank, cut in enumerate(cuts, 1)
    ]
    return Table(title, ["rank", "cut from the rest", "nats", "Φ"], rows)


def _subsystem_table(analysis: CoherenceAnalysis, title: str, names: tuple[str, ...]) -> Table:
    ties = own_ties(analysis)
    rows = []
    for name in names:
        if course := analysis.courses.get(name):
            cells = [name, str(len(course.positions)), f"{ties[name]:.4f}"]
        else:
            cells = [name, "–", f"left out: {analysis.left_out[name]}"]
        rows.append(TableRow(cells, f"coherence/{name.lower()}"))
    return Table(title, ["subsystem", "events", "nats with the rest"], rows)


def _cut(analysis: CoherenceAnalysis, cut: Bipartition) -> Page:
    blocks: list[AnyBlock] = [
        Formula(f"{_FORMULA} = {number(cut.nats)} nats"),
        Matrix("Σ, after shrinkage", [*analysis.courses], analysis.covariance.tolist()),
        _subsystem_table(analysis, "A", cut.side),
        _subsystem_table(analysis, "B", cut.rest),
    ]
    return Page(f"Φ — {', '.join(cut.side)} Against the Rest", blocks)


def _subsystem(analysis: CoherenceAnalysis, name: str) -> Page:
    course = analysis.courses.get(name)
    samples = analysis.samples
    heard = (one for one in CHANNELS[name] if any(sample.trace(one) for sample in samples))
    channel = course.channel if course else next(heard, CHANNELS[name][0])
    blocks: list[AnyBlock] = [Prose(f"Its series is {MEANINGS[channel]}.")]
    changes = course.changes.tolist() if course else []
    if course:
        ago = [float(n) for n in range(1 - len(changes), 1)]
        title = "Changes, less the trend"
        blocks.append(Plot(title, "line", [Series(name, ago, changes)], "ticks", "σ"))
    else:
        blocks.append(Prose(f"It is left out: {analysis.left_out[name]}."))
    rows = [
        TableRow(
            [
                to_iso(sample.time)[11:],
                "  ".join(map(number, trace.values)),
                f"{changes[n - 1]:+.2f}" if changes and n else "–",
                str(len(trace.positions)),
            ],
            f"tick/{trace.positions[-1]}",
        )
        for n, sample in enumerate(samples)
        if (trace := sample.trace(channel))
    ]
    if rows:
        blocks.append(Table("Its ticks", ["time", "value", "change, σ", "events"], rows[::-1]))
    return Page(f"Φ — The {name} Series", blocks)
