"""This command prints the feed, as any subscriber gets it."""

import sys
import time

import click

from bardo_cli.arguments import options
from bardo_proto import wire
from bardo_proto.errors import DaemonAbsent
from bardo_proto.text import safe_json
from bardo_proto.transport.home import Address

_PATIENCE_S = 3.0
_WAIT_S = 0.1


@click.command()
@click.option("--frames", "wants_frames", is_flag=True, help="Print a Golem's frames too.")
@options.golem
@options.connect
def tap(wants_frames: bool, golem: str | None, connect: str | None) -> None:
    """Print the daemon's feed, with one JSON object for each message.

    It has pulses, alerts, and the cues of every Golem or of one. Keys that this version does not
    know are printed too.
    """
    import contextlib

    import msgpack
    import msgspec
    import zmq

    from bardo_proto.transport.connections import open_line

    address = Address.parse(connect)
    with contextlib.closing(open_line(address)) as line:
        cues = wire.topic("cue", wire.live_stream(golem)) if golem else b"cue/live/"
        for topic in (cues, wire.ALERT_TOPIC, wire.ADRIFT_TOPIC, wire.PULSE_TOPIC):
            line.subscribe(topic)
        heard_at = time.monotonic()
        while time.monotonic() - heard_at < _PATIENCE_S:
            for _, body in line.feed():
                heard_at = time.monotonic()
                message = msgpack.unpackb(body)
                sys.stdout.buffer.write(safe_json(msgspec.json.encode(message)) + b"\n")
                if wants_frames and (watched := golem or message.get("latest")):
                    wants_frames = False
                    line.subscribe(wire.topic("frame", wire.live_stream(watched)))
            sys.stdout.buffer.flush()
            if line.watched:
                zmq.select(line.watched, [], [], _WAIT_S)
            else:
                time.sleep(_WAIT_S)
        raise DaemonAbsent(line.refusal or f"no daemon is heard at {address}")
