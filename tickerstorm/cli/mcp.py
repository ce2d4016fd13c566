"""`mcp`: read-only tools for an assistant."""

from importlib.util import find_spec

import click

from tickerstorm.cli.options import SCORING, with_settings
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.store import open_store


@click.command()
@with_settings(*SCORING, "store", "watch")
def mcp(settings: Settings) -> None:
    """Offer the board, news, stories and scoring to an assistant, which starts this and speaks MCP to it."""
    if find_spec("mcp") is None:
        raise TickerstormError("This needs the extra `mcp`: install tickerstorm again, as tickerstorm[mcp].")
    from tickerstorm.assistant.server import make_server

    with open_store(settings) as store:
        make_server(settings, store).run()
