"""CPU time, which other work on the machine disturbs less than it does the wall clock."""

import os
import subprocess
import tempfile
from typing import Any

import click


def cpu_s(*command: object) -> float:
    """That of a program, from its start to its exit. Several threads may call this at once."""
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        errors.seek(0)
        said = errors.read().decode()
    if process.returncode or " future" in said or " too-late" in said:
        raise click.ClickException(f"A run failed, or dropped posts for their date: {said}")
    return usage.ru_utime + usage.ru_stime


def redis_cpu_s(client: Any) -> float:
    info = client.info("cpu")
    return float(info["used_cpu_user"] + info["used_cpu_sys"])
