import asyncio
import json
import os
import sys

import pytest

from stand_ins.market import headline, post
from tickerstorm.choices import Desk, Mute

mcp = pytest.importorskip("mcp")

WARNING = "Apple warns on profit"


@pytest.fixture
def market(open_market):
    market = open_market()
    market.feed(
        [
            headline(WARNING, -2, 22, event="guidance", outlet="Wire"),
            headline("Is Apple a buy?", 1, 22, impact=0.05, outlet="Tipster"),
            headline("Tesla wins an order", 2, 23, company="TSLA", name="Tesla", impact=0.4),
            post(2, 23, id="7", network="x", text="words from X", author="someone"),
        ]
    )
    return market


def ask(market, *calls):
    """Starts `tickerstorm mcp` as an assistant would. Gives its tools, and the result of each call."""
    arguments = ["-m", "tickerstorm", "mcp", "--model", "words", "--store", market.settings.store]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def session():
        async with mcp.Client(command) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(session())


def test_an_assistant_reads_the_board_the_news_and_scores_and_changes_nothing(market):
    desk = Desk(market.settings, market.store)
    desk.watch("Apple, Umicore")
    desk.mute(Mute("outlet", "Tipster"))
    before = market.figures(), market.store.counts()

    tools, results = ask(
        market,
        ("board", {}),
        ("news", {"watched": True, "sort": "impact"}),
        ("stories", {"company": "apple"}),
        ("brief", {}),
        ("score", {"text": "Tesla shares plunge after a recall"}),
    )
    board, news, stories, brief, score = (result.structured_content for result in results)

    assert len(tools) == 5 and all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert (board["mode"], {update["company"] for update in board["board"]}) == ("replay", {"AAPL", "TSLA"})
    assert [story["text"] for story in news["stories"]] == [WARNING, None]
    assert stories["stories"][0]["text"] == WARNING == brief["stories"][0]["text"]
    assert brief["no_news"] == [{"company": "UMI.BR", "name": "Umicore"}]
    assert [(one["company"], one["label"]) for one in score["mentions"]] == [("TSLA", "negative")]
    said = json.dumps([news, stories, brief])
    assert "https://x.com/i/status/7" in said and "words from X" not in said and "someone" not in said
    assert (market.figures(), market.store.counts()) == before


def test_a_wrong_question_is_told_what_is_wrong(market):
    wrong = {
        "No company is known": ("stories", {"company": "Zorblax"}),
        "no watchlist": ("news", {"watched": True}),
        "choose one of": ("news", {"event": "party"}),
        "limit": ("board", {"limit": 10**6}),
    }
    _, results = ask(market, *wrong.values())
    for words, result in zip(wrong, results, strict=True):
        assert result.is_error and words in result.content[0].text
