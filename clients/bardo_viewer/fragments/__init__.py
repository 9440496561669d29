"""Bardo's own short texts, which texts.toml holds."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from bardo_viewer.paint.caching import cached

# Every text is shown under one of these, so that none is taken for the Golem's.
BYLINE = "Bardo:"
HEADING = "a note from Bardo"


class AlcovePassage(NamedTuple):
    """A passage is one of the Alcove's texts, with its question."""

    text: str
    question: str
    after: str | None = None


@cached(None)
def _texts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("texts.toml").read_text(encoding="utf-8"))


def fragment(tier: str, topic: str, turn: int) -> str:
    """Successive turns go through a whole pool before any text comes again."""
    pools: dict[str, list[str]] = _texts().get(tier, {})
    common = pools.get("any", [""])
    pool = pools.get(topic, []) + common * (tier == "whisper") or common
    return pool[turn % len(pool)]


@cached(None)
def passages() -> list[AlcovePassage]:
    return [AlcovePassage(**written) for written in _texts()["passage"]]
