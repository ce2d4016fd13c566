"""Rank correlations, with how far chance alone could move them."""

import numpy as np
import pandas as pd
from msgspec import Struct

DRAWS = 1000
_SEED = 0
_ENDS = (2.5, 97.5)

Interval = tuple[float, float]


class Correlation(Struct, frozen=True):
    """Spearman's correlation over company-days. It is None where there are too few, or one side never varies."""

    ic: float | None
    company_days: int
    interval: Interval | None = None
    """95% confidence, from resampling whole days, since the companies of one day move together."""
    shuffled: Interval | None = None
    """Where 95% of the correlations fall once the signals are shuffled among the company-days."""


def correlate(days: pd.DataFrame, signal: str, outcome: str) -> Correlation:
    pairs = days.dropna(subset=[signal, outcome])
    if len(pairs) < 3 or min(pairs[signal].nunique(), pairs[outcome].nunique()) < 2:
        return Correlation(None, len(pairs))
    x, y = (_standard_ranks(pairs[name]) for name in (signal, outcome))
    random = np.random.default_rng(_SEED)
    shuffled = np.array([random.permutation(x) @ y / len(x) for _ in range(DRAWS)])

    terms = pd.DataFrame({"n": 1, "x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y})
    sums = _resampled_sums(terms, pairs["day"])
    mean_x, mean_y, mean_xx, mean_yy, mean_xy = (sums[:, 1:] / sums[:, :1]).T
    with np.errstate(divide="ignore", invalid="ignore"):
        resampled = (mean_xy - mean_x * mean_y) / np.sqrt((mean_xx - mean_x**2) * (mean_yy - mean_y**2))
    interval = _interval(resampled.clip(-1, 1)) if pairs["day"].nunique() > 1 else None
    return Correlation(round(float(x @ y) / len(x), 4), len(pairs), interval, _interval(shuffled))


def mean_interval(values: pd.Series, days: pd.Series) -> Interval | None:
    """95% confidence in a mean, from resampling whole days."""
    if days.nunique() < 2:
        return None
    sums = _resampled_sums(pd.DataFrame({"n": 1, "sum": values.to_numpy()}), days)
    return _interval(sums[:, 1] / sums[:, 0])


def _standard_ranks(values: pd.Series) -> np.ndarray:
    ranks: np.ndarray = values.rank().to_numpy()
    return (ranks - ranks.mean()) / ranks.std()


def _resampled_sums(terms: pd.DataFrame, days: pd.Series) -> np.ndarray:
    """The terms' totals in each of `DRAWS` samples of the days, drawn with replacement."""
    by_day = terms.groupby(days.to_numpy()).sum().to_numpy(dtype=float)
    count = len(by_day)
    return np.random.default_rng(_SEED).multinomial(count, np.full(count, 1 / count), DRAWS) @ by_day


def _interval(draws: np.ndarray) -> Interval:
    low, high = np.nanpercentile(draws, _ENDS)
    return round(float(low), 4), round(float(high), 4)
