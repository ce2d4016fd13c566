"""Made-up news, as each service gives it."""

import json
from datetime import UTC, datetime, timedelta

import msgspec
import pandas as pd
import pytest

from tests.sources.support import ids, lines, read
from tickerstorm.records import Post

TITLE, SUMMARY, LINK = "Software maker beats estimates", "The news came on Wednesday.", "https://news.example/0"
AT, ISO, UNIX = datetime(2025, 3, 12, 14, 5, tzinfo=UTC), "2025-03-12T14:05:00Z", 1741788300
ITEM = {"title": TITLE, "url": LINK}
YFINANCE = {"id": "a", "title": TITLE, "description": "", "summary": SUMMARY, "pubDate": ISO}
YFINANCE |= {"provider": {"displayName": "Paper One"}, "canonicalUrl": {"url": LINK}, "clickThroughUrl": None}
YFINANCE = {"id": "a", "content": YFINANCE | {"finance": {"stockTickers": [{"symbol": "MSFT"}]}}}
OLD_YFINANCE = {"uuid": "a", "title": TITLE, "publisher": "Paper One", "link": LINK, "providerPublishTime": UNIX}
OLD_YFINANCE |= {"relatedTickers": ["MSFT"], "summary": SUMMARY}
POLYGON = {"publisher": {"name": "Paper One"}, "title": TITLE, "author": "A. Writer", "published_utc": ISO}
POLYGON |= {"article_url": LINK, "tickers": ["MSFT"], "description": SUMMARY}
FINNHUB = {"datetime": UNIX, "headline": TITLE, "related": "MSFT", "source": "Paper One", "summary": SUMMARY}
FINNHUB |= {"id": 7, "url": LINK}
ALPHA_VANTAGE = ITEM | {"time_published": "20250312T140500", "summary": SUMMARY, "source": "Paper One"}
ALPHA_VANTAGE |= {"ticker_sentiment": [{"ticker": "MSFT"}], "topics": [{"topic": "Earnings"}]}
NEWS_API = {"source": {"id": None, "name": "Paper One"}, "title": f"{TITLE} - Paper One", "description": SUMMARY}
NEWS_API |= {"url": LINK, "publishedAt": ISO, "content": "The whole article…", "ticker": "MSFT"}
ALPACA = {"id": 7, "headline": TITLE, "summary": "", "content": f"<p>{SUMMARY}</p>", "author": "A. Writer"}
ALPACA |= {"created_at": ISO, "source": "Paper One", "symbols": ["MSFT"], "url": LINK}
FMP = ITEM | {"symbol": "MSFT", "publishedDate": "2025-03-12 14:05:00", "publisher": "Paper One", "text": SUMMARY}
MARKETAUX = ITEM | {"description": SUMMARY, "published_at": ISO, "source": "Paper One"}
MARKETAUX |= {"entities": [{"symbol": "MSFT", "name": "Microsoft"}]}

SAVED = {
    "yfinance": json.dumps([YFINANCE], indent=2),
    "yfinance by ticker": json.dumps({"AAPL": [], "MSFT": [YFINANCE]}),
    "yfinance through pandas": pd.DataFrame([YFINANCE]).to_csv(),
    "yfinance flattened": pd.json_normalize([YFINANCE]).to_csv(),
    "older yfinance": json.dumps([OLD_YFINANCE]),
    "older yfinance as Parquet": pd.DataFrame([OLD_YFINANCE]).to_parquet(),
    "Polygon": json.dumps({"results": [POLYGON], "status": "OK"}),
    "Polygon through pandas": pd.DataFrame([POLYGON]).to_csv(),
    "Finnhub": json.dumps([FINNHUB]),
    "Alpha Vantage": json.dumps({"items": "1", "feed": [ALPHA_VANTAGE]}),
    "NewsAPI": json.dumps({"status": "ok", "articles": [NEWS_API]}),
    "Alpaca": json.dumps({"news": [ALPACA], "next_page_token": None}),
    "Financial Modeling Prep": json.dumps(FMP),
    "Marketaux": json.dumps({"meta": {"found": 1}, "data": [MARKETAUX]}),
}


@pytest.mark.parametrize("service", SAVED)
def test_saved_news_is_news_with_its_date_publisher_link_and_tags(write, caplog, service):
    [post] = read(write(SAVED[service], "news")).posts
    text = f"{TITLE}\n{SUMMARY}"
    assert post == Post(post.id, text, AT, author="Paper One", network="news", companies=("MSFT",), url=LINK)
    assert not caplog.messages


def test_a_saved_item_with_no_id_has_that_of_its_author_date_and_text_as_given(write):
    given = {"date": ISO, "author": "A. Writer", "headline": f"{TITLE} &amp; more - Paper One", "source": "Paper One"}
    plain = {"date": ISO, "author": "A. Writer", "text": given["headline"]}
    assert ids(read(write(json.dumps(given)))) == ids(read(write(json.dumps(plain))))


def test_the_news_of_every_ticker_in_a_file_is_read(write):
    assert ids(read(write(json.dumps({"MSFT": [FINNHUB], "BA": [FINNHUB | {"id": 8}]})))) == ["7", "8"]


@pytest.mark.parametrize("change", [{"source": "Reddit"}, {"url": "https://www.reddit.com/r/stocks/1"}])
def test_a_persons_post_among_saved_news_is_no_outlets_item(write, change):
    assert read(write(json.dumps(FINNHUB | change))).posts[0].network == "reddit"


@pytest.mark.parametrize(
    ("content", "network"),
    [
        ("Date,Tweet\n2025-03-12,a\n", "x"),
        ("screen_name,text\nann,a\n", "x"),
        ("text,source\na,Twitter for iPhone\n", "x"),
        ("text,link\na,https://x.com/ann/status/7\n", "x"),
        ('{"text": "a", "network": "Twitter"}', "x"),
        (f'{{"id": "1899823996105654272", "text": "a", "created_at": "{ISO}"}}', "x"),
        (f"id,text,date\n1899823996105654272,a,{ISO}\n", "x"),
        (f"id,text,date\n1099823996105654272,a,{ISO}\n", "plain"),
        ("text,retweets,link\na,3,https://x.company.example/\n", "plain"),
    ],
)
def test_a_post_from_x_is_known_in_any_file(write, content, network):
    assert read(write(content)).posts[0].network == network


def test_a_recording_keeps_every_field_and_labelled_data_sets_none(write):
    halt = Post("h", "Halted", AT, network="halts", companies=("F",), event="halt", impact=0.9, fresh=False)
    assert read(write(msgspec.json.encode(halt))).posts == [halt]
    [post] = read(write(lines(1, impact=1, fresh=True))).posts
    assert (post.impact, post.fresh) == (None, None)


def test_the_hours_between_saved_items_were_heard_unless_the_file_says_which(write):
    hour = UNIX // 3600
    news = b"".join(lines(later, network="news", created_at=UNIX + later * 3600) for later in (0, 3, 200))
    assert read(write(news)).hours == [hour + 1, hour + 2]
    assert read(write(news + b'{"hours": [%d]}' % hour)).hours == [hour]


def test_a_few_headlines_a_day_give_buzz_and_the_time_of_the_newest(cli, write):
    times = [AT - timedelta(days=days) for days in range(14, 0, -1)] + [AT]
    words = "plant chief outlook margin dividend orders wages lawsuit factory backlog tanker engine union sales loan"
    items = [
        {"headline": f"Boeing {word} shows strong growth", "date": str(at), "source": "Paper One"}
        for word, at in zip(words.split(), times, strict=True)
    ]
    [update] = json.loads(cli("replay", write(json.dumps(items)), "--model", "words", "--json").stdout)
    assert update["as_of"] == ISO
    assert update["buzz"] is not None
    assert "1970" not in cli("replay", write(json.dumps(items)), "--model", "words").output
