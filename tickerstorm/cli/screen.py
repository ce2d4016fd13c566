"""What `watch` draws in a terminal."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from rich.console import Console, Group
from rich.text import Text

from tickerstorm.cli.board import NO_COMPANY
from tickerstorm.cli.board_table import PROVISIONAL, Display, any_provisional, board_table, doubt, figure_text
from tickerstorm.client import Message
from tickerstorm.companies import Company
from tickerstorm.figures import FIGURES
from tickerstorm.queries.health import SourceStatus, Status
from tickerstorm.queries.stories import Story
from tickerstorm.records import Alert, Gap, Update
from tickerstorm.terminal import printable

ALERTS_SHOWN = 5
MOVERS_SHOWN = 3

_LINK = re.compile(r"\s*https?://\S*")


class Screen:
    """The sources' health, as much of the board as fits, the top movers and the latest alerts."""

    def __init__(self, watched: dict[str, Company], alerts: Sequence[Alert], display: Display) -> None:
        self.alerts = deque(alerts, ALERTS_SHOWN)
        self._watched = watched
        self._display = display
        self._board: dict[str, Update] = {}
        self._gap: str | None = None
        self._known = Status()

    @property
    def _now(self) -> datetime:
        return self._known.now or datetime.now(UTC)

    def take(self, messages: Sequence[Message], status: Status) -> None:
        if not status.store_problem:
            self._known = status
        for message in messages:
            if isinstance(message, Update):
                self._board[message.company] = message
            elif isinstance(message, Alert) and message not in self.alerts:
                self.alerts.append(message)
            elif isinstance(message, Gap):
                self._gap = f"{self._display.zoned(datetime.now(UTC)):%H:%M} {gap_text(message)}"
                if message.stream == "updates":
                    self._board = {}
                if message.reason == "new-store":
                    self.alerts.clear()

    def movers(self) -> list[Update]:
        """The companies whose scores have moved furthest on firm evidence."""
        firm = [update for update in self._board.values() if not doubt(update, self._now)]
        moved = [update for update in firm if abs(update.change or 0) >= (FIGURES["change"].mover or 0)]
        return sorted(moved, key=lambda update: -abs(update.change or 0))[:MOVERS_SHOWN]

    def drawn(self, status: Status, stories: Mapping[str, Story], out: Console) -> Group:
        """`stories` are the leading ones, by a mover's company or an alert's id."""
        now, title = self._now, Text(self._display.title(self._known.mode, self._now), "bold")
        head = [_one_line(title), *(_one_line(_source_text(source)) for source in status.sources)]
        head += [Text(printable(trouble), "bold red") for trouble in troubles(status)]
        head += [Text(self._gap, "yellow")] if self._gap else []
        movers = [_mover_text(update, stories.get(update.company)) for update in self.movers()[: out.height // 13]]
        recent = list(reversed(self.alerts))[: out.height // 9]
        alerts = [line for alert in recent for line in self._alert_lines(alert, stories.get(alert.id))]
        foot = _section("Movers", movers) + _section("Alerts", alerts)

        updates = self._display.ordered(self._board.values(), now)
        silent = [company for company in self._watched.values() if company.id not in self._board]
        if not updates and not silent:
            return Group(*head, Text(), Text(NO_COMPANY), *foot)
        head_rows = sum(len(out.render_lines(line)) for line in head)
        room = max(1, out.height - head_rows - len(foot) - len(("gap", "headings", "rule", "legend")))
        shown = updates[:room] if self._display.sort else _both_ends(updates, room, now)
        grid = board_table(shown, silent[: room - len(shown)], now, out.width, self._display)
        hidden = max(0, len(updates) + len(silent) - room)
        legend = [f"{hidden:,} more companies."] if hidden else []
        legend += [PROVISIONAL] if any_provisional(shown) else []
        return Group(*head, Text(), grid, _one_line(Text(" ".join([*legend, "Ctrl-C to leave."]), "dim")), *foot)

    def _alert_lines(self, alert: Alert, story: Story | None) -> list[Text]:
        when, company = self._display.when(alert.at, self._now), printable(f"{alert.company or 'source':<8}")
        line = Text.assemble((when, "dim"), "  ", (company, "bold yellow"), "  ", printable(alert.reason))
        told = story_text(story)
        return [line, Text(" " * (len(when) + len(company) + 4) + told, "italic")] if told else [line]


def _both_ends(updates: Sequence[Update], room: int, now: datetime) -> Sequence[Update]:
    """When the firm scores overflow the screen, those in the middle go: bad news matters as much as good."""
    firm = [update for update in updates if not doubt(update, now)]
    if len(firm) <= room:
        return updates[:room]
    return firm[: room - room // 2] + firm[len(firm) - room // 2 :]


def _section(title: str, lines: Sequence[Text]) -> list[Text]:
    return [Text(), Text(title, "bold"), *map(_one_line, lines)] if lines else []


def _mover_text(update: Update, story: Story | None) -> Text:
    change = figure_text(FIGURES["change"], update)
    return Text.assemble(printable(f"{update.company:<8}  "), change, "  ", (story_text(story), "italic"))


def story_text(story: Story | None) -> str:
    """A story's words on one line, without its links. Empty if there is none, or its text is gone."""
    return printable(f"“{_LINK.sub('', story.text).strip()}”") if story and story.text else ""


def _one_line(text: Text) -> Text:
    text.no_wrap, text.overflow = True, "ellipsis"
    return text


def _source_text(source: SourceStatus) -> Text:
    state = (source.state, "green" if source.ok else "bold red")
    lag = "" if source.state == "finished" else f", lag {source.lag_s:,.1f} s"
    return Text.assemble(printable(f"Source {source.name}: "), state, lag)


def troubles(status: Status) -> list[str]:
    if status.store_problem:
        return [f"{status.store_problem} Waiting for it."]
    return [f"{source.name} is {source.state}. {source.detail}" for source in status.sources if not source.ok]


def gap_text(gap: Gap) -> str:
    if gap.reason == "new-store":
        return "The store was made anew, so the board starts again."
    return f"Some {gap.stream} were missed." + (" The board is current again." if gap.stream == "updates" else "")
