"""`export signals`: the figures as they stood."""

import csv
import io
import random
from datetime import datetime

import pytest

from stand_ins.market import post


def posts():
    rng = random.Random(5)
    hours = sorted(rng.uniform(0, 6 * 24) for _ in range(260))
    kinds = ["market"] * 5 + ["advert"]
    return [
        post(round(rng.uniform(-3, 3), 4), hour, text=f"t{rng.randrange(90)}", kind=rng.choice(kinds)) for hour in hours
    ]


def exported(cli, market, interval, *flags):
    result = cli("export", "signals", "--interval", interval, "--store", market.settings.store, *flags)
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_each_row_is_the_board_as_it_stood_and_later_posts_change_none(open_market, store_url, cli):
    market, boards, before = open_market(store_url), [], {}
    for number, one in enumerate(posts()):
        market.owner.commit(market.admit([one])[0])
        boards.append(market["AAPL"])
        if number == 150:
            before = {interval: exported(cli, market, interval) for interval in ("minute", "hour", "day", "session")}
    for interval, early in before.items():
        rows = exported(cli, market, interval)
        assert len(rows) > len(early) > 1 and rows[: len(early)] == early
        for row in rows:
            then = [update for update in boards if update.as_of < datetime.fromisoformat(row["at"])][-1]
            figures = [float(row[name]) if row[name] else None for name in ("score", "z", "buzz", "change", "positive")]
            assert figures == [then.score, then.z, then.buzz, then.change, then.positive], (interval, row)
        assert rows[-1]["z"] and rows[-1]["scorer"].startswith("model-a")
    assert [row["at"][11:16] for row in exported(cli, market, "session")] == ["21:00"] * 5
    assert exported(cli, market, "minute", "--since", "2026-03-06") == [
        row for row in exported(cli, market, "minute") if row["at"] >= "2026-03-06"
    ]


def test_a_row_names_the_scorer_of_its_time(open_market, cli):
    first, all_posts = open_market(), posts()
    first.feed(all_posts[:100])
    early = exported(cli, first, "hour")
    second = open_market(first.settings.store, model="model-b", half_life_s=600)
    second.feed(all_posts[100:])
    rows = exported(cli, second, "hour")
    assert rows[: len(early)] == early
    assert (rows[0]["scorer"][:7], rows[-1]["scorer"][:7]) == ("model-a", "model-b")


@pytest.mark.parametrize("interval", ["minute", "hour", "day"])
def test_retention_takes_whole_rows_away_and_changes_none(open_market, cli, interval):
    whole, short = open_market(), open_market(max_rows=60, hour_retention_days=2)
    same = posts()
    for market in (whole, short):
        market.feed(same)
    kept, every = exported(cli, short, interval), exported(cli, whole, interval)
    assert 1 < len(kept) < len(every) and kept == every[-len(kept) :]
