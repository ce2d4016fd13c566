"""The `tickerstorm` command. A subcommand's module is imported only when it runs, which keeps start-up quick."""

import importlib
import io
import logging
import sys

import click

from tickerstorm import __version__
from tickerstorm.errors import TickerstormError
from tickerstorm.terminal import printable

# Each command is the function of its name in the module given here.
COMMANDS = {
    "demo": ("play", "Play a made-up market day through the real steps."),
    "run": ("play", "Score a live stream in one process."),
    "replay": ("play", "Score recorded posts, then print the board."),
    "board": ("board", "Print every company's score."),
    "watch": ("watch", "Follow the board live in the terminal."),
    "serve": ("serve", "Start the dashboard and the web service."),
    "score": ("score", "Print one JSON line for each post."),
    "explain": ("score", "Show how a text is scored, word by word."),
    "history": ("history", "Print a company's bars."),
    "alerts": ("history", "Print the latest alerts."),
    "export": ("export", "Write bars, mentions, alerts or past signals as CSV or Parquet."),
    "news": ("news", "Show the stories of all companies."),
    "stories": ("stories", "Show a company's weightiest stories."),
    "topics": ("topics", "Show what is said about a company."),
    "related": ("topics", "Show the terms that go with a word or company."),
    "synonyms": ("topics", "Suggest a synonyms file from the stored terms."),
    "events": ("events", "List what happened to companies."),
    "watchlist": ("watchlist", "List or change the companies that you follow."),
    "rules": ("rules", "List, try or change the alert rules."),
    "mute": ("mute", "Mute an outlet, an author or a phrase."),
    "brief": ("brief", "Print the watchlist's news since the last close."),
    "notify": ("notify", "Send a test to your phone and webhook."),
    "mcp": ("mcp", "Offer the board, news and scoring to an assistant."),
    "companies": ("companies", "Search the registry, or import a list into it."),
    "evaluate": ("evaluate", "Measure a model on your own labels."),
    "backtest": ("backtest", "Compare scores with daily prices."),
    "status": ("status", "Report on the sources, and fail if one is down."),
    "doctor": ("doctor", "Check what makes deployments fail."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{COMMANDS[cmd_name][0]}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except TickerstormError as error:
            raise click.ClickException(printable(str(error))) from None
        except KeyboardInterrupt:
            ctx.exit(130)


class _StandardError(logging.Handler):
    """Looks up standard error for each record, since a progress bar replaces it while it is drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def _speak_utf8() -> None:
    """Windows gives a pipe or a file its old code page, in which a post's emoji would end the command."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() not in ("utf-8", "utf8"):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tickerstorm")
def main() -> None:
    """What happens to listed companies, as it happens: news, scores and alerts."""
    _speak_utf8()
    logger = logging.getLogger("tickerstorm")
    logger.handlers = [_StandardError()]
    logger.setLevel(logging.INFO)
