"""What the Atlas's mechanisms are drawn from: episodes in the snapshot, and panels on request."""

from bardo_proto.model.atlas.cathedral_streams import Streams
from bardo_proto.model.atlas.dream import Dream
from bardo_proto.model.atlas.knowledge import Knowledge
from bardo_proto.model.atlas.life_review import Review
from bardo_proto.model.atlas.thought import Thought
from bardo_proto.model.atlas.world import Ages, Clade, Crypt, Physarum, World

OfTheWorld = World | Clade | Physarum | Ages | Crypt
AnyContent = OfTheWorld | Thought | Knowledge | Review | Streams | Dream
