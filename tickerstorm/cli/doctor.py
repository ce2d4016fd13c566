"""`tickerstorm doctor`."""

import sys
from itertools import chain
from pathlib import Path

import click
import msgspec

from tickerstorm.cli.options import SCORING, json_flag, with_settings
from tickerstorm.doctor.product import check_credentials, check_model
from tickerstorm.doctor.sources import check_sources, try_sources
from tickerstorm.doctor.store import check_store
from tickerstorm.doctor.storm import check_storm
from tickerstorm.settings import Settings
from tickerstorm.terminal import printable

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@click.option("--storm/--no-storm", default=True, help="Also check what Storm needs (the default).")
@click.option(
    "--storm-config", default="config.json", type=Path, metavar="FILE", help="sparse's file (default: config.json)."
)
@click.option("--try-sources", "trying", is_flag=True, help="Also ask each source once, and say what came back.")
@json_flag
@with_settings("store", "source", "watch", *SCORING)
def doctor(settings: Settings, storm: bool, storm_config: Path, trying: bool, as_json: bool) -> None:
    """Check what makes deployments fail, and say what to do about each. Exits with 1 if a check fails."""
    checks = [check_store(settings), check_sources(settings), check_model(settings), check_credentials(settings)]
    if trying:
        checks.append(try_sources(settings))
    if storm:
        checks.append(check_storm(settings, storm_config))
    findings = []
    for finding in chain(*checks):
        findings.append(finding)
        if not as_json:
            state = click.style(f"{finding.state:8}", fg=_COLOURS[finding.state])
            click.echo(f"{state} {finding.check:18} {printable(finding.detail)}")
    if as_json:
        click.echo(msgspec.json.encode(findings))
    sys.exit(1 if any(finding.state == "failed" for finding in findings) else 0)
