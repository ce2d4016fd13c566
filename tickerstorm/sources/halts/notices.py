"""Makes notices of an entry in the feed of halts: one for the halt, and one once its end is announced."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from tickerstorm.companies.company import read_rows
from tickerstorm.parsing.values import parse_time
from tickerstorm.records import HALTS, NEWS_IMPACT, OPINION_IMPACT, Post
from tickerstorm.sources.feeds.entries import FeedEntry

PAGE = "https://www.nasdaqtrader.com/trader.aspx?id=TradeHalts"

_NEW_YORK = ZoneInfo("America/New_York")


def notices_of(entry: FeedEntry, now: float) -> Iterator[Post]:
    """Raises `ValueError` for an entry without its symbol or times.

    An entry stays listed while its code changes, as from T1 to T3, so the code is no part of an id.
    """
    fields = entry.extras
    symbol, code = fields.get("issuesymbol", "").upper()[:20], fields.get("reasoncode", "").upper()[:10]
    if not symbol:
        raise ValueError("a halt has no symbol")
    began = _time(fields.get("haltdate", ""), fields.get("halttime", ""))
    share = f"{name[:200]} ({symbol})" if (name := fields.get("issuename")) else symbol
    impact, reason = _reasons().get(code, (NEWS_IMPACT, "the exchange gives no known reason"))

    def notice(event: str, suffix: str, text: str, at: datetime, impact: float) -> Post:
        return Post(
            id=f"{symbol}:{began:%Y%m%dT%H%M%S}{suffix}",
            text=text,
            created_at=datetime.fromtimestamp(min(at.timestamp(), now), UTC),
            lang="en",
            author="Nasdaq Trader",
            network=HALTS,
            companies=(symbol,),
            event=event,
            url=PAGE,
            impact=impact,
        )

    yield notice("halt", "", f"Trading in {share} is halted: {reason}{f' (code {code})' * bool(code)}", began, impact)
    if time := fields.get("resumptiontradetime"):
        ends = _time(fields.get("resumptiondate") or fields["haltdate"], time)
        text = f"Trading in {share} resumes at {ends:%H:%M} New York time on {ends:%Y-%m-%d}"
        yield notice("resumption", ":resumed", text, ends, NEWS_IMPACT if impact >= NEWS_IMPACT else OPINION_IMPACT)


def _time(date: str, time: str) -> datetime:
    if not time:
        raise ValueError("a halt has no time")
    # Some entries pad the seconds with spaces before their fraction.
    return parse_time(f"{date} {time.partition('.')[0].strip()}", "mdy").replace(tzinfo=_NEW_YORK)


@cache
def _reasons() -> dict[str, tuple[float, str]]:
    rows = read_rows(Path(__file__).with_name("reasons.tsv"))
    return {code: (float(impact), reason) for codes, impact, reason in rows for code in codes.split()}
