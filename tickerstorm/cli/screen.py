"""What `watch` draws in a terminal."""

from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from tickerstorm.cli.board import MODE_LABELS
from tickerstorm.cli.output import minute, signed, table
from tickerstorm.client import Message
from tickerstorm.companies import Company
from tickerstorm.engine.health import SourceStatus, Status
from tickerstorm.records import Alert, Gap, Update
from tickerstorm.signals.ranking import ranked
from tickerstorm.terminal import printable

ALERTS_SHOWN = 5

_ROOMY = 112
_COLUMNS = {
    "Company": 0,
    "Name": 80,
    ">Score": 0,
    ">Change": 0,
    ">z": 52,
    ">Buzz": 44,
    ">Mentions": 64,
    "Newest": 92,
    "Note": 0,
}
"""Each with the least width of a terminal that shows it."""


class Screen:
    """The sources' health, as much of the board as fits, and the latest alerts."""

    def __init__(self, watched: dict[str, Company], alerts: Sequence[Alert]) -> None:
        self._watched = watched
        self._board: dict[str, Update] = {}
        self._alerts = deque(alerts, ALERTS_SHOWN)
        self._gap: str | None = None
        self._known = Status()

    def take(self, messages: Sequence[Message]) -> None:
        for message in messages:
            if isinstance(message, Update):
                self._board[message.company] = message
            elif isinstance(message, Alert) and message not in self._alerts:
                self._alerts.append(message)
            elif isinstance(message, Gap):
                self._gap = f"{datetime.now(UTC):%H:%M} {gap_text(message)}"
                if message.stream == "updates":
                    self._board = {}
                if message.reason == "new-store":
                    self._alerts.clear()

    def drawn(self, status: Status, out: Console) -> Group:
        if not status.store_problem:
            self._known = status
        mode, now = self._known.mode, self._known.now or datetime.now(UTC)
        title = Text.assemble(
            (MODE_LABELS[mode] if mode else "Waiting for posts", "bold"), f", as of {minute(now)} UTC"
        )
        head = [_one_line(title), *(_one_line(_source_text(source)) for source in status.sources)]
        head += [Text(printable(trouble), "bold red") for trouble in troubles(status)]
        head += [Text(self._gap, "yellow")] if self._gap else []
        recent = list(reversed(self._alerts))[: out.height // 6]
        alerts = [Text(), Text("Alerts", "bold"), *(_one_line(_alert_text(alert, now)) for alert in recent)]
        foot = alerts if recent else []

        updates = ranked(self._board.values(), now)
        silent = [company for company in self._watched.values() if company.id not in self._board]
        if not updates and not silent:
            advice = "No company has been scored here yet: try `tickerstorm run`, or `replay FILE` with this --store."
            return Group(*head, Text(), Text(advice), *foot)
        head_rows = sum(len(out.render_lines(line)) for line in head)
        room = max(1, out.height - head_rows - len(foot) - len(("gap", "headings", "rule", "legend")))
        shown = _both_ends(updates, room, now)
        grid = _grid(shown, silent[: room - len(shown)], now, out.width)
        hidden = max(0, len(updates) + len(silent) - room)
        legend = [f"{hidden:,} more companies."] if hidden else []
        if any(update.provisional and update.buzz is not None for update in shown):
            legend.append("? rests on less than a week of history.")
        return Group(*head, Text(), grid, _one_line(Text(" ".join([*legend, "Ctrl-C to leave."]), "dim")), *foot)


def _both_ends(updates: Sequence[Update], room: int, now: datetime) -> Sequence[Update]:
    """When the firm scores overflow the screen, those in the middle go: bad news matters as much as good."""
    firm = [update for update in updates if not note(update, now)]
    if len(firm) <= room:
        return updates[:room]
    return firm[: room - room // 2] + firm[len(firm) - room // 2 :]


def _grid(updates: Sequence[Update], silent: Sequence[Company], now: datetime, width: int) -> Table:
    columns = [column for column, least_width in _COLUMNS.items() if width >= least_width]
    grid = table(*columns)
    grid.collapse_padding = width < _ROOMY
    for column in grid.columns:
        column.no_wrap = True
        column.max_width = (24 if width >= _ROOMY else 14) if column.header == "Name" else None
    rows = [_cells(update, now) for update in updates]
    rows += [{"Company": printable(one.id), "Name": printable(one.name), "Note": "no posts"} for one in silent]
    for cells in rows:
        grid.add_row(*[cells.get(column.lstrip(">"), "") for column in columns], style="dim" if cells["Note"] else None)
    return grid


def _cells(update: Update, now: datetime) -> dict[str, Text | str]:
    doubt = "?" if update.provisional else ""
    return {
        "Company": printable(update.company),
        "Name": printable(update.name),
        "Score": signed(update.score),
        "Change": signed(update.change),
        "z": signed(update.z, 1) + ("" if update.z is None else doubt),
        "Buzz": "–"
        if update.buzz is None
        else Text(f"{update.buzz:.1f}×{doubt}", "yellow" if update.buzz >= 3 else ""),
        "Mentions": f"{update.mentions:,}",
        "Newest": _when(update.as_of, now),
        "Note": note(update, now),
    }


def note(update: Update, now: datetime | None) -> str:
    return "stale" if now and update.stale_at <= now else "thin" if update.thin else ""


def _when(moment: datetime, now: datetime) -> str:
    return f"{moment:%H:%M}" if moment.date() == now.date() else f"{moment:%Y-%m-%d}"


def _one_line(text: Text) -> Text:
    text.no_wrap, text.overflow = True, "ellipsis"
    return text


def _source_text(source: SourceStatus) -> Text:
    state = (source.state, "green" if source.ok else "bold red")
    lag = "" if source.state == "finished" else f", lag {source.lag_s:,.1f} s"
    return Text.assemble(printable(f"Source {source.name}: "), state, lag)


def _alert_text(alert: Alert, now: datetime) -> Text:
    company = printable(f"{alert.company or 'source':<8}")
    return Text.assemble((_when(alert.at, now), "dim"), "  ", (company, "bold yellow"), "  ", printable(alert.reason))


def troubles(status: Status) -> list[str]:
    if status.store_problem:
        return [f"{status.store_problem} Waiting for it."]
    return [f"{source.name} is {source.state}. {source.detail}" for source in status.sources if not source.ok]


def gap_text(gap: Gap) -> str:
    if gap.reason == "new-store":
        return "The store was made anew, so the board starts again."
    return f"Some {gap.stream} were missed." + (" The board is current again." if gap.stream == "updates" else "")
