"""The day's spending on X, and each watched company's share of it."""

import math
from collections.abc import Collection

from msgspec import Struct

DAY_S = 24 * 3600

_ROUNDING = 1e-9


class Spending(Struct):
    """The posts that X delivered on one UTC day, in all and by company."""

    day: int = 0
    posts: int = 0
    companies: dict[str, float] = {}


class Budget:
    """Splits a day's posts equally between the watched companies."""

    def __init__(self, daily_usd: float, price_usd: float, companies: Collection[str]) -> None:
        self.daily_usd, self.price_usd = daily_usd, price_usd
        self.limit = math.floor(min(daily_usd / price_usd, 1e15) + _ROUNDING)
        self.share = self.limit / max(len(companies), 1)
        self.spending = Spending()

    def today(self, now: float) -> Spending:
        # A clock that steps back over midnight must not open a fresh budget.
        day = int(now // DAY_S)
        return self.spending if day <= self.spending.day <= day + 1 else Spending(day)

    def charge(self, companies: Collection[str], now: float) -> None:
        """Counts one post, split between the companies that it names, so that a list of cashtags is paid for once."""
        spending = self.spending = self.today(now)
        spending.posts += 1
        for company in companies:
            spending.companies[company] = spending.companies.get(company, 0) + 1 / len(companies)

    def spent(self, now: float) -> bool:
        return self.today(now).posts >= self.limit

    def paused(self, now: float) -> frozenset[str]:
        """The companies that have had their share."""
        used = list(self.today(now).companies.items())
        return frozenset(company for company, posts in used if posts + _ROUNDING >= self.share)
