"""Which column or key holds each field of a post: the usual names, and those that the user gives."""

from collections.abc import Sequence

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.tables import Columns, column_key
from tickerstorm.records import Post

# Case and punctuation don't count, so `user.username` is also `User Username`. The most fitting name comes first.
_USUAL = {
    "text": "text full_text raw_content tweet tweet_text tweet_content post_text record.text texte tekst",
    "id": "id id_str tweet_id post_id status_id message_id comment_id uri guid",
    "created_at": """created_at created_utc published_utc provider_publish_time content.pub_date
        timestamp datetime date_time record.created_at published_at posted_at
        tweet_created_at tweet_created time_published timestamp_ms created_time created_date date_created creation_date
        published_date publish_date pub_date post_date tweet_date date datum published created posted utc day
        seendate""",
    "lang": "lang language tweet_language langue taal",
    "author": """author user.username user.screen_name author.username username screen_name author.handle
        author_name handle user auteur writer author_id user_id""",
    "followers": """followers followers_count follower_count user.followers user.followers_count
        author.followers author.followers_count author.public_metrics.followers_count""",
    "retweets": """retweets retweet_count retweets_count public_metrics.retweet_count retweet_num reposts repost_count
        reposts_count reshares.reshared_count""",
    "original_id": "original_id referenced_tweets.retweeted.id retweeted_status_id retweeted_tweet.id",
    "url": "permalink tweet_url url link article_url canonical_url.url content.canonical_url.url",
}
# What a field is put together from, where a file has it in pieces.
_PIECES = {
    "title": "title headline content.title titre titel",
    "body": "body content message comment comment_body comment_text post sentence bericht",
    "summary": "selftext summary content.summary description content.description teaser snippet",
    "publisher": """publisher publisher.name provider.display_name content.provider.display_name source.name source
        site news_site domain platform""",
    "tags": """tickers symbols related_tickers related ticker_sentiment stocks entities
        content.finance.stock_tickers ticker symbol stock""",
    "time": "time heure tijd",
    "timezone": "timezone",
    "quoted": "quoted_tweet.raw_content quoted_tweet.content",
    "retweeted": "retweeted_tweet.raw_content retweeted_tweet.content",
    "deleted": "deleted",
}

TEXT_COLUMNS = ("text", "body", "title")
"""A table must have one of these."""


class FieldNames:
    """`pairs` are the values of `--column`, such as `text=body`. A pair with no name turns its field off."""

    def __init__(self, pairs: Sequence[str] = ()) -> None:
        self.given = dict(map(_pair, pairs))
        usual = {field: field for field in Post.__struct_fields__} | _USUAL | _PIECES
        taken = {column_key(name) for name in self.given.values()}
        columns = {
            field: [name for name in names.split() if column_key(name) not in taken] for field, names in usual.items()
        }
        for field, name in self.given.items():
            columns[field] = [name, *columns[field], field] if name else []
        if self.given.get("created_at") == "":
            del columns["time"]
        self.columns: Columns = {
            field: names
            for field, names in columns.items()
            if self.given.get(field) or (names and column_key(field) not in taken)
        }

    def missing(self, titles: Sequence[str]) -> list[str]:
        """The names that the user gave and a file lacks."""
        keys = {column_key(title[:100]) for title in titles}
        return [name for name in self.given.values() if name and column_key(name) not in keys]


def _pair(pair: str) -> tuple[str, str]:
    given, equals, name = pair.partition("=")
    field = next((field for field in Post.__struct_fields__ if column_key(field) == column_key(given)), None)
    if not equals or field is None:
        raise TickerstormError(
            f"--column {pair} cannot be used: write FIELD=NAME, as in text=body, "
            f"where FIELD is one of {', '.join(Post.__struct_fields__)}."
        )
    return field, name.strip()
