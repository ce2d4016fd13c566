"""The flags that several commands share. Each sets the setting of the same name."""

import functools
from collections.abc import Callable
from typing import Any

import click

from tickerstorm.settings import Settings

Command = Callable[..., Any]

_FLAGS: dict[str, Callable[[Command], Command]] = {
    "store": click.option("--store", metavar="URL", help="redis://host:port or sqlite:///path."),
    "take_store": click.option(
        "--take-store", is_flag=True, default=None, help="Write to a store that was filled in another mode."
    ),
    "model": click.option(
        "--model", metavar="NAME", help="The sentiment model: context (default), words, vader or package:Class."
    ),
    "languages": click.option("--languages", metavar="CODES", help="The languages to keep (default: en,fr,nl)."),
    "companies_file": click.option("--companies", "companies_file", metavar="FILE", help="Your own companies."),
    "funds": click.option("--funds", is_flag=True, default=None, help="Also follow funds, such as SPY and QQQ."),
    "coins": click.option("--coins", is_flag=True, default=None, help="Also follow coins, such as BTC."),
    "words_file": click.option("--words", "words_file", metavar="FILE", help="Your own word values."),
    "watch": click.option("--watch", metavar="LIST", help="A watchlist, such as AAPL,Umicore,EBR:UCB, or its file."),
    "speed": click.option("--speed", metavar="N", help="Play at N times real time; 0 is as fast as possible."),
    "date_order": click.option("--date-order", metavar="dmy|mdy", help="How to read a date such as 01/02/2026."),
    "columns": click.option(
        "--column", "columns", metavar="FIELD=NAME", multiple=True, help="Where a field is in your files: text=body."
    ),
    "prices": click.option("--prices", metavar="PATH", multiple=True, help="Price files, or yfinance."),
    "noise_file": click.option("--noise", "noise_file", metavar="FILE", help="Your own noise words."),
    "synonyms_file": click.option("--synonyms", "synonyms_file", metavar="FILE", help="Your own synonyms."),
    "source": click.option(
        "--source",
        metavar="NAME",
        help="news, halts, tickertick, edgar, bluesky, x, - for standard input, or several: news,edgar "
        "(default: all that need no key).",
    ),
    "read_only": click.option(
        "--read-only", is_flag=True, default=None, help="Let nobody change your choices through the web service."
    ),
    "record": click.option("--record", metavar="DIR", help="Keep the stream in this folder, for `replay`."),
    "host": click.option("--host", metavar="ADDRESS", help="Where the web service listens (default: 127.0.0.1)."),
    "port": click.option("--port", metavar="N", help="The web service's port (default: 8000)."),
}

SCORING = ("model", "languages", "companies_file", "funds", "coins", "words_file")

json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Adds the named flags, `--config` and `--set`, and passes the command a `Settings` as its first argument."""

    def decorate(command: Command) -> Command:
        @click.option("--config", metavar="FILE", help="A TOML file of settings.")
        @click.option("--set", "pairs", metavar="NAME=VALUE", multiple=True, help="Any other setting.")
        @functools.wraps(command)
        def configured(config: str | None, pairs: tuple[str, ...], **arguments: Any) -> Any:
            flags = dict(_pair(pair) for pair in pairs)
            flags |= {name: value for name in names if (value := arguments.pop(name)) not in (None, ())}
            return command(Settings.load(config, **flags), **arguments)

        decorated: Command = configured
        for name in reversed(names):
            decorated = _FLAGS[name](decorated)
        return decorated

    return decorate


def _pair(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise click.BadParameter(f"write it as NAME=VALUE, not {pair!r}", param_hint="--set")
    return name.strip().lower().replace("-", "_"), value


def period_options(command: Command) -> Command:
    """Adds `--since` and `--until`, which `periods.period` reads."""
    since = click.option("--since", metavar="WHEN", help="An ISO date or time (UTC), or a span back such as 6h or 7d.")
    until = click.option("--until", metavar="WHEN", help="The same, for the end. A date includes its whole day.")
    return since(until(command))
