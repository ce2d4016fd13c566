"""The second teacher: which headlines came on a day when their company's price made a big move."""

import csv
import gzip
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from training.datasets import public_data
from training.headlines import Row
from training.lessons import Lesson, Question
from training.worth.headlines import links_in

MARKET = "SPY"
MIN_BIG_MOVE, MIN_DEVIATIONS, USUAL_DAYS = 0.05, 3, 60
_DEVIATION_OF_MEDIAN = 1.4826
_NEW_YORK = ZoneInfo("America/New_York")
_CLOSE_TO_MIDNIGHT = timedelta(hours=8)


class PricedHeadline(NamedTuple):
    lesson: Lesson
    """With one question, which has no answers."""
    company: str
    day: str
    is_big: bool


def priced(items: Iterable[Row]) -> Iterator[PricedHeadline]:
    """Each mention of a US listing whose move that trading day is known. News after the close is the next day's."""
    days, big = _big_moves()
    for item in items:
        if "created_at" in item and (links := links_in(item["text"])):
            date = (datetime.fromisoformat(item["created_at"]).astimezone(_NEW_YORK) + _CLOSE_TO_MIDNIGHT).date()
            day = days[min(bisect_left(days, date.isoformat()), len(days) - 1)]
            names = tuple(span for link in links for span in link.spans)
            for link in links:
                if (is_big := big.get((link.company, day))) is not None and 0 <= (
                    date.fromisoformat(day) - date
                ).days < 5:
                    lesson = Lesson(item["text"], "en", names, (Question(link.spans, None),))
                    yield PricedHeadline(lesson, link.company, day, is_big)


@cache
def _big_moves() -> tuple[list[str], dict[tuple[str, str], bool]]:
    """The trading days, and whether each company's return less the market's was big, also for that company."""
    closes: dict[str, dict[str, float]] = defaultdict(dict)
    with gzip.open(public_data() / "news/prices.csv.gz", "rt", encoding="utf-8") as file:
        for ticker, day, close in list(csv.reader(file))[1:]:
            closes[ticker.replace("-", ".")][day] = float(close)
    days = sorted(closes[MARKET])
    prices = np.array([[own.get(day) or np.nan for day in days] for own in closes.values()])
    returns = prices[:, 1:] / prices[:, :-1]
    sizes = abs(returns - returns[list(closes).index(MARKET)])
    big = {}
    for index in range(USUAL_DAYS, sizes.shape[1]):
        usual = _DEVIATION_OF_MEDIAN * np.ma.median(np.ma.masked_invalid(sizes[:, index - USUAL_DAYS : index]), axis=1)
        floors = np.maximum(MIN_BIG_MOVE, MIN_DEVIATIONS * usual.filled(np.inf))
        for company, size, floor in zip(closes, sizes[:, index].tolist(), floors.tolist(), strict=True):
            if size + floor < np.inf:
                big[company, days[index + 1]] = size >= floor
    return days, big
