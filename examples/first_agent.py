"""A pretend agent that tells Bardo what it does, by printing one JSON event on each line."""

import json
import time


def say(**event):
    print(json.dumps(event), flush=True)
    time.sleep(0.5)


say(type="run.prompt", text="Fix the date bug")
say(type="call.ended", name="shell", input="pytest", output="1 failed\nexit code 1")
say(type="call.ended", kind="model", name="gpt-4o", output="The time zone is wrong.")
say(type="call.ended", name="edit", input="dates.py", output="1 line changed")
say(type="call.ended", name="shell", input="pytest", output="12 passed")
say(type="run.ended")
