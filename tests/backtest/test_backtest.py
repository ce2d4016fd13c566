import json
import random
import re
from datetime import UTC, date, datetime
from itertools import pairwise

import pytest

from tickerstorm.backtest.market import tickers_as_written
from tickerstorm.backtest.run import run_backtest
from tickerstorm.companies.calendars import closes_ms
from tickerstorm.settings import AlertRule, Settings

GOOD, BAD = "beats estimates, a great quarter", "misses estimates, a terrible quarter"
WORDS = ["today", "again", "they say", "I hear", "it seems"]
SUBJECTS = """Europe Asia Canada Brazil Mexico India spring summer autumn winter hardware software services
retail freight inventory staffing pricing leases patents factories offices currencies suppliers contracts licences
shipping storage chips screens cables trucks ports taxes wages rents"""
SESSIONS = list(closes_ms("XNYS", date(2025, 1, 2), date(2025, 12, 31)))


def post(ticker, at, opinion=GOOD, word="today"):
    """Each post has its own author and wording, since near-copies form one story and count for less."""
    subjects = " ".join(random.Random(f"{ticker}{at}{word}").sample(SUBJECTS.split(), 7))
    text = f"${ticker} {opinion} {word}. On the call: {subjects}"
    return {"text": text, "created_at": str(at), "author": f"{ticker} {at} {word}", "lang": "en"}


@pytest.fixture
def files(tmp_path):
    def files(posts, closes):
        (tmp_path / "posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts))
        rows = [f"{ticker},{day},{close},1000" for ticker, series in closes.items() for day, close in series.items()]
        (tmp_path / "prices.csv").write_text("\n".join(["Ticker,Date,Adj Close,Volume", *rows, ""]))
        return tmp_path / "posts.jsonl", tmp_path / "prices.csv"

    return files


@pytest.fixture
def backtest(files):
    def backtest(posts, closes=None, **settings):
        closes = closes or {ticker: dict.fromkeys(SESSIONS, 100) for ticker in ("AAPL", "BUD")}
        posts_file, prices_file = files(posts, closes)
        return run_backtest([posts_file], [prices_file], Settings(model="words", **settings), min_mentions=1)

    return backtest


@pytest.fixture
def newsy_market():
    """Forty days on which each company's posts tell of that day's move, and nothing tells of the next."""
    chance = random.Random(1)
    closes = {ticker: {SESSIONS[0]: 100.0} for ticker in ("AAPL", "FB", "BUD", "BRK-A")}
    posts = []
    for before, day in pairwise(SESSIONS[:41]):
        for ticker, series in closes.items():
            move = chance.choice([-0.02, 0.02])
            series[day] = series[before] * (1 + move)
            posts += [post(ticker.replace("-", "."), f"{day}T15:00Z", GOOD if move > 0 else BAD, w) for w in WORDS[:3]]
    return posts, closes


def test_news_shows_on_its_own_day_and_not_the_next(cli, files, newsy_market):
    posts, prices = files(*newsy_market)
    result = json.loads(cli("backtest", posts, "--prices", prices, "--model", "words", "--jobs", 1, "--json").stdout)
    assert (result["company_days"], result["companies"], result["unknown_tickers"]) == (160, 4, [])
    assert result["same_day_ic"] > 0.6
    assert abs(result["next_day_ic"]) < 0.2


@pytest.mark.parametrize(
    ("ticker", "at", "day"),
    [
        ("AAPL", "2025-01-14T20:59:59Z", "2025-01-14"),
        ("AAPL", "2025-01-14T21:00:00Z", "2025-01-15"),
        ("AAPL", "2025-07-15T20:30:00Z", "2025-07-16"),  # Summer time
        ("AAPL", "2025-01-18T12:00:00Z", "2025-01-21"),  # A weekend, then a holiday
        ("AAPL", "2025-11-28T18:30:00Z", "2025-12-01"),  # An early close
        ("BUD", "2025-01-14T18:00:00Z", "2025-01-14"),
        ("ABI.BR", "2025-01-14T18:00:00Z", "2025-01-15"),
    ],
)
def test_a_post_belongs_to_the_next_close_of_the_exchange_that_the_prices_are_from(backtest, ticker, at, day):
    cashtag = "AAPL" if ticker == "AAPL" else "BUD"
    days = backtest([post(cashtag, at)], {ticker: dict.fromkeys(SESSIONS, 100)}).days
    assert [str(row.day) for row in days] == [day]


def test_later_posts_cannot_change_an_earlier_days_signal_or_alerts(backtest):
    earlier = [post("AAPL", f"{day}T15:00Z", BAD, word) for day in SESSIONS[:7] for word in WORDS[:2]]
    earlier += [post("AAPL", "2025-01-14T20:10Z", GOOD, word) for word in WORDS[:4]]
    earlier += [post("AAPL", "2025-01-14T20:20Z", BAD, WORDS[4])]
    # Copies of an earlier text, after the close but on the same date.
    later = [post("AAPL", f"2025-01-14T21:{minute:02}Z") | {"text": earlier[-2]["text"]} for minute in range(40)]
    rules = (AlertRule("up", "score", above=0.01, min_evidence=5),)
    alone, followed = backtest(earlier, alerts=rules), backtest(earlier + later, alerts=rules)

    assert len(followed.days) == len(alone.days) + 1
    assert alone.days == followed.days[:-1]
    assert alone.days[-1].buzz > 1
    assert [round(dated.alert.evidence) for dated in alone.result.strongest_alerts] == [5]
    assert alone.result.strongest_alerts[0] in followed.result.strongest_alerts


def test_the_closing_figures_are_the_boards(cli, backtest, tmp_path, newsy_market):
    posts, closes = newsy_market
    posts += [post("AAPL", f"{SESSIONS[40]}T16:{minute:02}Z", BAD) for minute in range(9)]
    days = {row.company: row for row in backtest(posts, closes).days}
    board = json.loads(cli("replay", tmp_path / "posts.jsonl", "--model", "words", "--json").stdout)
    assert {row["company"]: (row["score"], row["buzz"]) for row in board} == {
        company: (day.closing_score, day.buzz) for company, day in days.items()
    }


def test_the_order_of_posts_changes_no_day(backtest, newsy_market):
    posts, closes = newsy_market
    shuffled = random.Random(1).sample(posts, len(posts))
    assert backtest(posts, closes).days == backtest(shuffled, closes, max_rows=10).days


def test_a_return_is_less_the_mean_of_every_ticker_in_the_file(backtest):
    moves = {"AAPL": 110, "MSFT": 100, "NOSUCHCO": 96}
    closes = {ticker: {SESSIONS[0]: 100, SESSIONS[1]: close, SESSIONS[2]: close} for ticker, close in moves.items()}
    result, days = backtest([post("AAPL", f"{SESSIONS[1]}T15:00Z")], closes)
    assert [(row.day_return, row.next_return) for row in days] == [(pytest.approx(0.08), 0)]
    assert result.unknown_tickers == ["NOSUCHCO"]


def test_a_missing_price_never_makes_a_return_over_two_days(backtest):
    closes = {"AAPL": {day: 100 for day in SESSIONS[:5] if day != SESSIONS[2]}}
    result, days = backtest([post("AAPL", f"{day}T15:00Z") for day in SESSIONS[:5]], closes)
    assert [row.day for row in days] == [SESSIONS[1], SESSIONS[4]]
    assert (result.market_adjusted, result.next_day_ic) == (False, None)


def test_returns_are_lined_up_around_an_alert(backtest):
    closes = {"AAPL": dict(zip(SESSIONS, [100, 100, 90, 99], strict=False))}
    posts = [post("AAPL", datetime(2025, 1, 3, 22, tzinfo=UTC), BAD, word) for word in WORDS]
    result = backtest(posts, closes, alerts=(AlertRule("down", "score", below=-0.01, min_evidence=3),)).result
    [group] = result.alert_returns
    assert (group.rule, group.direction, group.alerts) == ("down", "below", 1)
    assert {mean.offset: mean.mean for mean in group.returns} == {-1: 0, 0: -0.1, 1: 0.1}


def test_the_report_stands_alone_and_shows_a_rules_name_as_text(cli, files, newsy_market, tmp_path):
    posts, prices = files(*newsy_market)
    rule = json.dumps([{"name": "<b>$\\x$[/]", "figure": "score", "above": 0.01, "min_evidence": 2}])
    arguments = ["--model", "words", "--jobs", 1, "--set", f"alerts={rule}", "--report", tmp_path / "report.html"]
    shown = cli("backtest", posts, "--prices", prices, *arguments).stdout
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>$\\x$[/]" in shown
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert re.findall(r'(?:src|href)="([^,"]*)', page) == ["data:image/svg+xml;base64"] * 4


@pytest.mark.parametrize(
    ("ticker", "day", "message"),
    [("NOSUCHCO", "2025-01-03", "Ticker column"), ("AAPL", "2020-01-03", "cover the same companies and days")],
)
def test_prices_that_do_not_fit_the_posts_give_a_clear_error(cli, files, ticker, day, message):
    posts, prices = files([post("AAPL", "2025-01-03T15:00Z")], {ticker: {day: 100}})
    outcome = cli("backtest", posts, "--prices", prices, "--model", "words", "--jobs", 1)
    assert outcome.exit_code == 1
    assert message in outcome.stderr


def test_a_store_that_holds_another_runs_scores_is_refused(cli, files, newsy_market, store_url):
    posts, prices = files(*newsy_market)
    arguments = ["backtest", posts, "--prices", prices, "--model", "words", "--jobs", 1, "--json"]
    assert cli(*arguments, "--store", store_url).stdout == cli(*arguments).stdout
    assert "already holds scores" in cli(*arguments, "--store", store_url).stderr


def headline(text, at):
    return {"text": text, "created_at": at, "author": "Paper One", "network": "news", "lang": "en"}


@pytest.fixture
def news_market():
    """On the 31st day Boeing, Nike and Ford move much, and so does Tesla, as it always does. The index gains 2%."""
    closes = {ticker: dict.fromkeys(SESSIONS[:33], 100) for ticker in ("BA", "NKE", "F", "PFE", "SPY")}
    for ticker, close in {"BA": 90, "NKE": 92, "F": 110, "PFE": 106, "SPY": 102}.items():
        closes[ticker] |= dict.fromkeys(SESSIONS[30:33], close)
    closes["TSLA"] = {day: 100 + 8 * (place % 2) for place, day in enumerate(SESSIONS[:33])}
    day = SESSIONS[30]
    return [
        headline("Boeing cuts its full-year forecast in a profit warning", f"{day}T14:29Z"),
        headline("Nike cuts its outlook as sales plunge", f"{day}T14:31Z"),
        headline("Pfizer raises its full-year guidance after strong sales", f"{day}T15:00Z"),
        headline("Ford shows a great new pickup truck", f"{day}T15:00Z"),
        headline("Tesla shows a great new car", f"{day}T15:00Z"),
        headline("Tesla shows a terrible old van", f"{SESSIONS[5]}T15:00Z"),
    ], closes


def test_news_is_measured_by_the_big_moves_that_it_alerts(cli, files, news_market):
    posts, prices = files(*news_market)
    rule = json.dumps([{"name": "outlook", "events": ["guidance"]}])
    arguments = ["backtest", posts, "--prices", prices, "--model", "words", "--jobs", 1, "--set", f"alerts={rule}"]
    result = json.loads(cli(*arguments, "--json").stdout)
    assert (result["index"], result["company_days"], result["unknown_tickers"]) == ("SPY", 6, [])
    assert result["big_moves"] == {
        "company_days": 5,
        "alerted": {"count": 2, "of": 3, "share": 0.6667, "chance": 0.6},
        "before_open": {"count": 1, "of": 3, "share": 0.3333, "chance": 0.2},
        "moved": {"count": 2, "of": 3, "share": 0.6667, "chance": 0.6},
        "nothing": {"count": 1, "of": 3, "share": 0.3333, "chance": 0.4},
        "right_sign": {"count": 3, "of": 3, "share": 1, "chance": 0.5556},
    }
    assert [group["direction"] for group in result["alert_returns"]] == ["negative", "positive"]
    assert re.search("before the open +1 of 3 +33.3% +20.0%", cli(*arguments).stdout)


def test_a_period_gives_the_same_days_as_the_whole_run(files, newsy_market):
    posts, prices = files(*newsy_market)
    whole = run_backtest([posts], [prices], Settings(model="words"))
    part = run_backtest([posts], [prices], Settings(model="words"), since=str(SESSIONS[35]), until=str(SESSIONS[37]))
    assert part.days == [row for row in whole.days if row.day in SESSIONS[35:38]]
    assert part.result.inputs["outside-period"] > 0


def test_the_table_of_days_and_an_export_name_each_ticker_as_the_prices_do(backtest, newsy_market, tmp_path):
    spelt = {"AAPL": "AAPL", "META": "FB", "ABI.BR": "BUD", "BRK.B": "BRK-A"}
    assert {row.company: row.ticker for row in backtest(*newsy_market).days} == spelt
    assert tickers_as_written([tmp_path / "prices.csv"], Settings()) == spelt
