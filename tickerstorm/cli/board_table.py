"""The board as a table, for `board` and `watch` alike."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from rich.table import Table
from rich.text import Text

from tickerstorm.cli.output import minute, signed, table
from tickerstorm.companies import Company
from tickerstorm.figures import BOARD_FIGURES, FIGURES, Figure
from tickerstorm.records import Mode, Update
from tickerstorm.signals.ranking import ranked
from tickerstorm.terminal import printable

MODE_LABELS = {"live": "Live", "replay": "Replay of recorded posts", "demo": "Demo: made-up posts"}
PROVISIONAL = "? rests on less than a week of history."

SORTS = ("company", *(figure.name for figure in BOARD_FIGURES), "newest")

_ROOMY = 112
_MIN_WIDTH = {"buzz": 44, "z": 52, "mentions": 64, "name": 80, "consumer_score": 90, "newest": 102}
"""How wide a terminal must be to show a column. The others are always shown."""


class Display(NamedTuple):
    """The user's choices of how the board is shown."""

    sort: str | None = None
    reverse: bool = False
    local_time: bool = False

    def ordered(self, updates: Iterable[Update], now: datetime) -> list[Update]:
        """The highest first, or from A to Z. By a figure that needs evidence, thin and stale companies stay last."""
        if self.sort is None and not self.reverse:
            return ranked(updates, now)
        if self.sort == "company":
            return sorted(updates, key=lambda update: update.company, reverse=self.reverse)
        name = self.sort or "score"
        needs_evidence = name in FIGURES and FIGURES[name].digits > 0

        def place(update: Update) -> tuple[int, bool, float, str]:
            value = update.as_of.timestamp() if name == "newest" else figure_value(name, update)
            tier = ("", "thin", "stale").index(doubt(update, now)) if needs_evidence else 0
            return tier, value is None, (value or 0) * (1 if self.reverse else -1), update.company

        return sorted(updates, key=place)

    def zoned(self, moment: datetime) -> datetime:
        return moment.astimezone(None if self.local_time else UTC)

    def when(self, moment: datetime, now: datetime) -> str:
        """The time of day if it is on the same date as `now`, else the date."""
        moment = self.zoned(moment)
        return f"{moment:%H:%M}" if moment.date() == self.zoned(now).date() else f"{moment:%Y-%m-%d}"

    def title(self, mode: Mode | None, now: datetime) -> str:
        shown = self.zoned(now)
        return f"{MODE_LABELS[mode] if mode else 'Waiting for posts'}, as of {minute(shown)} {shown:%Z}"


def doubt(update: Update, now: datetime | None) -> str:
    return "stale" if now and update.stale_at <= now else "thin" if update.thin else ""


def figure_value(name: str, update: Update) -> float | None:
    """With no post that counts, the published 0 is no score at all."""
    return None if name == "score" and update.mentions == update.uncounted else getattr(update, name)


def figure_text(figure: Figure, update: Update) -> Text:
    value = figure_value(figure.name, update)
    if value is None:
        return Text("–", "dim")
    text = signed(value, figure.digits) + figure.suffix if figure.signed else Text(figure.shown(value), "yellow")
    if figure.notable is None or abs(value) < figure.notable:
        text.style = ""
    return text + "?" if figure.provisional and update.provisional else text


def any_provisional(updates: Iterable[Update]) -> bool:
    marked = [figure.name for figure in BOARD_FIGURES if figure.provisional]
    return any(update.provisional and getattr(update, name) is not None for update in updates for name in marked)


def board_table(
    updates: Sequence[Update], silent: Sequence[Company], now: datetime, width: int, display: Display
) -> Table:
    """`silent` are watched companies with no posts. A narrow terminal goes without the least needed columns."""
    figures = {figure.name: f">{figure.title}" for figure in BOARD_FIGURES}
    titles = {"company": "Company", "name": "Name", **figures, "newest": "Newest post", "note": "Note"}
    columns = [name for name in titles if width >= _MIN_WIDTH.get(name, 0)]
    grid = table(*[titles[name] for name in columns])
    grid.collapse_padding = width < _ROOMY
    for name, column in zip(columns, grid.columns, strict=True):
        column.no_wrap = True
        column.max_width = (24 if width >= _ROOMY else 14) if name == "name" else None
    rows = [_cells(update, now, display) for update in updates]
    rows += [{"company": printable(one.id), "name": printable(one.name), "note": "no posts yet"} for one in silent]
    for cells in rows:
        grid.add_row(*[cells.get(name, "") for name in columns], style="dim" if cells["note"] else None)
    return grid


def _cells(update: Update, now: datetime, display: Display) -> dict[str, Text | str]:
    return {
        "company": printable(update.company),
        "name": printable(update.name),
        **{figure.name: figure_text(figure, update) for figure in BOARD_FIGURES},
        "newest": display.when(update.as_of, now),
        "note": doubt(update, now),
    }
