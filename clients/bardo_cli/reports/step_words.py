"""Every format of report opens a step with the same words."""

from bardo_cli.reports.document import clock_time
from bardo_proto.model.run_formatting import span_words, spell_cost_words
from bardo_proto.model.transcript import Step


def label_of(step: Step) -> str:
    if step.kind == "stuck":
        return f"Stuck from here: {step.text} ({spell_cost_words(step)})"
    if step.kind in ("waiting", "ending"):
        return step.text or step.name
    if step.kind == "prompt":
        return "Prompt"
    name = f"{step.agent}: {step.name}" if step.agent and step.depth else step.name
    given = ", ".join(edit.path for edit in step.edits) or step.text or ""
    return name if step.kind == "model" else f"{name}({given})"


def figures_of(step: Step) -> str:
    outcome = step.outcome if step.kind != "ending" and step.outcome != "ok" else None
    took = step.kind != "stuck" and step.seconds is not None and span_words(step.seconds)
    return ", ".join(one for one in (outcome, took) if isinstance(one, str))


def heading_of(step: Step) -> str:
    figures = figures_of(step)
    return f"{clock_time(step.started)[11:19]} {f'[{figures}] ' * bool(figures)}{label_of(step)}"
