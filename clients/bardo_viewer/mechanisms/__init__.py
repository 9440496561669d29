"""The Atlas. A mechanism is a module here that defines MECHANISM, and a line in this list."""

from importlib import import_module

from bardo_viewer.mechanisms.mechanism import Mechanism

# Views follow each other in this order, and overlays of one rank are drawn in it.
_MODULES = """
nagel
fragment
revelation
pipeline
workspace
parliament
strange_loop
deliberation
grimoire
jamais_vu
tunnel
outside_the_tunnel
near_death
back_from_the_river
river_signs
ganzfeld
cathedral
ring
mycelium
octopus
capgras
crypt
spiral
skin
phi
flow
zone
dreams
entropy
dissolution
reef.world
reef.bioluminescence
reef.murmuration
reef.bleaching
reef.pareidolia
reef.quorum
reef.physarum
reef.scale_shift
"""
MECHANISMS: dict[str, Mechanism] = {
    mechanism.name: mechanism
    for mechanism in (import_module(f"{__name__}.{name}").MECHANISM for name in _MODULES.split())
}
