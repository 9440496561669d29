"""A deliberation at T2 or above brings the parliament on to the Mind by itself."""

from bardo_viewer.mechanisms import parliament
from bardo_viewer.mechanisms.mechanism import Rank

MECHANISM = parliament.MECHANISM._replace(
    name="deliberation",
    rank=Rank.TRIGGERED,
    placement="instead",
    episode="deliberation",
    shows=lambda scene: scene.distorts,
)
