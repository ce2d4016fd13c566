import json
import os
import subprocess

import pytest

from stand_ins.market import post
from tests.support import TICKERSTORM


@pytest.fixture
def store(open_market):
    market = open_market()
    scores = {"AAPL": [1] * 3, "F": [-1] * 5, "MSFT": [2] * 4, "NVDA": [-3]}
    market.feed([post(score, len(own), [company]) for company, own in scores.items() for score in own])
    return market.settings.store


@pytest.mark.parametrize(
    ("flags", "order"),
    [
        ("", "MSFT AAPL F NVDA"),
        ("--reverse", "F AAPL MSFT NVDA"),
        ("--sort mentions", "F MSFT AAPL NVDA"),
        ("--sort Mentions --reverse", "NVDA AAPL MSFT F"),
        ("--sort company", "AAPL F MSFT NVDA"),
        ("--sort newest", "F MSFT AAPL NVDA"),
    ],
)
def test_the_board_sorts_and_a_thin_score_never_leads(cli, store, flags, order):
    updates = json.loads(cli("board", "--store", store, "--json", *flags.split()).stdout)
    assert [update["company"] for update in updates] == order.split()
    rows = cli("board", "--store", store, *flags.split()).stdout.splitlines()[3:7]
    assert [row.split()[0] for row in rows] == order.split()


def test_times_can_be_local(store):
    command = [*TICKERSTORM, "board", "--store", store, "--local-time"]
    shown = subprocess.check_output(command, env=os.environ | {"TZ": "EST5"}, encoding="utf-8")
    assert "as of 2026-03-02 00:00 EST" in shown


def test_a_company_with_only_customers_posts_has_a_consumer_score_and_no_other(cli, open_market):
    market = open_market()
    market.feed([post(-1.5, kind="consumer")])
    assert cli("board", "--store", market.settings.store).stdout.splitlines()[3].split()[2:4] == ["–", "-1.50"]
