"""How a mind is running at one moment: the Atlas's small values that ease from frame to frame."""

from msgspec import Struct

PHI_PARTS = ("diversity", "dependency", "breadth", "skills", "coupling")
PATTERNS = ("calm", "volatile", "danger", "dream")
STAGES = ("onset", "nrem", "rem", "integration", "return")
# Where each tier of waking thought and each stage of sleep lies on the entropy meter.
ENTROPY = {
    "T0": 0.12,
    "T1": 0.25,
    "T2": 0.44,
    "T3": 0.5,
    "integration": 0.36,
    "nrem": 0.57,
    "return": 0.64,
    "onset": 0.71,
    "rem": 0.88,
}


class Tenor(Struct, frozen=True, omit_defaults=True):
    """The tenor holds the Atlas's small values that ease from frame to frame."""

    # The five-part score, and those of its parts that are not absent.
    phi: float | None = None
    phi_parts: dict[str, float] = {}
    # How much of the skin wears each pattern, and how far all of it has faded toward death.
    skin: dict[str, float] = {}
    fading: float = 0.0
    # The stage of sleep, and each stage's weight as one gives way to the next. The rest is waking.
    stage: str | None = None
    sleep: dict[str, float] = {}
    entropy: float | None = None
    entropy_is_derived: bool = False
