"""Follows the trader's page from going live to asking why, with its own commands, against stand-in services."""

import json
import shlex

from tests.support import eventually
from tests.test_docs import blocks

HEADLINE = "Apple beats estimates and raises its outlook"


def test_the_traders_path_leads_to_a_board_of_news_and_its_stories(
    news, halts, tickertick, edgar, bluesky, run, cli, monkeypatch
):
    typed = [shlex.split(line[2:]) for _, code in blocks("getting-started", "console") for line in code.splitlines()]
    (flags,) = [words[2:] for words in typed if words[:2] == ["tickerstorm", "run"]]
    (contact,) = [words[1] for words in typed if words[0] == "export" and "CONTACT" in words[1]]
    for outlet in ("wire", "paper"):
        news.publish(HEADLINE, feed=outlet)
    edgar.file("Apple Inc.", 320193, ["5.07"])
    tickertick.publish("Nike opens a store in Ghent", ["nke"])
    for name, value in (*news.environment.items(), contact.split("=")):
        monkeypatch.setenv(name, value)

    def mentions():
        return {update["company"]: update["mentions"] for update in json.loads(cli("board", "--json").stdout)}

    run(*flags)
    eventually(lambda: mentions() == {"AAPL": 3}, 60)
    assert cli("watchlist", "add", "AAPL", "NKE").exit_code == 0
    eventually(lambda: mentions() == {"AAPL": 3, "NKE": 1})

    assert "Source halts" in cli("status").stdout
    story = json.loads(cli("stories", "AAPL", "--json").stdout)[0]
    assert (story["text"], story["posts"]) == (HEADLINE, 2)
