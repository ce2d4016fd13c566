"""Stream lines, pages and compliance lines of X's API v2.

X's OpenAPI file says "post" where its prose and older payloads say "tweet", so both spellings are read.
"""

from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from tickerstorm.parsing.values import parse_time
from tickerstorm.records import Post
from tickerstorm.sources.formats.items import (
    NOT_A_POST,
    Count,
    Deleted,
    Dropped,
    Item,
    Malformed,
    checked,
    decode_json,
    json_decoder,
    language_code,
    with_quote,
    x_text,
)
from tickerstorm.sources.formats.networks import x_id_time_ms
from tickerstorm.times import from_ms

_Id = str | int


class Message(NamedTuple):
    """One line of the API. A stream line has one item, a page has one per post, and a line of errors has none."""

    items: list[Item]
    errors: list[dict[str, Any]]
    """The API's own error objects, as sent."""


class _Metrics(Struct):
    followers_count: Count | None = None
    retweet_count: Count | None = None
    repost_count: Count | None = None


class _User(Struct):
    id: _Id | None = None
    username: str | None = None
    public_metrics: _Metrics | None = None


class _Note(Struct):
    text: str | None = None


class _Removal(Struct):
    tweet: "_Tweet | None" = None
    post: "_Tweet | None" = None


class _Tweet(Struct):
    """A post, or a reference to one. twarc's flattened files have the author and the referenced posts in place."""

    id: _Id | None = None
    type: str | None = None
    text: str | None = None
    created_at: str | None = None
    lang: str | None = None
    author_id: _Id | None = None
    author: _User | None = None
    public_metrics: _Metrics | None = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None
    referenced_tweets: "list[_Tweet] | None" = None
    referenced_posts: "list[_Tweet] | None" = None
    edit_history_tweet_ids: list[_Id] | None = None
    edit_history_post_ids: list[_Id] | None = None
    delete: _Removal | None = None

    @property
    def first_id(self) -> str:
        history = self.edit_history_tweet_ids or self.edit_history_post_ids
        return str(history[0] if history else self.id)

    @property
    def full_text(self) -> str | None:
        note = self.note_tweet or self.note_post
        return (note and note.text) or self.text


class _Includes(Struct):
    users: list[Raw] = []
    tweets: list[Raw] = []
    posts: list[Raw] = []


class _Envelope(Struct):
    data: Raw = Raw()
    includes: _Includes | None = None
    errors: list[dict[str, Any]] | None = None


class _Compliance(Struct):
    id: _Id
    action: str


_ENVELOPE = json_decoder(_Envelope)
_PAGE = json_decoder(list[Raw])
_TWEET = json_decoder(_Tweet)
_USER = json_decoder(_User)
_COMPLIANCE = json_decoder(_Compliance)


def decode(line: str | bytes) -> Message:
    """Reads a stream line or a page. An unreadable line raises `Malformed`; a bad post in it is a `Dropped` item."""
    envelope = decode_json(_ENVELOPE, line)
    includes = envelope.includes or _Includes()
    users = _by_id(_USER, includes.users)
    tweets = _by_id(_TWEET, includes.tweets + includes.posts)
    data = bytes(envelope.data)
    parts = [] if data in (b"", b"null") else decode_json(_PAGE, data) if data.startswith(b"[") else [data]
    items: list[Item] = []
    for part in parts:
        try:
            items.append(_item(decode_json(_TWEET, bytes(part)), tweets, users))
        except Malformed as error:
            items.append(Dropped("malformed", detail=str(error)))
    return Message(items, envelope.errors or [])


def decode_flat(line: str | bytes) -> Item:
    """Reads a post that was saved without its envelope."""
    return _item(decode_json(_TWEET, line), {}, {})


def decode_compliance(line: str | bytes) -> Item:
    """Reads a line of a batch compliance job's result."""
    event = decode_json(_COMPLIANCE, line)
    return Deleted(str(event.id)) if event.action == "delete" else NOT_A_POST


def _by_id(decoder: msgspec.json.Decoder[Any], parts: list[Raw]) -> dict[str, Any]:
    found = {}
    for part in parts:
        try:
            included = decode_json(decoder, bytes(part))
        except Malformed:
            # The posts that refer to it are then read as if X had left it out, which X also does.
            continue
        found[str(included.id)] = included
    return found


def _item(tweet: _Tweet, tweets: dict[str, _Tweet], users: dict[str, _User]) -> Item:
    if tweet.delete:
        removed = tweet.delete.tweet or tweet.delete.post
        return Deleted(removed.first_id) if removed and removed.id else NOT_A_POST
    if tweet.id is None or tweet.full_text is None:
        raise Malformed("the post has no id or no text")
    retweeted = _referenced(tweet, ("retweeted", "reposted"), tweets)
    original = retweeted if retweeted and retweeted.full_text else tweet
    quoted = _referenced(original, ("quoted",), tweets) or _referenced(tweet, ("quoted",), tweets)
    text, quote_at = with_quote(x_text(original.full_text or ""), x_text(quoted.full_text or "") if quoted else None)
    metrics = original.public_metrics or tweet.public_metrics or _Metrics()
    user = tweet.author or users.get(str(tweet.author_id)) or _User()
    return checked(
        Post(
            id=tweet.first_id,
            text=text,
            created_at=_time(tweet),
            lang=language_code(original.lang or tweet.lang),
            author=user.username or (str(tweet.author_id) if tweet.author_id else None),
            followers=user.public_metrics.followers_count if user.public_metrics else None,
            retweets=metrics.repost_count if metrics.retweet_count is None else metrics.retweet_count,
            original_id=retweeted.first_id if retweeted else None,
            network="x",
            quote_at=quote_at,
        )
    )


def _referenced(tweet: _Tweet, kinds: tuple[str, ...], tweets: dict[str, _Tweet]) -> _Tweet | None:
    for reference in tweet.referenced_tweets or tweet.referenced_posts or ():
        if reference.type in kinds and reference.id is not None:
            return tweets.get(str(reference.id), reference)
    return None


def _time(tweet: _Tweet) -> datetime:
    try:
        if tweet.created_at:
            return parse_time(tweet.created_at)
        # X sends created_at only on request, but an id holds its own time.
        return from_ms(x_id_time_ms(tweet.id or ""))
    except (ValueError, OverflowError):
        raise Malformed("the post has no readable created_at") from None
