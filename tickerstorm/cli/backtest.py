"""`tickerstorm backtest`."""

from pathlib import Path

import click
import msgspec
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from tickerstorm.backtest import wording
from tickerstorm.backtest.days import MIN_MENTIONS
from tickerstorm.backtest.report import html_report
from tickerstorm.backtest.result import Result
from tickerstorm.backtest.run import run_backtest
from tickerstorm.backtest.table import CompanyDay
from tickerstorm.cli.options import SCORING, json_flag, period_options, with_settings
from tickerstorm.cli.table_file import is_parquet, write_table, writing
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.cores import usable_cores
from tickerstorm.settings import Settings
from tickerstorm.terminal import printable

_DAY_COLUMNS = dict.fromkeys(CompanyDay._fields, "float64") | {"company": "string", "day": "date", "mentions": "int64"}
_DAY_COLUMNS |= {"big_move": "bool", "ticker": "string"}

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("posts", nargs=-1, required=True)
@click.option(
    "--prices", metavar="FILE", multiple=True, required=True, help="Daily prices as CSV, or a folder. May be repeated."
)
@click.option("--report", type=_FILE, help="Also write an HTML report with plots.")
@click.option(
    "--days", "days_file", type=_FILE, help="Also write the company-days, as CSV or Parquet by the file's ending."
)
@click.option(
    "--min-mentions",
    type=click.IntRange(1),
    metavar="N",
    help=f"The fewest mentions for a company's day to count (default: {MIN_MENTIONS}, or one item of an outlet).",
)
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Cores to score on (default: all).")
@period_options
@json_flag
@with_settings(*SCORING, "date_order", "columns", "store")
def backtest(
    settings: Settings,
    posts: tuple[str, ...],
    prices: tuple[str, ...],
    report: Path | None,
    days_file: Path | None,
    min_mentions: int | None,
    since: str | None,
    until: str | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Score recorded POSTS or news with the live code, and compare each company's days with its prices."""
    for path in filter(None, (report, days_file)):
        if not path.parent.is_dir():
            raise TickerstormError(f"Cannot write {path}: there is no folder {path.parent}.")
    cores = jobs or usable_cores()
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as progress:
        task = progress.add_task("Scoring", total=1)
        found = run_backtest(
            posts,
            prices,
            settings,
            min_mentions,
            cores,
            lambda done: progress.update(task, completed=done),
            since,
            until,
        )
    if as_json:
        click.echo(msgspec.json.encode(found.result))
    else:
        _print(found.result)
    if days_file:
        write_table(days_file, _DAY_COLUMNS, found.days, is_parquet(days_file))
    if report:
        with writing(report):
            report.write_text(html_report(found), encoding="utf-8")


def _print(result: Result) -> None:
    console = Console()
    for sentence in wording.summary(result):
        console.print(Text(printable(sentence)))
    for found in wording.tables(result):
        table = Table(title=found.title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for place, heading in enumerate(found.header):
            table.add_column(heading, justify="right" if place else "left", overflow="fold")
        for row in found.rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print()
        console.print(table)
