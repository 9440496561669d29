"""The messages between producers, the daemon and viewers. docs/protocol.md is the contract."""

# ruff: noqa: F403
from bardo_proto.wire.base import *
from bardo_proto.wire.feed import *
from bardo_proto.wire.ingest import *
from bardo_proto.wire.log_rows import *
from bardo_proto.wire.packing import *
from bardo_proto.wire.queries import *
from bardo_proto.wire.run_queries import *
