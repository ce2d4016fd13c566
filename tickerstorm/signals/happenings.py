"""Tells whether two items from outlets report one happening, whatever their words or language.

Two items about one company within a day, with the same kind of event and no opposite signs, nearly always do. So they
are taken to, unless their names or amounts differ, as those of a second recall or another broker's note do.
"""

from collections.abc import Sequence

from tickerstorm.records import MIN_NEWS_IMPACT
from tickerstorm.signals.events import same_happening
from tickerstorm.state.rows import Details, Row
from tickerstorm.text.likeness import ALIKE, likenesses

_RESULTS = "results"
_FAMILIES = {
    **dict.fromkeys(("earnings", "financials", "guidance"), _RESULTS),
    **dict.fromkeys(("approval", "trial"), "drug"),
    **dict.fromkeys(("outage", "cyberattack"), "outage"),
    "move": None,
}
"""Kinds of event by which outlets tell the same news. A move of the price names no cause, and so fits any."""

_SEVERAL_A_DAY = frozenset({"analyst", "agreement", "product", "legal", "ownership"})
"""A large company has several of these in a day, so ordinary items must also have something in common."""

HIGH_IMPACT = 0.5
_SOMEWHAT_ALIKE = 0.25
_ROUNDING = 1.12
"""Outlets round a large amount, or give it in another currency."""

OPPOSITE = {"positive": "negative", "negative": "positive", "neutral": ""}


def family(event: str | None) -> str | None:
    return _FAMILIES.get(event, event) if event else None


def is_report(row: Row) -> bool:
    """Whether a row is an outlet's report of a new fact. An opinion is one story only with its copies."""
    return row.details is not None and row.is_news and (row.impact or 0) >= MIN_NEWS_IMPACT


def story_among(row: Row, reports: Sequence[Row]) -> str | None:
    """The story of the closest report, among those stories in which no report speaks against it."""
    barred = {one.story for one in reports if _speaks_against(row, one)}
    # A fall of the price that one piece of news has explained does not lead a second piece into its story.
    explained = {one.story for one in reports if family(one.event)} if family(row.event) else ()
    open_ones = [
        one for one in reports if one.story not in barred and (family(one.event) or one.story not in explained)
    ]
    surest, story = max([(_closeness(row, one), one.story) for one in open_ones], default=(0.0, None))
    return story if surest else None


def repeats(row: Row, alerted: Row) -> bool:
    """Whether a report tells again what another, of another story, has been alerted for."""
    if same_happening(row.event) == same_happening(alerted.event) == "earnings":
        return True  # Outlets disagree on whether one set of results was good.
    if family(row.event) and not family(alerted.event) and alerted.time_ms <= row.time_ms:
        return False  # The cause of a move that came first is in its story.
    return not _speaks_against(row, alerted) and _closeness(row, alerted) > 0


def _speaks_against(row: Row, other: Row) -> bool:
    return other.label == OPPOSITE[row.label] or contradict(row, other)


def _closeness(row: Row, other: Row) -> float:
    """How sure it is that two reports are of one happening, or 0. Neither may speak against the other."""
    if row.is_notice and other.is_notice:
        return 0.0
    alike = _alike(row, other)
    if alike >= ALIKE:
        return 3 + alike
    own, theirs = family(row.event), family(other.event)
    shared = _share_a_detail(row, other) + (alike >= _SOMEWHAT_ALIKE)
    high = min(row.impact or 0, other.impact or 0) >= HIGH_IMPACT
    if own and own == theirs:
        return 2 + alike if shared or high or own not in _SEVERAL_A_DAY else 0.0
    if row.is_notice or other.is_notice:
        return 0.0
    if own and theirs:
        return 1 + alike if shared == 2 else 0.0
    return 1 + alike if shared == 2 or high or (row.label == other.label and _is_reaction(row, other)) else 0.0


def contradict(row: Row, other: Row) -> bool:
    """Whether their names or amounts show two items to be of different happenings."""
    own, theirs = row.details, other.details
    if own is None or theirs is None or _RESULTS in (families := (family(row.event), family(other.event))):
        return False
    if own.brokers and theirs.brokers:
        return set(own.brokers).isdisjoint(theirs.brokers)
    if "analyst" in families:
        return _differ(own.prices, theirs.prices, 1)
    same_words = _alike(row, other) >= ALIKE
    names, their_names = set(own.names), set(theirs.names)
    if not same_words and names & their_names:
        return False
    other_names = bool(names - their_names and their_names - names)
    return (other_names and (same_words or families[0] in _SEVERAL_A_DAY)) or _amounts_differ(own, theirs)


def _alike(row: Row, other: Row) -> float:
    if row.fingerprint == other.fingerprint:
        return 1.0
    return likenesses(row.sketch, [other.sketch])[0] if row.sketch and other.sketch else 0.0


def _is_reaction(row: Row, other: Row) -> bool:
    """Whether one tells of a move of the price, and the other of another move or of what may have caused it."""
    return any(
        one.event == "move" and (cause.event == "move" or (cause.impact or 0) >= HIGH_IMPACT)
        for one, cause in ((row, other), (other, row))
    )


def _share_a_detail(row: Row, other: Row) -> bool:
    own, theirs = row.details or Details(), other.details or Details()
    return (
        not {*own.names, *own.brokers}.isdisjoint((*theirs.names, *theirs.brokers))
        or _match(own.prices, theirs.prices, 1)
        or _match(own.sums, theirs.sums, _ROUNDING)
        or _match(own.counts, theirs.counts, _ROUNDING)
    )


def _amounts_differ(own: Details, theirs: Details) -> bool:
    pairs = (own.sums, theirs.sums), (own.counts, theirs.counts)
    return any(_differ(*pair, _ROUNDING) for pair in pairs) and not any(_match(*pair, _ROUNDING) for pair in pairs)


def _match(own: Sequence[float], theirs: Sequence[float], within: float) -> bool:
    return any(one <= other * within and other <= one * within for one in own for other in theirs)


def _differ(own: Sequence[float], theirs: Sequence[float], within: float) -> bool:
    return bool(own and theirs) and not _match(own, theirs, within)
