"""`export`: flat tables of every company, for a notebook or a spreadsheet."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from tickerstorm.cli.options import period_options, with_settings
from tickerstorm.cli.output import write_csv
from tickerstorm.engine.queries import alerts_between, stored_period
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.signals import bars, rows
from tickerstorm.state import FULL_WEIGHT
from tickerstorm.store import Store, open_store
from tickerstorm.times import from_ms

# Each table's columns, with their Arrow types.
_TEXT, _REAL, _COUNT, _TIME = "string", "float64", "int64", "time"
COLUMNS = {
    "bars": {"company": _TEXT, "start": _TIME, "score": _REAL}
    | dict.fromkeys(("mentions", "positive", "neutral", "negative"), _COUNT)
    | {"weight": _REAL, "mode": _TEXT},
    "mentions": {"company": _TEXT, "created_at": _TIME}
    | dict.fromkeys(("post_id", "author", "original_id", "network", "via", "label", "event"), _TEXT)
    | dict.fromkeys(("sentiment", "retweet", "follower", "score", "weight"), _REAL)
    | {"mode": _TEXT},
    "alerts": {"company": _TEXT, "at": _TIME}
    | dict.fromkeys(("id", "rule", "figure", "reason", "event", "topics", "posts"), _TEXT)
    | dict.fromkeys(("value", "threshold", "score", "change", "z", "buzz", "evidence"), _REAL)
    | {"mode": _TEXT},
}
_ROW_GROUP = 50_000


@click.command()
@with_settings("store")
@click.argument("what", type=click.Choice(list(COLUMNS)))
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="Default: CSV on standard output."
)
@click.option("--format", "form", type=click.Choice(["csv", "parquet"]), help="Default: by the file's ending.")
@click.option("--interval", type=click.Choice(list(bars.SPAN_MS)), default="day", help="For bars (default: day).")
@period_options
def export(
    settings: Settings,
    what: str,
    output: Path | None,
    form: str | None,
    interval: bars.Interval,
    since: str | None,
    until: str | None,
) -> None:
    """Write bars, mentions or alerts as CSV or Parquet. No post's text is in them."""
    parquet = form == "parquet" if form else output is not None and output.suffix.lower() in (".parquet", ".pq")
    if parquet and output is None:
        raise TickerstormError("Parquet needs a file: add --output FILE.parquet.")
    with open_store(settings) as store:
        table = _table(store, what, interval, *stored_period(store, since, until))
        if output is None:
            write_csv(sys.stdout, list(COLUMNS[what]), table)
            return
        try:
            if parquet:
                _write_parquet(output, COLUMNS[what], table)
            else:
                with output.open("w", encoding="utf-8", newline="") as file:
                    write_csv(file, list(COLUMNS[what]), table)
        except OSError as error:
            raise TickerstormError(f"Cannot write {output}: {error.strerror or error}.") from None


def _table(store: Store, what: str, interval: bars.Interval, since_ms: int, until_ms: int) -> Iterator[list[object]]:
    def flat(record: object, **own: object) -> list[object]:
        return [own[column] if column in own else getattr(record, column) for column in COLUMNS[what]]

    header = store.header()
    if header is None:
        return
    if what == "bars":
        for bar in bars.history(store, None, interval, since_ms, until_ms):
            yield flat(bar, mode=header.mode)
    elif what == "mentions":
        for company, row in rows.between(store, None, since_ms, until_ms):
            weight = row.weight / FULL_WEIGHT
            yield flat(row, company=company, created_at=from_ms(row.time_ms), weight=weight, mode=header.mode)
    else:
        for alert in reversed(list(alerts_between(store, None, since_ms, until_ms))):
            yield flat(alert, topics="; ".join(alert.topics), posts=" ".join(alert.posts))


def _write_parquet(path: Path, columns: dict[str, str], table: Iterator[list[object]]) -> None:
    import pyarrow
    from pyarrow import parquet

    time = pyarrow.timestamp("ms", "UTC")
    schema = pyarrow.schema([(name, time if kind == _TIME else kind) for name, kind in columns.items()])
    with path.open("wb") as file, parquet.ParquetWriter(file, schema) as writer:
        while chunk := list(islice(table, _ROW_GROUP)):
            writer.write_table(pyarrow.table(list(zip(*chunk, strict=True)), schema=schema))
