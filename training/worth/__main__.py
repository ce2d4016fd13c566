"""Fits the linear reader of events and importance, and writes it over the shipped table.

It also learns from the encoders' answers, if `python -m training.context answers` has written them.
"""

import random
from collections import Counter
from collections.abc import Iterator

import click
import numpy as np

from tickerstorm.errors import TickerstormError
from tickerstorm.text.worth.linear import TABLE
from training.headlines import feed_items
from training.lessons import WORTH_ANSWERS, read_answers
from training.variations import of_headlines, with_cashtags
from training.worth.fit import Row, fitted, rows_of, table_lines
from training.worth.headlines import labelled_headlines
from training.worth.posts import labelled_posts
from training.worth.prices import priced

POST_WEIGHTS = {"events-en": 1.6, "written-events": 2.5}
VARIATION_WEIGHT = 0.3
ANSWER_WEIGHT = 0.3
WRITTEN_PRICE_WEIGHT = 1.0
BIG_MOVE_CHANCES = (0.03, 0.05, 0.1, 0.45)
"""By importance. Made-up headlines stand in for what the prices lack: rare events, French and Dutch."""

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
    for name, lessons in labelled_posts().items():
        yield from rows_of(lessons, POST_WEIGHTS.get(name, 0.7))
    yield from _priced_rows()
    for name, lessons in labelled_headlines().items():
        if "written" in name:
            for row in rows_of(lessons, 1.0):
                chance = float(np.dot(row.importance or 0, BIG_MOVE_CHANCES).sum())
                yield Row(row.features, WRITTEN_PRICE_WEIGHT, None, None, (1 - chance, chance))
    yield from rows_of(read_answers(WORTH_ANSWERS), ANSWER_WEIGHT)


def _priced_rows() -> Iterator[Row]:
    """A company's headlines of one day share one move, so each counts for less where there are many."""
    headlines = list(priced(feed_items()))
    sharing = Counter((each.company, each.day) for each in headlines)
    for each, row in zip(headlines, rows_of((each.lesson for each in headlines), 1.0), strict=True):
        yield Row(
            row.features, sharing[each.company, each.day] ** -0.7, None, None, (1.0 - each.is_big, 1.0 * each.is_big)
        )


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
