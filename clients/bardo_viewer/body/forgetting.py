"""What a Golem with a failing epistemic clock cannot recall of its Grimoire shows as "???"."""

import re

from msgspec.structs import replace

from bardo_proto.model.atlas.dream import Dream
from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.atlas.panel_base import Content
from bardo_proto.model.atlas.thought import Thought
from bardo_proto.model.snapshot import Council, Vote
from bardo_viewer.body.cache_keys import ByIdentity
from bardo_viewer.body.noise import random_share
from bardo_viewer.paint.caching import cached

FORGOTTEN = "???"
CITING_PANELS = (Thought, Knowledge, Dream)
_RETRIEVAL = "retrieve"
_GRIMOIRE = "grimoire"
# Free text cites the Grimoire by a quotation, or by an entry's id such as "h3".
_QUOTATION = re.compile(r'(\bgrimoire\b[^"“.]{0,24}["“])([^"”]+)(?=["”])', re.IGNORECASE)
_ENTRY_ID = re.compile(r"(\b(?:grimoire(?: entry)?|heuristic|insight)[ /])[a-z]+-?\d+\b", re.I)


def recalled(memory: str, lost: float) -> str:
    """Give a memory, unless it is among the lost share. Its figures are never lost."""
    if not lost or random_share(memory, 0) >= lost:
        return memory
    words: list[str] = []
    for word in memory.split():
        if any(map(str.isdigit, word)):
            words.append(word)
        elif words[-1:] != [FORGOTTEN]:
            words.append(FORGOTTEN)
    return " ".join(words)


@cached(64)
def with_citations_lost(text: str, lost: float) -> str:
    if not lost:
        return text
    text = _QUOTATION.sub(lambda found: found[1] + recalled(found[2], lost), text)
    return _ENTRY_ID.sub(
        lambda found: found[1] + FORGOTTEN if random_share(found[0], 0) < lost else found[0], text
    )


def council_as_recalled(council: Council, lost: float) -> Council:
    def cited(vote: Vote) -> Vote:
        return replace(vote, text=vote.text and with_citations_lost(vote.text, lost))

    return replace(
        council,
        votes=tuple(map(cited, council.votes)),
        remarks=tuple(map(cited, council.remarks)),
        ghosts=tuple(replace(ghost, vote=cited(ghost.vote)) for ghost in council.ghosts),
    )


@cached(4)
def as_recalled(panel: ByIdentity[Content], lost: float) -> Content:
    """Give a panel without what it cites from the lost share of the Grimoire."""

    def cited(text: str, is_from_grimoire: bool = True) -> str:
        return recalled(text, lost) if is_from_grimoire else with_citations_lost(text, lost)

    content = panel.value
    if isinstance(content, Knowledge):
        entries = {
            key: replace(one, text=one.text and cited(one.text))
            for key, one in content.entries.items()
        }
        forgotten = [replace(one, text=one.text and cited(one.text)) for one in content.forgotten]
        return replace(content, entries=entries, forgotten=forgotten)
    if isinstance(content, Dream):
        musings = [
            replace(one, text=one.text and cited(one.text, one.kind == "replay"))
            for one in content.musings
        ]
        return replace(content, musings=musings)
    if isinstance(content, Thought):
        percepts = {
            name: [
                replace(one, text=cited(one.text, one.specialist == _RETRIEVAL))
                for one in getattr(content, name)
            ]
            for name in ("percepts", "context", "missed")
        }
        steps = [
            replace(one, text=one.text and cited(one.text, one.step == _RETRIEVAL))
            for one in content.steps
        ]
        voices = [
            replace(one, text=cited(one.text, one.extension == _GRIMOIRE)) for one in content.voices
        ]
        return replace(content, steps=steps, voices=voices, **percepts)
    return content
