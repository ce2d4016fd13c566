"""`status`: is it running, and where did the posts go?"""

import click
import msgspec

from tickerstorm.cli.options import json_flag, with_settings
from tickerstorm.cli.output import minute, print_json
from tickerstorm.doctor import workers
from tickerstorm.errors import TickerstormError
from tickerstorm.queries import health
from tickerstorm.queries.receivers import ReceiverState
from tickerstorm.records import DeadLetter, Heartbeat
from tickerstorm.settings import Settings
from tickerstorm.state.records import decoded
from tickerstorm.store import open_store
from tickerstorm.terminal import printable


@click.command()
@with_settings("store")
@json_flag
def status(settings: Settings, as_json: bool) -> None:
    """Report on the sources and delivery. Exits with 1 if either fails, a heartbeat is stale or posts are stuck."""
    with open_store(settings) as store:
        store.header()
        state, beats = health.read_status(store), store.heartbeats()
        sources = state.sources
        dead = [decoded(msgspec.json.Decoder(DeadLetter), data) for _, data in store.newest("dead-letters", 5)]
        previous_scorer = store.notes("store").get("previous_scorer")
        unknown = health.unknown_cashtags(store)
        problems = workers.problems(store)
    problems += [problem for source in sources if (problem := _problem(source))]
    problems += [f"Delivery to {one.receiver} fails: {one.problem}." for one in state.receivers if one.problem]
    if not sources:
        problems.append(f"No source has reported to the store at {store.address}: start one, or check --store.")

    if as_json:
        print_json(
            {
                "ok": not problems,
                "problems": problems,
                "heartbeats": beats,
                "receivers": state.receivers,
                "dead_letters": dead,
                "unknown_cashtags": unknown,
            }
        )
    elif beats:
        lines = [line for source in sources for line in _source_lines(source)] + _store_lines(beats[0], previous_scorer)
        lines += [f"  {letter.id} failed in {letter.step}: {letter.reason}" for letter in dead]
        lines += [_receiver_line(receiver) for receiver in state.receivers]
        if unknown:
            lines.append(f"Cashtags of no known company: {', '.join(f'${tag} ({n:,})' for tag, n in unknown.items())}")
            lines.append(f"  To add one, put `{next(iter(unknown))},Its name` under `id,name` in a --companies file.")
        click.echo("\n".join(map(printable, lines)))
    if problems:
        raise TickerstormError(" ".join(problems))


def _problem(source: health.SourceStatus) -> str | None:
    if source.state in ("failed", "stuck"):
        return f"The source {source.name} {'has failed' if source.state == 'failed' else 'is stuck'}. {source.detail}"
    if source.heartbeat_age_s > health.SILENT_AFTER_S:
        return f"The heartbeat of {source.name} is stale: the last came {source.heartbeat_age_s:,.0f} s ago."
    return None


def _source_lines(source: health.SourceStatus) -> list[str]:
    timing = f"heartbeat {source.heartbeat_age_s:,.0f} s ago, lag {source.lag_s:,.1f} s"
    lines = [f"Source {source.name}: {source.state}, {timing}"]
    lines += [f"  {source.detail}"] if source.detail else []
    for name, value in source.figures.items():
        shown = f"${value:,.2f}" if name.endswith("_usd") else f"{value:,.2f}".removesuffix(".00")
        lines.append(f"  {name.removesuffix('_usd').replace('_', ' ')}: {shown}")
    return lines


def _receiver_line(receiver: ReceiverState) -> str:
    last = f"last delivered {minute(receiver.delivered_at)} UTC" if receiver.delivered_at else "nothing delivered yet"
    return f"Receiver {receiver.receiver}: {'failing' if receiver.problem else 'ready'}, {last}"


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
