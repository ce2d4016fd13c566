"""Tells which network a saved post is from. That decides how long its text is kept, and whether it can alert alone."""

import re
from collections.abc import Collection
from datetime import datetime

from tickerstorm.parsing.tables import column_key
from tickerstorm.records import NEWS, Network

_X_EPOCH_MS = 1288834974657

# Any one of a tool's keys gives it away.
_KEYS = {
    "reddit": "subreddit subreddit_id selftext",
    "stocktwits": "user.ideas user.watchlist_stocks_count",
    "x": """tweet tweet_id tweet_text tweet_content tweet_url tweet_created tweet_created_at tweet_date id_str
        screen_name user.screen_name conversation_id raw_content retweeted_tweet retweeted_status_id retweet_count
        retweets_count retweet_num is_retweet in_reply_to_status_id public_metrics.retweet_count""",
    NEWS: """headline publisher publisher.name provider.display_name content.provider.display_name source source.name
        site news_site domain pub_date published published_at published_date published_utc tickers symbols teaser""",
}
_KEY_SETS = {network: set(map(column_key, keys.split())) for network, keys in _KEYS.items()}

_SOCIAL = re.compile(
    r"(?:https?://)?(?:[\w-]{1,63}\.)?"
    r"(x|twitter|reddit|stocktwits|bluesky|bsky|youtube|facebook|mastodon|medium|substack|ycombinator)"
    r"(?:\.(?:com|app|social)(?:/|$)|$| for | web )",
    re.IGNORECASE,
)
_OTHER_NAMES = {"twitter": "x", "bsky": "bluesky"}
_MAX_ZONE_S = 24 * 3600


def network_of_keys(keys: Collection[str], has_title: bool) -> Network | None:
    """`keys` are as `column_key` gives them."""
    network = next((network for network, own in _KEY_SETS.items() if not own.isdisjoint(keys)), None)
    return None if network == NEWS and not has_title else network


def social_network(name_or_link: object) -> Network | None:
    """`x` for `Twitter` or `https://x.com/…`, and the like. None for an outlet."""
    if isinstance(name_or_link, str) and (match := _SOCIAL.match(name_or_link.strip())):
        return _OTHER_NAMES.get(match[1].lower(), match[1].lower())
    return None


def x_id_time_ms(post_id: str | int) -> int:
    """An id of X's holds its post's time above its lowest 22 bits."""
    return (int(post_id) >> 22) + _X_EPOCH_MS


def is_id_of_x(post_id: str, created_at: datetime) -> bool:
    """Whether an id holds its post's date as X's do, give or take a time zone."""
    if not (16 < len(post_id) < 21 and post_id.isdecimal()):
        return False
    return abs(x_id_time_ms(post_id) / 1000 - created_at.timestamp()) <= _MAX_ZONE_S
