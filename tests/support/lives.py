"""Seeded random lives, with ties in time, streamed decisions, gaps, deaths and new births."""

import random

from tests.support.logs import clocks, decision, marker, mood, vote

_PAUSES_S = (0, 0, 0, 0.01, 0.2, 0.2, 1, 1, 7, 40, 400)


def random_life(seed, count=150):
    chance, at, tick, timed = random.Random(seed), 0.0, 0, []

    def signed():
        return round(chance.uniform(-1, 1), 3)

    makers = [
        (6, lambda n: mood(signed(), signed(), signed())),
        (4, lambda n: clocks(*(abs(signed()) for _ in range(3)))),
        (4, lambda n: marker(signed(), id=f"m{n}")),
        (3, lambda n: decision(f"Decision {n}.", id=f"d{n % 5}")),
        (6, lambda n: {"type": "decision.token", "text": f"w{n} ", "done": chance.random() < 0.2}),
        (3, lambda n: vote(chance.choice(["melchior", "balthasar", "casper"]), str(n % 2), "So.")),
        (2, lambda n: {"type": "decision.outcome", "decision_id": f"d{n % 5}", "value": signed()}),
        (3, lambda n: {"type": "heartbeat.tick", "tick": tick, "pe": n % 4, "threshold": 1}),
        (1, lambda n: {"type": "consciousness.flow_state_entered"}),
        (1, lambda n: {"type": "not.ours", "n": n}),
        (0.3, lambda n: {"type": "necrocracy.golem_died", "cause": "age"}),
        (0.3, lambda n: {"type": "lifecycle.booted"}),
    ]
    for n in range(count):
        at, tick = round(at + chance.choice(_PAUSES_S), 2), tick + 1
        [(_, make)] = chance.choices(makers, [weight for weight, _ in makers])
        timed.append((at, make(n)))
    return timed
