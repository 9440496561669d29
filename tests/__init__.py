import os

# Before numpy is loaded. A pool's idle threads spin, on the cores that other tests need.
for pool in ("OPENBLAS", "OMP"):
    os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
