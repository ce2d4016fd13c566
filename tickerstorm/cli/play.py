"""`demo`, `run` and `replay`: the embedded engine, on each kind of source."""

import gc
import logging
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

import click
import msgspec

from tickerstorm.cli.board import announce_watchlist, print_board, top_option
from tickerstorm.cli.options import SCORING, json_flag, with_settings
from tickerstorm.cli.output import console
from tickerstorm.commit.batch import DEAD_LETTER, MALFORMED
from tickerstorm.commit.too_late import report_too_late
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.cores import usable_cores
from tickerstorm.pipeline.embedded import Engine
from tickerstorm.pipeline.steps import GC_THRESHOLD
from tickerstorm.plugins import SOURCES
from tickerstorm.settings import Settings
from tickerstorm.sources.base import Source
from tickerstorm.sources.catalogue import mode_of, open_source, open_sources, source_names
from tickerstorm.sources.files import FileSource
from tickerstorm.state.records import SCORED
from tickerstorm.store import Store, open_store, store_or_throwaway

log = logging.getLogger(__name__)

_WRITING = (*SCORING, "store", "take_store", "watch")

serve_option = click.option("--serve/--no-serve", default=True, help="Start the dashboard too (default), or not.")


@click.command()
@with_settings(*_WRITING, "speed", "date_order", "columns")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--jobs", type=click.IntRange(1, 64), metavar="N", help="Cores to score on (default: all).")
@json_flag
@top_option
def replay(settings: Settings, files: Sequence[str], jobs: int | None, as_json: bool, top: int) -> None:
    """Score recorded posts, then print the board. A FILE may be compressed, a folder, or - for standard input."""
    watched = announce_watchlist(settings)
    source = FileSource(files, settings)
    with store_or_throwaway(settings) as store:
        fates = _play(settings, store, [source], jobs or usable_cores())
        print_board(store, watched, as_json, top)
        report_too_late(store, fates)


@click.command()
@with_settings(*_WRITING, "speed", "host", "port", "prices")
@serve_option
@json_flag
@top_option
def demo(settings: Settings, serve: bool, as_json: bool, top: int) -> None:
    """Play a made-up market day through the real steps. It needs no key, network, Redis or Java.

    In a terminal, the dashboard stays up afterwards until Ctrl-C.
    """
    watched = announce_watchlist(settings)
    log.info("This is a demo: every post in it is made up.")
    with store_or_throwaway(settings) as store, _dashboard(settings, store) if serve else nullcontext():
        _play(settings, store, [open_source(msgspec.structs.replace(settings, source="demo"), store)])
        print_board(store, watched, as_json, top)
        if serve and not as_json and sys.stdin.isatty() and sys.stdout.isatty():
            log.info("The day is over. The dashboard stays up until Ctrl-C.")
            with suppress(KeyboardInterrupt):
                # On Windows, Ctrl-C ends a sleep but no wait for an event.
                while True:
                    time.sleep(3600)


@click.command()
@with_settings(*_WRITING, "source", "date_order", "columns", "record", "host", "port", "prices")
@serve_option
@click.option("--dry-run", is_flag=True, help="Print the rules that X would be given, and stop.")
def run(settings: Settings, serve: bool, dry_run: bool) -> None:
    """Score live sources in one process, until Ctrl-C. With `--source -`, until standard input ends."""
    names = source_names(settings)
    if mode_of(names[0]) != "live":
        live = ", ".join(name for name in SOURCES.built_in if name != "demo")
        raise TickerstormError(f"There is no live source {settings.source!r}: use {live}, or `replay` for a file.")
    announce_watchlist(settings)
    if dry_run:
        if "x" not in names:
            raise TickerstormError("Only X has rules to show: add --source x.")
        from tickerstorm.sources.x import planned_rules

        with open_store(settings) as store:
            click.echo("\n".join(planned_rules(settings, store)))
        return
    with suppress(KeyboardInterrupt), open_store(settings) as store:
        sources = open_sources(settings, store)
        log.info("Reading %s.", ", ".join(source.name for source in sources))
        with _dashboard(settings, store) if serve else nullcontext():
            _play(settings, store, sources)


def _play(settings: Settings, store: Store, sources: Sequence[Source], jobs: int = 1) -> Counter[str]:
    """Runs the engine with a progress line, and accounts for its inputs however it ends."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    engine = Engine(settings, store, sources, jobs)
    gc.set_threshold(GC_THRESHOLD)
    # The models are there for good, so the collector need not walk them.
    gc.freeze()
    columns = BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    progress = Progress(*columns, console=console(stderr=True), transient=True)
    task = progress.add_task("Starting", total=None)

    def show() -> None:
        done = sources[0].health().figures.get("progress")
        text = f"{engine.fates.total():,} read, {engine.fates[SCORED]:,} scored"
        progress.update(task, description=text, completed=done, total=None if done is None else 1)

    try:
        with progress if sys.stderr.isatty() else nullcontext():
            engine.run(show)
    except KeyboardInterrupt:
        log.info("Stopped. %s", account(engine.fates))
        raise
    log.info("%s", account(engine.fates))
    return engine.fates


def account(fates: Counter[str]) -> str:
    """Where every input went, in a sentence."""
    reasons = {fate: n for fate, n in fates.most_common() if fate not in (SCORED, MALFORMED, DEAD_LETTER)}
    why = f" ({', '.join(f'{n:,} {reason}' for reason, n in reasons.items())})" if reasons else ""
    dead = f", {fates[DEAD_LETTER]:,} dead letters" if fates[DEAD_LETTER] else ""
    return (
        f"Read {fates.total():,} {'post' if fates.total() == 1 else 'posts'}: {fates[SCORED]:,} scored, "
        f"{sum(reasons.values()):,} dropped{why}, {fates[MALFORMED]:,} malformed{dead}."
    )


@contextmanager
def _dashboard(settings: Settings, store: Store) -> Iterator[None]:
    from tickerstorm.web.server import serving

    with serving(settings, store) as address:
        log.info("The dashboard is at %s", address)
        yield
