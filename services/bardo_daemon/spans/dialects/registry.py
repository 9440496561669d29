"""Every span passes through each of these modules' `translate`."""

from importlib import import_module

from bardo_daemon.spans.span import Span

_DIALECTS = (
    "adk",
    "claude_code",
    "gemini_cli",
    "langchain",
    "langfuse",
    "mlflow",
    "openai_agents",
)
_TRANSLATORS = [import_module(f"{__package__}.{name}").translate for name in _DIALECTS]


def in_convention(span: Span) -> Span:
    for translate in _TRANSLATORS:
        translate(span)
    return span
