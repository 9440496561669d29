"""What the Atlas's mechanisms are drawn from: episodes in the snapshot, and panels on request."""

from bardo_proto.atlas.knowledge import Knowledge
from bardo_proto.atlas.thought import Thought

AnyContent = Thought | Knowledge
