"""Has a release write its stores and say what its manual shows: `python -m tests.release.record COMMIT PYTHON`.

PYTHON is an interpreter in which that commit is installed. The files go to the folder COMMIT beside this one. The
release also opens the stores of earlier ones, and answers the queries that those could not.
"""

import csv
import json
import lzma
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import redis

from tests.release import expiry, made_up
from tests.support import RedisServer, eventually

HERE = Path(__file__).parent

PERIOD = "--since 2026-02-01 --until 2026-03-05"


def queries(companies):
    """The commands whose output is kept."""
    yield from ("board", "alerts", "events", "alerts F", "events UMI.BR")
    for company in companies:
        yield from (f"history {company} --interval {interval} {PERIOD}" for interval in ("day", "hour"))
        yield f"history {company} --interval minute --since 2026-03-05 --until 2026-03-05"
    for company in ("F", "NVDA", "PROX.BR", "UMI.BR"):
        yield f"topics {company} --since 2026-03-05 --until 2026-03-05 --limit 10"
    yield f"topics AMD {PERIOD} --limit 10"
    yield from (f"export signals --interval {interval} {PERIOD}" for interval in ("hour", "day", "session"))
    yield "export signals --interval minute --since 2026-03-05T19:00 --until 2026-03-05"
    yield f"export alerts {PERIOD}"
    yield "export mentions --since 2026-03-05T18:00 --until 2026-03-05"


def arguments_of(query):
    return query.split() if query.startswith("export") else [*query.split(), "--json"]


def answer_in(query, output):
    return list(csv.DictReader(output.splitlines())) if query.startswith("export") else json.loads(output)


def read(path):
    return lzma.decompress(path.read_bytes())


def keep(path, data):
    path.write_bytes(lzma.compress(data, preset=9 | lzma.PRESET_EXTREME))


def has_open_tail(store, company):
    if store.startswith("redis"):
        with redis.Redis.from_url(store) as client:
            return bool(client.keys(f"*:tail:{company}"))
    with closing(sqlite3.connect(store.removeprefix("sqlite:///"))) as db:
        return (company,) in db.execute("SELECT company FROM series WHERE series = 'tail'").fetchall()


class Release:
    def __init__(self, python, scratch):
        self._python, self._scratch = python, scratch

    def run(self, *arguments, input=None):
        # Away from the checkout, whose own package would be imported first.
        options = {"cwd": self._scratch, "input": input, "text": True}
        return subprocess.run([self._python, *arguments], check=True, stdout=subprocess.PIPE, **options).stdout

    def ask(self, query, store, input=None):
        return answer_in(query, self.run("-m", "tickerstorm", *arguments_of(query), "--store", store, input=input))

    def answers(self, store, known):
        companies = sorted(update["company"] for update in self.ask("board", store))
        return known | {query: self.ask(query, store) for query in queries(companies) if query not in known}

    def fill(self, store):
        """Plays the demo, a user's file and then live news and filings, all under the default settings."""

        def mentions():
            return sum(update["mentions"] for update in self.ask("board", store))

        self.ask("demo --no-serve --speed 0", store)
        self.ask("replay - --take-store", store, "\n".join(map(json.dumps, [made_up.OWN_POST, made_up.X_POST])))
        expected = mentions() + len(made_up.NEWS) + len(made_up.FILINGS)
        command = [self._python, "-m", "tickerstorm", "run", "--source", "news,edgar", "--no-serve", "--take-store"]
        with made_up.outlets() as (feeds, edgar):
            environment = os.environ | feeds.environment | edgar.environment | {"TICKERSTORM_STORE": store}
            with subprocess.Popen(command, cwd=self._scratch, env=environment) as live:
                try:
                    eventually(lambda: mentions() == expected, 90)
                    time.sleep(3)
                    made_up.publish(feeds, *made_up.LAST_NEWS)
                    eventually(lambda: has_open_tail(store, "BA"))
                finally:
                    live.kill()


def record_stores(release, folder, scratch):
    sqlite = f"sqlite:///{scratch / 'store.db'}"
    release.fill(sqlite)
    keep(folder / "sqlite-outputs.json.xz", json.dumps(release.answers(sqlite, {})).encode())
    expiry.move_in_sqlite(scratch / "store.db", expiry.A_CENTURY_S)
    keep(folder / "store.db.xz", (scratch / "store.db").read_bytes())
    with RedisServer(scratch, "--rdbcompression", "no") as server, redis.Redis(port=server.port) as client:
        # A Redis reads the dumps of older ones, never of newer ones.
        assert client.info()["redis_version"].startswith("7.0."), "record with Redis 7.0, the oldest that is supported"
        release.fill(server.url)
        keep(folder / "redis-outputs.json.xz", json.dumps(release.answers(server.url, {})).encode())
        expiry.move_in_redis(server.url, expiry.A_CENTURY_S)
        client.save()
    keep(folder / "dump.rdb.xz", (scratch / "dump.rdb").read_bytes())
    (folder / "written_at.txt").write_text(f"{time.time():.0f}\n")


def record_answers_on(release, earlier, scratch):
    scratch.mkdir()
    for name in ("store.db", "dump.rdb"):
        (scratch / name).write_bytes(read(earlier / f"{name}.xz"))
    with RedisServer(scratch, "--appendonly", "no") as server:
        for kind, store in {"sqlite": f"sqlite:///{scratch / 'store.db'}", "redis": server.url}.items():
            outputs = earlier / f"{kind}-outputs.json.xz"
            keep(outputs, json.dumps(release.answers(store, json.loads(read(outputs)))).encode())


def record_interface(release, folder, scratch):
    """Keeps what the release offers, as far as its manual names it."""
    everything = ["git", "grep", "-hI", "", folder.name, "--", "README.md", "docs"]
    words = set(re.findall(r"[\w-]+", subprocess.check_output(everything, cwd=HERE.parents[1], text=True)))

    def shown(named):
        return {name: one for name, one in named.items() if re.findall(r"[\w-]+", name)[-1] in words}

    offered = json.loads(release.run(HERE / "interface.py", f"sqlite:///{scratch / 'empty.db'}"))
    parts = {
        "commands": {name: one | {"flags": shown(one["flags"])} for name, one in shown(offered["commands"]).items()},
        "settings": shown(offered["settings"]),
        "routes": {route: shown(parameters) for route, parameters in shown(offered["routes"]).items()},
        "messages": offered["messages"],
    }
    lines = [
        f'"{part}": {{\n' + ",\n".join(f" {json.dumps(name)}: {json.dumps(one)}" for name, one in items.items()) + "\n}"
        for part, items in parts.items()
    ]
    (folder / "interface.json").write_text("{" + ",\n".join(lines) + "}\n", encoding="utf-8")


def main(commit, python):
    folder = HERE / commit
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        release = Release(python, scratch)
        record_stores(release, folder, scratch)
        record_interface(release, folder, scratch)
        for earlier in {path.parent for path in HERE.glob("*/store.db.xz")} - {folder}:
            record_answers_on(release, earlier, scratch / earlier.name)


if __name__ == "__main__":
    main(*sys.argv[1:])
