"""Each family of signals is a module with `derive` and `deep_dive`: see worker_task.py."""
