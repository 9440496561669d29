"""The Alcove's passage of the moment, in words that are true of this Golem."""

from bardo_proto.model.snapshot import Snapshot
from bardo_viewer.body.scene import Scene
from bardo_viewer.body.time_and_history_text import rough_duration
from bardo_viewer.fragments import AlcovePassage, passages

TURN_S = 40.0


def passage_of(scene: Scene) -> tuple[AlcovePassage, float]:
    """Give the passage, with its age.

    Nagel's comes first and then every other turn, unless one has been picked.
    """
    seen = scene.snapshot
    known = passages()
    turn, age_s = divmod(scene.time if seen is None or seen.age_s is None else seen.age_s, TURN_S)
    index = int(turn) // 2 % (len(known) - 1) + 1 if turn % 2 else 0
    if (pick := scene.view.pick) and pick.isdecimal():
        index = int(pick) % len(known)
        age_s = TURN_S / 2
    passage = known[index]
    text = passage.text.format(name=scene.golem or "a Golem", seen=_witnessed(seen))
    return passage._replace(text=text), age_s


def _witnessed(seen: Snapshot | None) -> str:
    if seen is None:
        return "It has said nothing yet."
    felt = dict.fromkeys(filter(None, [*(past.face for past in seen.past_faces), seen.emotion]))
    *earlier, latest = [*felt][-3:] or [""]
    facts = [
        f"It has told you {seen.events:,} thing{'s' if seen.events != 1 else ''}"
        + (f" in {rough_duration(seen.age_s)}." if seen.age_s else "."),
        latest and f"You have seen {''.join(f'{one}, then ' for one in earlier)}{latest} in it.",
        seen.life == "dead" and "You have seen it die.",
        seen.life != "dead" and seen.phase == "terminal" and "It is close to death.",
    ]
    return " ".join(fact for fact in facts if isinstance(fact, str) and fact)
