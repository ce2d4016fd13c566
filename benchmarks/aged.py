"""Stores with four weeks of history for 1,000 companies, filled by this checkout's code or by that of any commit.

Filling one takes minutes, so they are kept in the folder that `BENCHMARK_CACHE` names, if it is set. Delete
`today.*` there after a change to what is stored.
"""

import os
import random
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate, count
from pathlib import Path

import redis

from benchmarks import inputs
from benchmarks.cpu import cpu_s
from tickerstorm.companies import load_registry
from tickerstorm.settings import Settings
from tools.install import CHECKOUT, run
from tools.redis_server import RedisServer

TODAY = "today"

COMPANIES = 1000
HISTORY_POSTS = 150_000
WEEKS = timedelta(weeks=4)

_CASHTAG = re.compile(r"\$[A-Za-z][\w.]*")


@cache
def _material() -> tuple[list[str], list[str], list[str]]:
    """The tickers, the English market tweets that have one cashtag, and the words of those."""
    tickers = [one.id for one in load_registry(Settings()) if one.id.isalpha() and len(one.id) == 4][:COMPANIES]
    texts = [t["text"] for t in inputs.tweets(2) if t.get("lang") == "en" and "retweeted_status" not in t]
    texts = [text for text in texts if len(_CASHTAG.findall(text)) == 1]
    return (
        tickers,
        texts,
        sorted({word for text in texts for word in text.split() if word.isalpha() and word.islower()}),
    )


def posts(number: int, start: datetime, span: timedelta) -> Iterator[inputs.Tweet]:
    """Real tweets, each with two more words and another cashtag. The n-th company gets 1/n as many as the first."""
    tickers, texts, words = _material()
    rng, shares = random.Random(f"{number} {span}"), list(accumulate(1 / n for n in range(1, len(tickers) + 1)))
    for n, ticker in zip(count(), rng.choices(tickers, cum_weights=shares, k=number)):
        yield {
            "id": f"{start.timestamp():.0f}-{n}",
            "text": f"{' '.join(rng.sample(words, 2))} {_CASHTAG.sub(f'${ticker}', rng.choice(texts))}",
            "created_at": (start + span * n / number).isoformat(),
            "lang": "en",
            "author": f"a{rng.randrange(200_000)}",
            "followers": round(10 ** rng.uniform(1, 4)),
        }


def _name_of(code: str) -> str:
    """What the cache calls it. A branch's name would come to mean other code."""
    return code if code == TODAY else run("git", "rev-parse", "--short", f"{code}^{{commit}}", cwd=CHECKOUT).strip()


class Aged:
    """`code` is `TODAY` or a commit. Each store that this gives is a fresh copy, in the mode `replay`."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._cache = Path(os.environ.get("BENCHMARK_CACHE") or scratch / "cache")
        self._cache.mkdir(parents=True, exist_ok=True)
        self._copies = count()
        self.history = self._cache / "history.jsonl.gz"
        if not self.history.exists():
            inputs.write(self.history, posts(HISTORY_POSTS, datetime.now(UTC).replace(microsecond=0) - WEEKS, WEEKS))
        self.end = datetime.fromtimestamp(self.history.stat().st_mtime, UTC)
        """A time just after the history's last post."""

    def checkout(self, commit: str) -> Path:
        """The files of a commit, with a virtualenv of its own in `.venv`."""
        folder = self._cache / _name_of(commit)
        if not (folder / ".venv/bin/tickerstorm").exists():
            folder.mkdir(exist_ok=True)
            run("git", "archive", "--output", archive := self._scratch / "commit.tar", commit, cwd=CHECKOUT)
            run("tar", "-xf", archive, cwd=folder)
            run(sys.executable, "-m", "venv", "--without-pip", folder / ".venv")
            options = "--system-certs", "--compile-bytecode", "--python", ".venv", "-r", "requirements.txt", "-e", "."
            run(sys.executable, "-m", "uv", "pip", "install", *options, cwd=folder)
        return folder

    def tickerstorm(self, code: str) -> list[str]:
        if code == TODAY:
            return [sys.executable, "-m", "tickerstorm"]
        return [str(self.checkout(code) / ".venv/bin/tickerstorm")]

    def replay_cpu_s(self, code: str, path: Path, url: str, *settings: str) -> float:
        """The CPU time of a whole replay with `words` in one process."""
        flags = ["--model", "words", "--jobs", "1", "--json", "--store", url, *(f"--set={one}" for one in settings)]
        return cpu_s(*self.tickerstorm(code), "replay", path, *flags)

    def _fill(self, code: str, url: str) -> None:
        # A replay keeps every minute's bar unless it is told otherwise, and a live store does not.
        self.replay_cpu_s(code, self.history, url, "minute_retention_days=3")

    def dump(self, code: str) -> Path:
        """Redis's dump.rdb of the aged store."""
        dump = self._cache / f"{_name_of(code)}.rdb"
        if not dump.exists():
            with RedisServer(folder := self._scratch / f"filling-{dump.stem}", "--appendonly", "no") as server:
                self._fill(code, server.url)
                redis.Redis.from_url(server.url, socket_timeout=None).save()
            shutil.move(folder / "dump.rdb", dump)
        return dump

    @contextmanager
    def redis(self, code: str) -> Iterator[str]:
        (folder := self._scratch / f"redis-{next(self._copies)}").mkdir()
        shutil.copy(self.dump(code), folder / "dump.rdb")
        with RedisServer(folder, "--appendonly", "no") as server:
            yield server.url
        shutil.rmtree(folder)

    @contextmanager
    def sqlite(self, code: str) -> Iterator[str]:
        kept, copy = self._cache / f"{_name_of(code)}.db", self._scratch / f"copy-{next(self._copies)}.db"
        if not kept.exists():
            self._fill(code, f"sqlite:///{copy}")
            shutil.move(copy, kept)
        shutil.copy(kept, copy)
        yield f"sqlite:///{copy}"
        copy.unlink()
