"""The Log tells of a run's events in these words."""

from bardo_proto.events import runs
from bardo_proto.model.run_formatting import span_words
from bardo_proto.text import as_text

_ENDED = {"failed": "failed", "denied": "was denied", "cancelled": "was cancelled"}


def run_event_words(event: runs.RunEvent) -> str | None:
    """Give None for one that is better told by its fields."""
    match event:
        case runs.RunPrompt():
            return f"It was asked: “{event.text}”" if event.text else "It was given a task"
        case runs.RunWaiting():
            return _joined("It waits for a person", event.reason)
        case runs.RunEnded():
            what = "The command" if event.process else f"{event.agent or 'The run'}’s turn"
            outcome = event.outcome or ("failed" if event.error else "done")
            how = {"done": "ended", "failed": "failed", "interrupted": "was stopped"}[outcome]
            return _joined(f"{what} {how}", event.error or event.text)
        case runs.CallStarted():
            how = "was asked for" if event.requested else "began"
            return _joined(f"{_name(event)} {how}", as_text(event.input))
        case runs.CallEnded():
            how = _ENDED.get(event.outcome or ("failed" if event.error else ""), "answered")
            took = f" after {span_words(event.duration_s)}" if event.duration_s else ""
            given = f" to {as_text(event.input)}" if event.input and how == "answered" else ""
            return _joined(
                f"{_name(event)} {how}{took}{given}", event.error or as_text(event.output)
            )
    return None


def _name(event: runs.CallEvent) -> str:
    name = event.name or ("The model" if event.kind == "model" else "A call")
    return f"{name} ({event.agent})" if event.agent else name


def _joined(what: str, detail: str | None) -> str:
    return f"{what}: {detail}" if detail else what
