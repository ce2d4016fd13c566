"""A real `sparse submit` to one real cluster, whose two supervisors cannot see the checkout."""

import gzip
import json
import zipfile
from itertools import islice

import msgspec
import pytest
import redis

from stormkit.submit import BOLTS
from tests.live.bluesky_server import BlueskyServer
from tests.live.x_server import TOKEN, XServer
from tests.support import require
from tickerstorm.settings import Settings
from tickerstorm.sources.demo_script import load_script, made_up_posts
from tickerstorm.store import open_store
from tools.drill import Drill
from tools.install import install_virtualenv
from tools.rig import finished, open_rig
from tools.snapshot import Snapshot

pytestmark = pytest.mark.timeout(1200)

PASSWORD = "made-up-redis-password"


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    for program in ("java", "mvn", "lein", "redis-server"):
        require(program)
    folder = tmp_path_factory.mktemp("storm")
    secrets = {"TICKERSTORM_REDIS_PASSWORD": PASSWORD, "TICKERSTORM_X_TOKEN_FILE": str(folder / "x-token")}
    with open_rig(folder, secrets) as rig:
        yield rig


@pytest.fixture(autouse=True)
def _no_topology_left(rig):
    yield
    rig.kill()


@pytest.fixture
def status(cli):
    return lambda where: cli("status", "--store", where["store"], "--set", f"redis_prefix={where['redis_prefix']}")


def all_that_storm_holds(rig):
    """The logs, and every jar and configuration that Nimbus was sent."""
    held = [rig.logs().encode()]
    for blob in (rig.cluster.folder / "nimbus" / "data" / "blobs").glob("*/data_*/data"):
        if zipfile.is_zipfile(blob):
            with zipfile.ZipFile(blob) as jar:
                held += map(jar.read, jar.namelist())
        else:
            held.append(gzip.decompress(blob.read_bytes()))
    assert len(held) > 10
    assert any(b"tickerstorm.plan" in part and b"redis_prefix" in part for part in held[1:] if part.startswith(b"{"))
    return b"".join(held).decode(errors="replace")


def test_real_tweets_through_two_tasks_of_every_bolt_reach_a_subscriber_and_give_the_embedded_board(
    rig, public_data, tmp_path
):
    recording, words = rig.folder / "tweets.jsonl", tmp_path / "my words.tsv"
    with gzip.open(public_data / "market" / "tweets.jsonl.gz") as tweets:
        recording.write_bytes(b"".join(islice(tweets, 4000)) + b'{"cut": "of')
    words.write_text("word\tvalue\nstock\t-3\n")
    settings = {"model": "words", "words_file": words, "follower_weight": 0.5}
    embedded = f"sqlite:///{tmp_path / 'embedded.db'}"
    rig.run("tickerstorm", "replay", recording, store=embedded, **settings)

    where, store = rig.fresh_store()
    client = redis.Redis.from_url(where["store"])
    client.execute_command("ACL", "SETUSER", "storm", "on", f">{PASSWORD}", "~*", "&*", "+@all")
    where["store"] = where["store"].replace("//", f"//storm:{PASSWORD}@")
    with client, client.pubsub(ignore_subscribe_messages=True) as subscriber:
        subscriber.psubscribe(f"{where['redis_prefix']}:scores:AAPL")
        parallelism = ",".join(f"{bolt}=2" for bolt in BOLTS)
        said = rig.submit(source=recording, batch_size=200, parallelism=parallelism, **settings, **where)
        words.unlink()
        rig.until(lambda: finished(store))
        subscriber.get_message(timeout=5)
        heard = [json.loads(message["data"]) for message in iter(lambda: subscriber.get_message(timeout=1), None)]
        assert "storm" in {connection["user"] for connection in client.client_list()}

    with open_store(Settings(store=embedded)) as reference:
        assert Snapshot(store).against(Snapshot(reference)) == (0, 0, [])
        assert store.counts() == reference.counts()
        assert store.header().scorer == reference.header().scorer
    apple = next(update for update in store.latest() if update.company == "AAPL")
    assert [update["seq"] for update in heard] == list(range(1, apple.seq + 1))
    assert (heard[-1]["score"], heard[-1]["mentions"]) == (apple.score, apple.mentions)
    assert len(rig.workers()) == 2
    assert len(rig.processes("streamparse_run")) == 1 + 2 * len(BOLTS)
    assert PASSWORD not in said + all_that_storm_holds(rig)


def test_x_and_bluesky_feed_one_store_with_the_default_model_and_a_new_token_needs_no_resubmit(rig, status):
    where, store = rig.fresh_store()
    token = rig.folder / "x-token"
    token.write_text("revoked-token")

    def scores():
        return {update.company: (update.mentions, update.score > 0) for update in store.latest()}

    with XServer() as x, BlueskyServer() as bluesky:
        addresses = {"x_url": x.url, "bluesky_url": bluesky.url, "bluesky_api_url": bluesky.api.url}
        bluesky.post("Lovely weather today")
        bluesky.repost(bluesky.post("$AAPL beats estimates and raises its outlook", followers=5000))
        x.post("$TSLA plunges after it misses estimates badly")
        rig.submit("-e", "local", source="bluesky,x", watch="AAPL,TSLA", **addresses, **where)

        rig.until(lambda: scores() == {"AAPL": (2, True)})
        rig.until(lambda: "The source x has failed" in status(where).output)
        token.write_text(TOKEN)
        rig.until(lambda: scores() == {"AAPL": (2, True), "TSLA": (1, False)})
        rig.until(lambda: status(where).exit_code == 0 and set(store.notes("positions")) == {"x", "bluesky"})

        assert store.header().scorer.startswith(Settings().model)
        assert not any(secret in all_that_storm_holds(rig) for secret in (TOKEN, "revoked-token"))
        rig.kill()


def test_the_production_env_plays_the_demo_and_status_names_a_virtualenv_that_differs(rig, status):
    virtualenv = rig.folder / "virtualenvs" / "company_scores"
    (virtualenv / "cython-0.1.dist-info").mkdir(parents=True)
    (virtualenv / "cython-0.1.dist-info" / "METADATA").write_text("Name: cython\nVersion: 0.1\n")
    (virtualenv / "bin").mkdir()
    runner = virtualenv / "bin" / "streamparse_run"
    runner.write_text(f'#!/bin/sh\nPYTHONPATH="{virtualenv}" exec "{install_virtualenv()}/bin/streamparse_run" "$@"\n')
    runner.chmod(0o755)
    config = rig.project / "config.production.json"
    text = config.read_text().replace("/opt/virtualenvs", str(virtualenv.parent))
    config.write_text(text.replace('"nimbus": "nimbus"', '"nimbus": "127.0.0.1"'))

    where, store = rig.fresh_store()
    rig.submit("--config", config.name, source="demo", speed=0, model="words", **where)
    rig.until(lambda: finished(store))
    assert {update.mode for update in store.latest()} == {"demo"}
    assert "cython is 0.1, not" in rig.until(lambda: (result := status(where)).exit_code and result.output)


def test_a_killed_worker_a_redis_outage_and_a_raising_post_lose_nothing_and_double_nothing(rig):
    recording = rig.folder / "made-up.jsonl"
    posts = made_up_posts(load_script())[-4000:]
    recording.write_bytes(msgspec.json.Encoder().encode_lines(posts))
    drill = Drill(rig, recording, posts=None, outage_s=5, batch_size=10)
    assert drill.worker().verdict == (0, 0, [])
    assert drill.redis().verdict == (0, 0, [])
