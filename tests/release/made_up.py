"""The made-up news, filings and files that a release is given beside its demo."""

from contextlib import contextmanager
from datetime import datetime

from stand_ins.edgar_server import EdgarServer
from stand_ins.feed_server import FeedServer

OWN_POST = {"id": "own-1", "author": "me", "created_at": "2026-03-05T20:10:00Z", "text": "$KO raises its dividend"}
X_POST = {
    "data": {
        "id": "1900000000000000001",
        "edit_history_tweet_ids": ["1900000000000000001"],
        "author_id": "7",
        "created_at": "2026-03-05T20:11:00Z",
        "lang": "en",
        "text": "$PEP misses estimates and cuts its outlook",
    }
}
NEWS = [
    ("wire", "2026-03-05T18:40:00Z", "Microsoft beats estimates as cloud sales surge"),
    ("paper", "2026-03-05T18:55:00Z", "Microsoft beats estimates as cloud sales surge"),
    ("wire", "2026-03-05T20:15:00Z", "Boeing halts deliveries after a new defect is found"),
    ("paper", "2026-03-05T20:20:00Z", "Boeing shares plunge as regulators open an investigation"),
    ("paper", "2026-03-05T20:25:00Z", "Microsoft is upgraded to buy on strong demand"),
]
LAST_NEWS = ("wire", "2026-03-05T20:40:00Z", "Boeing cuts its forecast for free cash flow")
"""The release is killed just after it commits this, so that Boeing's tail is still open."""
FILINGS = [
    ("Boeing Co", 12927, ["8.01"], "2026-03-05T20:30:00Z"),
    ("Microsoft Corp", 789019, ["2.02", "9.01"], "2026-03-05T20:35:00Z"),
]


def publish(feeds, feed, at, headline):
    link = f"https://{feed}.example/{at}"
    feeds.publish(headline, feed=feed, guid=link, link=link, at=datetime.fromisoformat(at).timestamp())


@contextmanager
def outlets():
    """The servers of the news and of the filings."""
    with FeedServer() as feeds, EdgarServer() as edgar:
        for news in NEWS:
            publish(feeds, *news)
        for number, (company, cik, items, at) in enumerate(FILINGS):
            accession = f"{cik:010}-26-{number:06}"
            edgar.file(company, cik, items, at=datetime.fromisoformat(at).timestamp(), accession=accession)
        yield feeds, edgar
