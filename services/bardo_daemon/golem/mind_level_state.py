"""What the state keeps for Φ, flow, the skin, the Zone and sleep, and how that is sampled."""

from msgspec import Struct, field

from bardo_daemon.golem.crossfade import Blend, blend_to
from bardo_daemon.golem.ease import Ease
from bardo_proto.model.atlas.dream import Dream
from bardo_proto.model.atlas.mechanism_levels import PATTERNS, STAGES, Tenor

# One part alone says nothing of how parts are bound together.
FEWEST_PARTS = 2
# Each return from near death closes this share of the gap between the score and 1.
SURVIVAL_RISE = 0.15
# A marker's own way through the body comes first. The skin answers after it.
ALARM_DELAY_S = 0.6
ALARM_S = 5.0
_ALARM_TURNS_S = 0.6
FADES_FROM = 0.5
FADED_AT = 0.05
AWAKE = "awake"
SHIFT_RATE_PER_S = 1.3
ENTROPY_RATE_PER_S = 2.0


class Integration(Struct):
    """This holds the parts of Φ, and the recent rounds that they are taken from."""

    # A part is here once the agent has sent anything that bears on it.
    parts: dict[str, Ease] = field(default_factory=dict)
    # The present round's: each extension with those it drew on, and each skill with its triggers.
    voices: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    considered: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)
    domains: list[str] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)
    has_rounds: bool = False
    has_decided: bool = False

    def score(self, parts: dict[str, float], survivals: int) -> float | None:
        if len(parts) < FEWEST_PARTS:
            return None
        gap = 1 - sum(parts.values()) / len(parts)
        return 1 - gap * (1 - SURVIVAL_RISE) ** min(max(survivals, 0), 100)


class Fit(Struct):
    """The fit is how challenge has compared with skill."""

    # Running means: of the price's moves, and of the prediction error over its threshold.
    swing: float | None = None
    error: float | None = None
    decisions: int = 0
    most_retrieved: int = 0
    # Assessments: those running in which the two matched, and how all of them came out.
    streak: int = 0
    over: int = 0
    even: int = 0
    under: int = 0
    position: int = 0


class RegimesSeen(Struct):
    """These are the regimes that the Golem has seen."""

    regimes: list[str] = field(default_factory=list)
    sightings: int = 0
    # Observations running of some other regime than the Zone's.
    elsewhere: int = 0


class Skin(Struct):
    """This holds the skin's pattern, and when it was last alarmed."""

    pattern: Blend | None = None
    alarmed_at: float = 0.0
    alarmed_until: float = 0.0

    def at(self, time: float) -> dict[str, float]:
        edge = min(time - self.alarmed_at - ALARM_DELAY_S, self.alarmed_until - time)
        alarm = min(max(edge / _ALARM_TURNS_S, 0.0), 1.0)
        worn = self.pattern.at(time) if self.pattern else {}
        shares = {name: worn[name] * (1 - alarm) for name in PATTERNS if name in worn}
        return shares | {"danger": shares.get("danger", 0.0) + alarm} if alarm else shares


class Sleep(Struct):
    """This holds the dream, its stage, and the entropy of sleep."""

    dream: Dream = field(default_factory=Dream)
    stage: Blend | None = None
    # When it will be awake again, if no event says otherwise.
    wakes_at: float | None = None
    entropy: Ease | None = None
    # What the entropy goes back to on waking, and when the agent last gave a value of its own.
    waking: float | None = None
    reported_at: float | None = None
    has_dissolved: bool = False

    def as_of(self, time: float) -> tuple[Blend | None, Ease | None]:
        if self.wakes_at is None or time < self.wakes_at:
            return self.stage, self.entropy
        awake = blend_to(self.stage, AWAKE, self.wakes_at, SHIFT_RATE_PER_S)
        if self.entropy is None or self.waking is None:
            return awake, None
        return awake, self.entropy.toward(self.waking, self.wakes_at)

    def is_reported(self, time: float) -> bool:
        return self.reported_at is not None and (self.wakes_at is None or time < self.wakes_at)


class AtlasState(Struct):
    """This is what the fold keeps for Φ, flow, the Zone, the skin and sleep."""

    integration: Integration = field(default_factory=Integration)
    fit: Fit = field(default_factory=Fit)
    territory: RegimesSeen = field(default_factory=RegimesSeen)
    skin: Skin = field(default_factory=Skin)
    sleep: Sleep = field(default_factory=Sleep)

    def easings(self) -> list[Ease | Blend]:
        others = self.skin.pattern, self.sleep.stage, self.sleep.entropy
        return [*self.integration.parts.values(), *(one for one in others if one)]

    def at(self, time: float, survivals: int, vitality: float | None) -> Tenor:
        parts = {name: ease.at(time) for name, ease in self.integration.parts.items()}
        stage, entropy = self.sleep.as_of(time)
        weights = stage.at(time) if stage else {}
        sleep = {name: weights[name] for name in STAGES if name in weights}
        skin = self.skin.at(time)
        if asleep := sum(sleep.values()) * (1 - skin.get("danger", 0.0)):
            skin = {n: share * (1 if n == "danger" else 1 - asleep) for n, share in skin.items()}
            skin["dream"] = asleep
        fading = 0.0 if vitality is None else (FADES_FROM - vitality) / (FADES_FROM - FADED_AT)
        return Tenor(
            phi=self.integration.score(parts, survivals),
            phi_parts=parts,
            skin=skin,
            fading=min(max(fading, 0.0), 1.0),
            stage=stage.current if stage and stage.current in STAGES else None,
            sleep=sleep,
            entropy=entropy.at(time) if entropy else None,
            entropy_is_derived=entropy is not None and not self.sleep.is_reported(time),
        )
