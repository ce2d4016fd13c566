"""Texts expire by the clock. So a kept store has its expiry times a century ahead, and a test brings them back."""

import sqlite3
from contextlib import closing

import redis

A_CENTURY_S = 100 * 365 * 86_400


def move_in_sqlite(path, by_s):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE post_texts SET expires = expires + ?", (by_s,))


def move_in_redis(url, by_s):
    with redis.Redis.from_url(url) as client, client.pipeline(transaction=False) as pipe:
        keys = client.keys()
        for key in keys:
            pipe.expiretime(key)
        for key, at in zip(keys, pipe.execute(), strict=True):
            if at > 0:
                pipe.expireat(key, at + int(by_s))
        pipe.execute()
