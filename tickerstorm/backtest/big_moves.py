"""What a trader asks of alerts: which big moves they caught, how early, and how often nothing came of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct

from tickerstorm.backtest.alerts import Placed
from tickerstorm.backtest.market import Market
from tickerstorm.backtest.table import CompanyDay, Session
from tickerstorm.times import to_ms


class Share(Struct, frozen=True):
    count: int
    of: int
    share: float | None
    chance: float | None
    """The share that as many alerts, or the same signs, would get on days drawn at random."""


class BigMoves(Struct, frozen=True):
    """Over the company-days with any mention, whether or not it counts, whose move is known to be big or not."""

    company_days: int
    alerted: Share
    """Of the big moves, those with an alert on their trading day."""
    before_open: Share
    """Of the big moves, those with an alert before the exchange opened."""
    moved: Share
    """Of the alerted days, those with a big move."""
    nothing: Share
    """Of the alerted days, those with no big move that day or the next. A day with no known next is left out."""
    right_sign: Share
    """Of the big moves in the table of days that closed with a score other than 0, those of the score's sign."""


def big_moves(
    mentioned: Iterable[Session], placed: Iterable[Placed], days: Sequence[CompanyDay], market: Market
) -> BigMoves:
    def is_big(session: Session, later: int = 0) -> bool | None:
        return market.listings[session.company].is_big(session.place + later)

    times_ms: dict[Session, list[int]] = defaultdict(list)
    for found in placed:
        times_ms[found.session].append(to_ms(found.dated.alert.at))
    known = {session for session in mentioned if is_big(session) is not None}
    big = set(filter(is_big, known))
    alerted = known & times_ms.keys()
    early = {one for one in alerted if min(times_ms[one]) < market.listings[one.company].opens_ms(one.place)}
    followed = {session for session in known if is_big(session, 1) is not None}
    calm = {session for session in followed - big if not is_big(session, 1)}
    return BigMoves(
        len(known),
        alerted=_among(big, alerted, known),
        before_open=_among(big, early, known),
        moved=_among(alerted, big, known),
        nothing=_among(alerted & followed, calm, followed),
        right_sign=_right_sign([row for row in days if row.big_move and row.closing_score]),
    )


def _among(some: set[Session], marked: set[Session], everything: Collection[Session]) -> Share:
    count = len(some & marked)
    return Share(count, len(some), _ratio(count, len(some)), _ratio(len(marked), len(everything)))


def _right_sign(days: Sequence[CompanyDay]) -> Share:
    total, right = len(days), sum(row.closing_score * row.day_return > 0 for row in days)
    glad, rose = sum(row.closing_score > 0 for row in days), sum(row.day_return > 0 for row in days)
    return Share(right, total, _ratio(right, total), _ratio(glad * rose + (total - glad) * (total - rose), total**2))


def _ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
