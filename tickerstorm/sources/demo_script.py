"""Writes out the made-up posts that demo.toml describes. The same script always gives the same posts."""

import functools
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.resources import files

import msgspec
from msgspec import Struct

from tickerstorm.records import NEWS, Post

_AUTHORS = 2000
_WIRE_FOLLOWERS = 250_000
# People post most around this hour, in UTC, when Brussels and New York both trade.
_BUSIEST_HOUR = 15


class _Talk(Struct):
    texts: list[str]
    endings: list[str]


class _Company(Struct):
    names: list[str]
    languages: list[str]
    posts_per_day: int


class _Scene(_Talk):
    names: list[str]
    language: str
    starts_h: float
    lasts_h: float
    posts: int
    retweeted: float


class _Spam(Struct):
    text: str
    starts_h: float
    lasts_h: float
    posts: int
    accounts: int


class _News(Struct):
    items: list[tuple[float, str, str]]


class Script(Struct):
    """The contents of demo.toml."""

    seed: int
    story_starts: datetime
    story_hours: int
    quiet_days: int
    companies: list[_Company]
    talk: dict[str, _Talk]
    scenes: list[_Scene]
    spam: _Spam
    news: _News


@functools.cache
def load_script() -> Script:
    return msgspec.toml.decode(files(__package__).joinpath("demo.toml").read_bytes(), type=Script)


def made_up_posts(script: Script) -> list[Post]:
    """The quiet days and then the story, in time order."""
    maker = _PostMaker(script)
    posts = [post for company in script.companies for post in maker.everyday(company)]
    posts += [post for scene in script.scenes for post in maker.scene(scene)]
    posts += maker.spam(script.spam)
    posts += [maker.headline(*item) for item in script.news.items]
    end = script.story_starts + timedelta(hours=script.story_hours)
    return sorted((post for post in posts if post.created_at <= end), key=lambda post: post.created_at)


class _PostMaker:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._random = random.Random(script.seed)
        self._followers = [round(10 ** self._random.gauss(2.5, 0.6)) for _ in range(_AUTHORS)]
        self._written = 0

    def everyday(self, company: _Company) -> Iterator[Post]:
        for day in range(-self._script.quiet_days, 1):
            for _ in range(company.posts_per_day):
                hour = self._random.triangular(0, 24, _BUSIEST_HOUR) - self._script.story_starts.hour
                language = self._random.choice(company.languages)
                yield self._post(self._text(self._script.talk[language], company.names), day * 24 + hour, language)

    def scene(self, scene: _Scene) -> Iterator[Post]:
        headline = scene.texts[0].format(scene.names[0])
        news = self._post(headline, scene.starts_h, scene.language, ("made_up_newswire", _WIRE_FOLLOWERS))
        yield news
        retweets = 0
        for share in sorted(self._random.random() ** 1.6 for _ in range(scene.posts - 1)):
            hour = scene.starts_h + share * scene.lasts_h
            if self._random.random() < scene.retweeted:
                retweets += 1
                retweet = self._post(headline, hour, scene.language)
                yield msgspec.structs.replace(retweet, retweets=retweets, original_id=news.id)
            else:
                yield self._post(self._text(scene, scene.names), hour, scene.language)

    def spam(self, spam: _Spam) -> Iterator[Post]:
        for count in range(spam.posts):
            text = spam.text.format(number=self._random.randrange(200, 999), link=f"{self._random.getrandbits(32):x}")
            bot = f"made_up_bot_{count % spam.accounts}", count % spam.accounts % 7
            yield self._post(text, spam.starts_h + self._random.random() * spam.lasts_h, "en", bot)

    def headline(self, hour: float, outlet: str, text: str) -> Post:
        post = self._post(text, hour, None, (outlet, 0))
        return msgspec.structs.replace(post, followers=None, retweets=None, network=NEWS)

    def _text(self, talk: _Talk, names: list[str]) -> str:
        choice = self._random.choice
        return f"{choice(talk.texts).format(choice(names))} {choice(talk.endings)}".rstrip()

    def _post(self, text: str, hour: float, language: str | None, author: tuple[str, int] | None = None) -> Post:
        if author is None:
            number = self._random.randrange(_AUTHORS)
            author = f"made_up_trader_{number}", self._followers[number]
        self._written += 1
        created_at = self._script.story_starts + timedelta(seconds=round(hour * 3600))
        return Post(f"demo-{self._written}", text, created_at, language, *author, retweets=0, network="demo")
