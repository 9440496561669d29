"""Send a mood, a marker and a decision, and wait until the daemon has stored them.

Usage: python producer.py ADDRESS, with the `address` that `bardo status --json` gives.
"""

import json
import sys
import time
import uuid

import msgpack
import zmq

events = [
    {"type": "daimon.appraisal", "pleasure": -0.6, "arousal": 0.7, "dominance": -0.4},
    {"type": "daimon.somatic_marker", "valence": -0.8, "situation": "the tests fail"},
    {"type": "decision.made", "text": "Revert the last change."},
]
batch = {"m": "batch", "run": uuid.uuid4().hex, "first": 1, "golem": "example"}
batch["events"] = [(time.time(), json.dumps(event).encode()) for event in events]

ingest = zmq.Context().socket(zmq.DEALER)
ingest.linger = 0
ingest.connect(f"{sys.argv[1]}/ingest")
for _ in range(10):  # a repeat is harmless
    ingest.send(msgpack.packb(batch | {"clock": time.time()}))
    reply = msgpack.unpackb(ingest.recv()) if ingest.poll(1000) else {}
    if reply.get("m") == "ack" and reply["through"] == len(events):
        sys.exit(str(reply["refused"]) if reply["refused"] else 0)
sys.exit("the daemon did not store them")
