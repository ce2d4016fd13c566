"""A backtest as one HTML file that needs nothing else."""

import base64
import io
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tickerstorm.backtest.result import Result
from tickerstorm.backtest.run import Backtest
from tickerstorm.backtest.statistics import Interval, correlate, mean_interval
from tickerstorm.backtest.wording import Table, summary, tables
from tickerstorm.terminal import printable

_BLUE, _ORANGE, _GREY = "#2563a8", "#d9822b", "#8793a1"
_FIFTHS = ["lowest", "2", "3", "4", "highest"]


def html_report(backtest: Backtest) -> str:
    parts = [f"<p>{escape(sentence)}</p>" for sentence in summary(backtest.result)]
    correlations, *others = map(_table, tables(backtest.result))
    parts += [correlations, *(_image(title, figure) for title, figure in _plots(backtest)), *others]
    page = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return page.substitute(body="\n".join(parts))


def _table(table: Table) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(printable(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = row("th", table.header) + "\n".join(row("td", cells) for cells in table.rows)
    return f"<h2>{escape(table.title)}</h2><section><table>{body}</table></section>"


def _image(title: str, figure: Figure) -> str:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    data = base64.b64encode(svg.getvalue()).decode()
    return f'<h2>{escape(title)}</h2><img alt="{escape(title)}" src="data:image/svg+xml;base64,{data}">'


def _plots(backtest: Backtest) -> Iterator[tuple[str, Figure]]:
    result, days = backtest
    figure, both = _panels(2)
    for axes, outcome, title in zip(both, ("return", "next_return"), ("That day", "The next day"), strict=True):
        _fifths(axes, days, "score", outcome, title)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    yield "Mean return for each fifth of the day's scores, with 95% intervals", figure

    figure, [axes] = _panels(1)
    _months(axes, days)
    yield "The score's rank correlation with returns, by month", figure

    if days["next_volume"].notna().any() and days["buzz"].notna().any():
        figure, both = _panels(2)
        for axes, outcome, title in zip(both, ("volume", "next_volume"), ("That day", "The next day"), strict=True):
            _fifths(axes, days, "buzz", outcome, title)
            axes.axhline(1, color=_GREY, linestyle="--", linewidth=0.8)
        yield "Mean trading volume over the usual, for each fifth of closing buzz", figure

    if result.alert_returns:
        figure, [axes] = _panels(1)
        _around_alerts(axes, result)
        yield "Mean return around alerts, with 95% intervals", figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9.5, 3.2), layout="constrained")
    panels = list(figure.subplots(1, count, sharey=True, squeeze=False)[0])
    for axes in panels:
        axes.axhline(0, color=_GREY, linewidth=0.8)
    return figure, panels


def _whisker(axes: Axes, x: float, interval: Interval | None, color: str) -> None:
    if interval:
        axes.vlines(x, *interval, color=color)


def _fifths(axes: Axes, days: pd.DataFrame, signal: str, outcome: str, title: str) -> None:
    pairs = days.dropna(subset=[signal, outcome])
    fifths = (pairs[signal].rank() - 0.5) * len(_FIFTHS) // max(1, len(pairs))
    for fifth, part in pairs.groupby(fifths):
        axes.bar(fifth, part[outcome].mean(), color=_BLUE)
        _whisker(axes, fifth, mean_interval(part[outcome], part["day"]), "black")
    axes.set_xticks(range(len(_FIFTHS)), _FIFTHS)
    axes.set(title=title, xlabel=signal)


def _months(axes: Axes, days: pd.DataFrame) -> None:
    months = dict(iter(days.groupby(days["day"].dt.to_period("M").dt.start_time)))
    for outcome, label, color, marker in (
        ("return", "that day", _BLUE, "o"),
        ("next_return", "next day", _ORANGE, "s"),
    ):
        ics = pd.Series({month: correlate(part, "score", outcome).ic for month, part in months.items()}, dtype=float)
        axes.plot(ics.index, ics, color=color, marker=marker, label=label)
    axes.legend(frameon=False)


def _around_alerts(axes: Axes, result: Result) -> None:
    lines = []
    for place, group in enumerate(result.alert_returns):
        # Side by side, so that the intervals don't cover each other.
        xs = [mean.offset + 0.2 * (place + 0.5) / len(result.alert_returns) - 0.1 for mean in group.returns]
        lines += axes.plot(xs, [mean.mean for mean in group.returns], marker="os^Dv"[place % 5], color=f"C{place}")
        for x, mean in zip(xs, group.returns, strict=True):
            _whisker(axes, x, mean.interval, f"C{place}")
    labels = [printable(f"{group.rule}, {group.direction} ({group.alerts})") for group in result.alert_returns]
    for text in axes.legend(lines, labels, frameon=False).get_texts():
        text.set_parse_math(False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("trading days from the alert")
