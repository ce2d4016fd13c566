"""How many processes to score in, when the user has not said."""

import os

MAX_JOBS = 61
"""Windows cannot wait on a larger pool of processes."""


def usable_cores() -> int:
    """The cores that this process may run on, which in a container can be fewer than the machine has."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_JOBS)
