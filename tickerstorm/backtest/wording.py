"""A result as sentences and tables of text, for the terminal and the HTML report alike."""

from typing import NamedTuple

from tickerstorm.backtest.alerts import AlertReturns
from tickerstorm.backtest.result import COMPARISONS, Result
from tickerstorm.backtest.statistics import Correlation, Interval

_NONE = "n/a"


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def summary(result: Result) -> list[str]:
    returns = "less that day's mean over the prices" if result.market_adjusted else "as they are, with only one ticker"
    enough = f"at least {result.min_mentions} mentions" + (" or a headline" if result.one_headline_counts else "")
    return [
        f"{result.company_days:,} company-days with {enough}, of {result.companies:,} companies, "
        f"from {result.first_day} to {result.last_day}. "
        f"Returns are {f'less those of {result.index}' if result.index else returns}.",
        f"Scored with {result.scorer}. Inputs: {', '.join(f'{n:,} {fate}' for fate, n in result.inputs.items())}.",
        "A same-day correlation shows that scores reflect the day's news, including news that reports the move itself. "
        + _next_day_verdict(result.correlations["next_day"]),
    ]


def tables(result: Result) -> list[Table]:
    """Those that have any rows."""
    found = [_correlations(result), _big_moves(result), _alert_returns(result), _strongest_alerts(result)]
    return [table for table in found if table.rows]


def _big_moves(result: Result) -> Table:
    moves = result.big_moves
    shares = {
        "Big moves alerted that trading day": moves.alerted,
        "Big moves alerted before the open": moves.before_open,
        "Alerted days with a big move": moves.moved,
        "Alerted days with none, that day or the next": moves.nothing,
        "Big moves with the closing score's sign": moves.right_sign,
    }
    rows = [
        [title, f"{share.count:,} of {share.of:,}", f"{share.share:.1%}", f"{share.chance:.1%}"]
        for title, share in shares.items()
        if share.of
    ]
    title = f"Big moves and alerts, on {moves.company_days:,} company-days with a mention"
    return Table(title, ["measure", "days", "share", "by chance"], rows)


def _strongest_alerts(result: Result) -> Table:
    rows = [
        [
            str(dated.day),
            dated.alert.company or "",
            str(dated.alert.event) if dated.alert.value is None else f"{dated.alert.figure} {dated.alert.value:+.1f}",
            f"{dated.day_return:+.1%}",
            _NONE if dated.volume is None else f"{dated.volume:.1f}×",
            " ".join(dated.alert.posts[:1]),
        ]
        for dated in result.strongest_alerts
    ]
    return Table("The strongest alerts", ["trading day", "company", "figure", "return", "volume", "first post"], rows)


def _ic_text(correlation: Correlation) -> str:
    return _NONE if correlation.ic is None else f"{correlation.ic:+.3f}"


def _interval_text(interval: Interval | None) -> str:
    return _NONE if interval is None else f"{interval[0]:+.3f} to {interval[1]:+.3f}"


def _next_day_verdict(next_day: Correlation) -> str:
    if next_day.interval is None:
        return "There are too few days to say anything of the next day."
    if next_day.interval[0] <= 0 <= next_day.interval[1]:
        return "The next-day correlation cannot be told from zero: these scores do not predict returns."
    return "The next-day interval leaves out zero, which is before costs and needs confirming on other data."


def _correlations(result: Result) -> Table:
    named = [(COMPARISONS[name][2], correlation) for name, correlation in result.correlations.items()]
    for year in result.years if len(result.years) > 1 else ():
        named += [(f"Same day, {year.year}", year.same_day), (f"Next day, {year.year}", year.next_day)]
    rows = [
        [title, _ic_text(c), _interval_text(c.interval), _interval_text(c.shuffled), f"{c.company_days:,}"]
        for title, c in named
        if c.company_days or not title.startswith("Closing buzz")
    ]
    return Table("Rank correlations", ["between", "IC", "95% interval", "shuffled", "days"], rows)


def _alert_returns(result: Result) -> Table:
    def row(group: AlertReturns) -> list[str]:
        by_offset = {mean.offset: mean for mean in group.returns}
        means = [f"{by_offset[offset].mean:+.2%}" if offset in by_offset else _NONE for offset in (-1, 0, 1)]
        return [f"{group.rule}, {group.direction}", str(group.alerts), *means, f"{by_offset[0].size:.2%}"]

    title = f"Mean returns around alerts (a usual day's size is {result.usual_return_size:.2%})"
    header = ["rule", "alerts", "day before", "that day", "next day", "that day's size"]
    return Table(title, header, [row(group) for group in result.alert_returns])
