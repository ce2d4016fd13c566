import csv
import io
import json

import pandas as pd
import pytest

from stand_ins.market import post
from tickerstorm.settings import AlertRule
from tickerstorm.state.rows import Details

RULE = 'alerts=[{"name": "upbeat", "figure": "score", "above": 0.3, "min_evidence": 3}]'


@pytest.fixture
def stored(cli, posts, recording, store_url):
    posts[0]["author"] = "=HYPERLINK(1)"
    cli("replay", recording(posts), "--store", store_url, "--set", RULE)
    return lambda *arguments: cli(*arguments, "--store", store_url)


def test_history_is_the_same_as_a_table_csv_or_json(stored, posts):
    day = "history", "Apple", "--since", "2026-03-03", "--until", "2026-03-03"
    bars = json.loads(stored(*day, "--json").stdout)
    assert sum(bar["mentions"] for bar in bars) == sum(
        "AAPL" in p["text"] and "03-03" in p["created_at"] for p in posts
    )
    table = pd.read_csv(io.StringIO(stored(*day, "--csv").stdout))
    assert table.astype(object).where(table.notna(), None).to_dict("records") == bars
    assert stored(*day).stdout.count("2026-03-03") == len(bars)
    assert len(json.loads(stored("history", "AAPL", "--interval", "day", "--since", "36h", "--json").stdout)) == 2


def test_a_wrong_period_or_company_is_named(stored):
    assert "yesterday" in stored("history", "AAPL", "--since", "yesterday").stderr
    assert "empty" in stored("history", "AAPL", "--since", "2026-03-05", "--until", "2026-03-01").stderr
    assert stored("history", "Zzzzqx").exit_code == 1


def test_alerts_are_listed_newest_first_with_their_reasons(stored):
    alerts = json.loads(stored("alerts", "--json").stdout)
    assert len(alerts) > 1 and [alert["at"] for alert in alerts] == sorted((a["at"] for a in alerts), reverse=True)
    assert alerts[0]["posts"][0] in stored("alerts", alerts[0]["company"], "--limit", 1).stdout


@pytest.mark.parametrize("what", ["bars", "mentions", "alerts", "signals"])
def test_an_export_reads_the_same_from_csv_and_parquet(stored, tmp_path, what):
    stored("export", what, "-o", tmp_path / "out.parquet")
    parquet, csv = pd.read_parquet(tmp_path / "out.parquet"), pd.read_csv(io.StringIO(stored("export", what).stdout))
    assert list(parquet.columns) == list(csv.columns) and len(csv) > 1
    assert parquet[["company", "score"]].to_dict("records") == csv[["company", "score"]].to_dict("records")


def test_an_exported_author_cannot_be_a_formula(stored, posts):
    exported = stored("export", "mentions").stdout
    assert ",'=HYPERLINK(1)," in exported and len(exported.splitlines()) == len(posts) + 1


def table_of(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_period_that_ends_at_midnight_does_not_gain_the_day_that_then_begins(open_market, cli):
    market = open_market()
    market.feed([post(hour=hour) for hour in (1, 25)])
    period = "--interval", "day", "--until", "2026-03-03T00:00", "--store", market.settings.store
    for command in (("history", "AAPL", "--csv"), ("history", "AAPL", "--csv", "--by-source"), ("export", "bars")):
        assert [line["mentions"] for line in table_of(cli(*command, *period))] == ["1"]


def test_exports_say_what_counts_and_give_no_score_where_nothing_does(open_market, cli):
    market = open_market()
    market.feed([post(1, event="merger", impact=0.9), post(2, hour=24, kind="advert", impact=0.0), post(hour=48)])

    def ask(*words):
        return table_of(cli(*words, "--interval", "day", "--store", market.settings.store))

    for bars in (ask("history", "AAPL", "--csv"), ask("export", "bars")):
        assert [bar["score"] for bar in bars] == ["1.0", "", "1.0"]
    mentions = [(one["event"], one["impact"], one["counts"]) for one in ask("export", "mentions")]
    assert mentions[:2] == [("merger", "0.9", "True"), ("", "0.0", "False")]
    (signal,) = ask("export", "signals")
    assert (signal["evidence"], signal["thin"]) == ("1.0", "True")


def test_an_alert_is_printed_with_its_sign_headline_and_link(open_market, cli):
    market = open_market(alerts=(AlertRule("grave", "impact", above=0.5),))
    item = {"network": "news", "impact": 0.9, "url": "https://example.com/a", "event": "recall", "details": Details()}
    market.feed([post(-2, text="Apple recalls \x1b[2Ja laptop\nIts battery swells.", **item)])
    first, headline, link = cli("alerts", "--store", market.settings.store).stdout.splitlines()[:3]
    assert first.endswith("AAPL  grave  negative  recall") and link == "  https://example.com/a"
    assert headline.startswith("  Apple recalls") and headline.endswith("a laptop") and "\x1b" not in headline


def test_an_export_spells_tickers_as_the_users_prices_do_and_closes_with_their_exchange(open_market, cli, tmp_path):
    market, prices = open_market(), tmp_path / "prices.csv"
    market.feed([post(hour=12, companies=["META", "BRK.B", "ABI.BR", "KO"]), post(hour=48, companies=["F"])])
    prices.write_text("\n".join(["Ticker,Date,Close", *[f"{one},2026-03-02,10" for one in ("FB", "BRK-A", "BUD")]]))
    options = "--prices", prices, "--store", market.settings.store, "--until", "2026-03-02"
    for what in ("bars", "mentions"):
        assert {line["ticker"] for line in table_of(cli("export", what, *options))} == {"FB", "BRK-A", "BUD", "KO"}
    closes = {
        line["ticker"]: line["at"] for line in table_of(cli("export", "signals", "--interval", "session", *options))
    }
    assert closes["BUD"] == closes["FB"] == "2026-03-02T21:00:00Z"
