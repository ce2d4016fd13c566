"""Breaks the costs down: `PUBLIC_DATA_DIR=... python -m benchmarks [PART...]`. It needs Linux."""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.embedded import Embedded

EMBEDDED = ("words", "context", "firehose", "start", "tenfold", "week", "steps")
SCRIPTS = ("engine", "shards", "storm", "news", "delivery", "feeds", "bluesky", "topics", "web")
"""These print tables of their own, and have options when run by themselves."""


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*EMBEDDED, *SCRIPTS]))
def main(parts: tuple[str, ...]) -> None:
    """Runs the named parts, or all of them. Nothing else should be running."""
    parts = parts or (*EMBEDDED, *SCRIPTS)
    click.echo("| Measure | Result |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        embedded = Embedded(Path(folder))
        for part in [part for part in parts if part in EMBEDDED]:
            for row in getattr(embedded, part)():
                click.echo(f"| {row.measure} | {row.result} |")
    for part in [part for part in parts if part in SCRIPTS]:
        click.echo()
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}"])


if __name__ == "__main__":
    main()
