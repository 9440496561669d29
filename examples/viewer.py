"""Print each Golem's cues, and one line a second of the mood of the Golem heard last.

Usage: python viewer.py ADDRESS, with the `address` that `bardo status --json` gives.
"""

import sys

import msgpack
import zmq

feed = zmq.Context().socket(zmq.SUB)
feed.connect(f"{sys.argv[1]}/feed")
feed.subscribe("pulse\n")
feed.subscribe("cue/live/")
watched = None

while feed.poll(1500):
    _, body = feed.recv_multipart()
    message = msgpack.unpackb(body)
    if message["m"] == "pulse" and message["latest"] and not watched:
        watched = message["latest"]
        feed.subscribe(f"frame/1/live/{watched}\n")
    elif message["m"] == "cued":
        cue = message["cue"]
        # The !r keeps an agent's words from steering the terminal.
        print(f"{cue['cue']}: {cue.get('text') or cue.get('kind')!r}", flush=True)
    elif message["m"] == "frame":
        seen = message["snapshot"]
        print(f"{seen['golem']!r} feels {seen['emotion']!r}", flush=True)
sys.exit("the daemon is lost")
