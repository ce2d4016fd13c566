"""Fits the linear reader of events and importance, and writes it over the shipped table."""

import random
from collections.abc import Iterator

import click

from tickerstorm.errors import TickerstormError
from tickerstorm.text.worth.linear import TABLE
from training.variations import of_headlines, with_cashtags
from training.worth.fit import Row, fitted, rows_of, table_lines
from training.worth.headlines import labelled_headlines
from training.worth.posts import labelled_posts

POST_WEIGHT = 0.7
VARIATION_WEIGHT = 0.3
VARIATIONS = {"en": 1500, "fr": 250, "nl": 250}

HEADER = (
    "# A feature, and its weights in tenths for each importance and event. `python -m training.worth` writes this.\n"
)


def all_rows() -> Iterator[Row]:
    headlines = [lesson for lessons in labelled_headlines().values() for lesson in lessons]
    yield from rows_of(headlines, 1.0)
    yield from rows_of((with_cashtags(each) for each in headlines if len(each.questions) > 1), VARIATION_WEIGHT)
    for lang, count in VARIATIONS.items():
        own = [lesson for lesson in headlines if lesson.lang == lang]
        yield from rows_of(of_headlines(own, count, random.Random(0)), VARIATION_WEIGHT)
    for lessons in labelled_posts().values():
        yield from rows_of(lessons, POST_WEIGHT)


@click.command(help=__doc__)
def main() -> None:
    try:
        rows = list(all_rows())
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None
    TABLE.write_text(HEADER + "".join(table_lines(fitted(rows))), encoding="utf-8")
    click.echo(f"Learned from {len(rows):,} mentions.", err=True)


if __name__ == "__main__":
    main()
