"""Run and call events, as an agent of our own would send them."""

import itertools

FAILING = "FAILED tests/test_dates.py::test_leap - AssertionError: 28 != 29\n1 failed\nexit code 1"
_ids = itertools.count(1)


def prompt(text="Fix the leap-year bug in dates.py", **more):
    return {"type": "run.prompt", "text": text, **more}


def model(output="I will run the tests.", tokens=60_000, name="gpt-4o", **more):
    about = {"kind": "model", "name": name, "id": f"m{next(_ids)}", "duration_s": 1}
    usage = {"input_tokens": tokens, "output_tokens": 200}
    return {"type": "call.ended", "output": output, **about, **usage, **more}


def shell(command="pytest", output="12 passed\nexit code 0", **more):
    return tool("shell", {"cmd": command}, output, **more)


def tool(name, given, output="ok", **more):
    about = {"name": name, "id": f"t{next(_ids)}", "input": given, "output": output}
    return {"type": "call.ended", "duration_s": 0.5, **about, **more}


def started(name, given, **more):
    return {"type": "call.started", "name": name, "input": given, **more}


def ended(**more):
    return {"type": "run.ended", **more}


def stories():
    """Give each status a run that ends in it, and the seconds after which to look."""
    opening = [prompt(), model("I will read the file."), tool("read_file", {"path": "dates.py"})]
    tries = [[model(f"Attempt {n}: I will edit it."), shell(output=FAILING)] for n in (1, 2, 3)]
    refusal = "PermissionError: 403 Forbidden: role ci lacks deploy:prod"
    waits = {"type": "run.waiting", "reason": "approval of deploy(env=prod)"}
    return {
        "working": ([*opening, model(), started("shell", {"cmd": "pytest -q"})], 12),
        "waiting": ([*opening, model("May I deploy this?"), waits], 40),
        "stuck": ([*opening, *itertools.chain(*tries)], 3),
        "done": ([*opening, shell(), model("Fixed: 29 February now parses."), ended()], 20),
        "failed": ([*opening, model("I will deploy."), ended(error=refusal)], 20),
        "interrupted": ([*opening, model(), ended(outcome="interrupted")], 20),
        "lost": ([*opening, model()], 600),
    }


def timed(events, start, gap_s=2):
    return [{"timestamp": start + gap_s * n, **event} for n, event in enumerate(events)]
