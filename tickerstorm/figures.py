"""The table of a company's figures, which rules, exports, schemas and screens all read."""

from typing import Literal

from msgspec import Struct

Place = Literal["update", "bar", "signal"]


class Figure(Struct, frozen=True):
    name: str
    title: str
    meaning: str
    places: tuple[Place, ...]
    """Where it is found: in a live update, in a bar of history, or in the export of past signals."""
    digits: int = 0
    """Its decimals on a screen. A figure with none is a count."""
    signed: bool = False
    suffix: str = ""
    provisional: bool = False
    """Whether an update's `provisional` is about this figure."""
    notable: float | None = None
    """The size from which a screen colours it."""
    mover: float | None = None
    """The size from which a company is listed as moving."""
    alert: str | None = None
    """How an alert words it, if a rule can watch it."""

    def shown(self, value: float | None) -> str:
        return "" if value is None else f"{value:{'+' if self.signed else ''},.{self.digits}f}{self.suffix}"


_LIVE: tuple[Place, ...] = ("update", "signal")
_ALL: tuple[Place, ...] = ("update", "bar", "signal")
_SUMMED: tuple[Place, ...] = ("update", "bar")

_TABLE = (
    Figure(
        "score",
        "Score",
        "The weighted mean of the scores of market and business posts, drawn towards 0 while the evidence is small.",
        _ALL,
        digits=2,
        signed=True,
        notable=0,
        alert="{name}'s score is {value:+.2f}",
    ),
    Figure(
        "change",
        "Change",
        "The score less the score before the recent window.",
        _LIVE,
        digits=2,
        signed=True,
        notable=0,
        mover=0.25,
        alert="{name}'s score moved {value:+.2f} to {score:+.2f}",
    ),
    Figure(
        "z",
        "z",
        "How many standard errors the score lies from its mean over four weeks.",
        _LIVE,
        digits=1,
        signed=True,
        provisional=True,
        notable=2,
        alert="{name}'s score of {score:+.2f} is at z {value:+.1f} against its baseline",
    ),
    Figure(
        "buzz",
        "Buzz",
        "The recent volume of talk over the usual volume for those hours, so that 1 is usual.",
        _LIVE,
        digits=1,
        suffix="×",
        provisional=True,
        notable=3,
        mover=2,
        alert="{name} is at {value:.1f} times its usual volume",
    ),
    Figure("evidence", "Evidence", "The weight behind the score, after recency.", _LIVE, digits=1),
    Figure(
        "impact",
        "Impact",
        "How much one item matters, from 0 for filler to 1 for decisive news.",
        (),
        digits=2,
        alert="{name} has {news} of impact {value:.2f}",
    ),
    Figure("mentions", "Mentions", "The distinct posts that name the company, of every kind.", _SUMMED),
    Figure("positive", "Positive", "The positive posts among those that count towards the score.", _ALL),
    Figure("neutral", "Neutral", "The neutral posts among those that count towards the score.", _ALL),
    Figure("negative", "Negative", "The negative posts among those that count towards the score.", _ALL),
    Figure("authors", "Authors", "The distinct authors of the recent posts that count.", ("update",)),
    Figure("weight", "Weight", "How many posts count, once copies and spam are weighed down.", ("bar",), digits=1),
    Figure(
        "consumer_score",
        "Consumer",
        "The weighted mean of the scores of posts about using or buying the company's products.",
        _SUMMED,
        digits=2,
        signed=True,
        notable=0,
    ),
    Figure("consumer_mentions", "Consumer posts", "The posts about using or buying its products.", _SUMMED),
)

FIGURES = {figure.name: figure for figure in _TABLE}

BOARD_FIGURES = tuple(FIGURES[name] for name in ("score", "consumer_score", "change", "z", "buzz", "mentions"))
"""The columns of a board."""


def figures_in(place: Place) -> list[Figure]:
    return [figure for figure in _TABLE if place in figure.places]
