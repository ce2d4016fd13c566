"""The day's spending on X, and each watched company's share of it."""

from collections.abc import Collection

import msgspec
from msgspec import Struct

from tickerstorm.settings import Settings

DAY_S = 24 * 3600

_ROUNDING = 1e-9


class Bill(Struct):
    """What X charges for: each resource once in a UTC day, whether it matched a rule or came with one that did."""

    posts: int = 0
    originals: int = 0
    """The posts that were retweeted, quoted or replied to."""
    users: int = 0


class Spending(Bill):
    """The bill of one UTC day, and what each company has cost."""

    day: int = 0
    usd_by_company: dict[str, float] = {}


class _Resource(Struct):
    id: str = ""


class _Includes(Struct):
    users: list[_Resource] = []
    tweets: list[_Resource] = []
    posts: list[_Resource] = []


class _Line(Struct):
    data: _Resource = msgspec.field(default_factory=_Resource)
    includes: _Includes | None = None


class Budget:
    """Splits a day's money equally between the watched companies."""

    def __init__(self, settings: Settings, companies: Collection[str]) -> None:
        self.daily_usd = settings.x_daily_budget_usd
        self._post_usd, self._user_usd = settings.x_price_per_post_usd, settings.x_price_per_user_usd
        self.companies = companies
        self.spending = Spending()
        self.paid: dict[str, int] = {}
        """The day on which each post and user was paid for."""

    def bill_of(self, line: bytes, now: float) -> tuple[Bill, dict[str, int | None]]:
        """What a line with one post adds to the day's bill, and the changes to `paid`.

        An unreadable one is taken to have held a new post and its author.
        """
        try:
            read = msgspec.json.decode(line, type=_Line)
        except (ValueError, RecursionError):
            return Bill(posts=1, users=1), {}
        day, includes = self.today(now).day, read.includes or _Includes()
        changes: dict[str, int | None] = {}
        if self.paid and next(iter(self.paid.values())) != day:
            changes = dict.fromkeys(key for key, paid_on in self.paid.items() if paid_on != day)
            self.paid = {key: day for key in self.paid if key not in changes}

        def unpaid(kind: str, resources: list[_Resource]) -> int:
            new = {f"{kind}{resource.id}": day for resource in resources if resource.id}
            new = {key: day for key in new if self.paid.get(key) != day}
            self.paid.update(new)
            changes.update(new)
            return len(new) + sum(not resource.id for resource in resources)

        originals = includes.tweets + includes.posts
        return Bill(unpaid("p", [read.data]), unpaid("p", originals), unpaid("u", includes.users)), changes

    def cost_usd(self, bill: Bill) -> float:
        return (bill.posts + bill.originals) * self._post_usd + bill.users * self._user_usd

    def today(self, now: float) -> Spending:
        # A clock that steps back over midnight must not open a fresh budget.
        day = int(now // DAY_S)
        return self.spending if day <= self.spending.day <= day + 1 else Spending(day=day)

    def charge(self, bill: Bill, companies: Collection[str], now: float) -> None:
        """Splits a post's cost between the companies that it names, so that a list of cashtags is paid for once."""
        spending = self.spending = self.today(now)
        spending.posts += bill.posts
        spending.originals += bill.originals
        spending.users += bill.users
        for company in companies:
            before = spending.usd_by_company.get(company, 0)
            spending.usd_by_company[company] = before + self.cost_usd(bill) / len(companies)

    def spent(self, now: float) -> bool:
        """Whether too little is left for one more post with its author."""
        return self.cost_usd(self.today(now)) + self._post_usd + self._user_usd > self.daily_usd + _ROUNDING

    def paused(self, now: float) -> frozenset[str]:
        """The companies that have had their share."""
        used = list(self.today(now).usd_by_company.items())
        share_usd = self.daily_usd / max(len(self.companies), 1)
        return frozenset(company for company, usd in used if usd + _ROUNDING >= share_usd)
