"""MLflow quotes its attributes as JSON, and packs its counts into objects."""

from bardo_daemon.spans.dialects import common
from bardo_daemon.spans.span import Span

_USAGE = {
    "input_tokens": common.TOKENS_IN,
    "output_tokens": common.TOKENS_OUT,
    "total_tokens": common.TOKENS_TOTAL,
}


def translate(span: Span) -> None:
    common.unpack(span, "mlflow.chat.tokenUsage", _USAGE)
    common.unpack(span, "mlflow.llm.cost", {"total_cost": common.COST})
    common.unquote_strings(span, "mlflow.")
