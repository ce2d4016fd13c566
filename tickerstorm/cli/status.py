"""`status`: is it running, and where did the posts go?"""

from datetime import UTC, datetime, timedelta

import click
import msgspec

from tickerstorm.cli.options import json_flag, with_settings
from tickerstorm.cli.output import minute, print_json
from tickerstorm.doctor import workers
from tickerstorm.errors import TickerstormError
from tickerstorm.records import DeadLetter, Heartbeat
from tickerstorm.settings import Settings
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

STALE_AFTER = timedelta(seconds=15)
STUCK_AFTER_S = 120
RETIRED_AFTER = timedelta(days=1)
"""A source that has been silent for this much longer than another was switched off."""


@click.command()
@with_settings("store")
@json_flag
def status(settings: Settings, as_json: bool) -> None:
    """Report on the sources. Exits with 1 if a heartbeat is stale, a source has failed, or posts are stuck."""
    with open_store(settings) as store:
        store.header()
        beats = store.heartbeats()
        dead = [msgspec.json.decode(data, type=DeadLetter) for _, data in store.newest("dead-letters", 5)]
        previous_scorer = store.notes("store").get("previous_scorer")
        problems = workers.problems(store)
    now = datetime.now(UTC)
    beats = [
        beat for beat in beats if beat is beats[0] or (beat.mode == "live" and beats[0].at - beat.at < RETIRED_AFTER)
    ]
    problems += [problem for beat in beats if (problem := _problem(beat, now))]
    if not beats:
        problems.append(f"No source has reported to the store at {store.address}: start one, or check --store.")

    if as_json:
        print_json({"ok": not problems, "problems": problems, "heartbeats": beats, "dead_letters": dead})
    elif beats:
        lines = [line for beat in beats for line in _source_lines(beat, now)] + _store_lines(beats[0], previous_scorer)
        lines += [f"  {letter.id} failed in {letter.step}: {letter.reason}" for letter in dead]
        click.echo("\n".join(map(printable, lines)))
    if problems:
        raise TickerstormError(" ".join(problems))


def _problem(beat: Heartbeat, now: datetime) -> str | None:
    name, age = beat.source.name, now - beat.at
    if beat.source.state == "failed":
        return f"The source {name} has failed: {beat.source.detail}"
    if age > STALE_AFTER:
        return f"The heartbeat of {name} is stale: the last came {age.total_seconds():,.0f} s ago."
    if beat.lag_s > STUCK_AFTER_S:
        return f"Posts from {name} have waited {beat.lag_s:,.0f} s to be committed: see the workers' logs."
    return None


def _source_lines(beat: Heartbeat, now: datetime) -> list[str]:
    source, age_s = beat.source, max(0.0, (now - beat.at).total_seconds())
    lines = [f"Source {source.name}: {source.state}, heartbeat {age_s:,.0f} s ago, lag {beat.lag_s:,.1f} s"]
    lines += [f"  {source.detail}"] if source.detail else []
    for name, value in source.figures.items():
        shown = f"${value:,.2f}" if name.endswith("_usd") else f"{value:,.2f}".removesuffix(".00")
        lines.append(f"  {name.removesuffix('_usd').replace('_', ' ')}: {shown}")
    return lines


def _store_lines(beat: Heartbeat, previous_scorer: str | None) -> list[str]:
    reasons = ", ".join(f"{n:,} {reason}" for reason, n in sorted(beat.dropped.items()))
    return [
        f"Store: mode {beat.mode}, epoch {beat.epoch}",
        f"  scored with: {beat.scorer}",
        *([f"  changed from: {previous_scorer}"] if previous_scorer else []),
        f"  newest post: {f'{minute(beat.newest_post_at)} UTC' if beat.newest_post_at else 'none yet'}",
        f"Posts in: {beat.posts_in:,}",
        f"  scored: {beat.scored:,}",
        f"  dropped: {reasons or 0}",
        f"  malformed: {beat.malformed:,}",
        f"  dead letters: {beat.dead_letters:,}",
    ]
