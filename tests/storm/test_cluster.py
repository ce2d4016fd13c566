"""A real `sparse submit` to one real cluster, whose two supervisors cannot see the checkout."""

import gzip
import json
import zipfile
from contextlib import ExitStack
from itertools import islice
from types import SimpleNamespace

import msgspec
import pytest
import redis

from stand_ins.bluesky_server import BlueskyServer
from stand_ins.edgar_server import CONTACT, EdgarServer
from stand_ins.feed_server import FeedServer
from stand_ins.halts_server import HaltsServer
from stand_ins.phone_server import SECRET, PhoneServer
from stand_ins.tickertick_server import TickerTickServer
from stand_ins.x_server import TOKEN, XServer
from stormkit.parallelism import BOLTS
from tests.live.test_plugins import EXAMPLES
from tests.support import require, run_cli
from tickerstorm.settings import Settings
from tickerstorm.sources.demo_script import load_script, made_up_posts
from tickerstorm.store import open_store
from tools.drill import Drill
from tools.faults import FAULTS
from tools.install import install_virtualenv
from tools.rig import finished, open_rig
from tools.snapshot import Snapshot
from tools.subscriber import Subscriber

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

PASSWORD = "made-up-redis-password"
WAIT_S = 120
SOURCES = "news", "halts", "tickertick", "bluesky", "edgar"
BOEING = "Boeing shares plunge 15% after a profit warning"
FORD = "Morgan Stanley downgrades Ford Motor to underweight and cuts its price target"
FIRST_MENTIONS = {"AAPL": 2, "BA": 1, "PFE": 1, "INTC": 1, "NVDA": 1, "KO": 1}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    for program in ("java", "mvn", "lein", "redis-server"):
        require(program)
    folder = tmp_path_factory.mktemp("storm")
    secrets = {"TICKERSTORM_REDIS_PASSWORD": PASSWORD, "TICKERSTORM_X_TOKEN_FILE": str(folder / "x-token")}
    secrets["TICKERSTORM_NOTIFY_URL_FILE"] = str(folder / "notify-url")
    with open_rig(folder, secrets) as rig:
        # The manual's plug-ins, which travel in the jar.
        (rig.project / "src" / "desk.py").write_text(EXAMPLES["python"])
        (rig.project / "src" / "notes.txt").write_text("$KO beats estimates and raises its outlook\n")
        yield rig


@pytest.fixture(autouse=True)
def _no_topology_left(rig, request):
    yield
    if "live" not in request.fixturenames:
        rig.kill()


@pytest.fixture
def status(cli):
    return lambda where: cli("status", "--store", where["store"], "--set", f"redis_prefix={where['redis_prefix']}")


def all_that_storm_holds(rig):
    """The logs, and every jar and configuration that Nimbus was sent, but for the encoders' weights."""
    held = [rig.logs().encode()]
    for blob in (rig.cluster.folder / "nimbus" / "data" / "blobs").glob("*/data_*/data"):
        if zipfile.is_zipfile(blob):
            with zipfile.ZipFile(blob) as jar:
                held += [jar.read(name) for name in jar.namelist() if not name.endswith(".onnx")]
        else:
            held.append(gzip.decompress(blob.read_bytes()))
    assert len(held) > 10
    assert any(b"tickerstorm.plan" in part and b"redis_prefix" in part for part in held[1:] if part.startswith(b"{"))
    return b"".join(held).decode("latin-1")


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
    rights = f"~{where['redis_prefix']}:* &{where['redis_prefix']}:* +@all -@dangerous".split()
    client.execute_command("ACL", "SETUSER", "storm", "on", f">{PASSWORD}", *rights)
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


@pytest.fixture(scope="class")
def live(rig):
    """One topology with the default model, on the default sources, X and a plug-in, each with a stand-in."""
    where, store = rig.fresh_store()
    with ExitStack() as stack:
        servers = {"x": XServer, "bluesky": BlueskyServer, "news": FeedServer, "edgar": EdgarServer}
        servers |= {"halts": HaltsServer, "tickertick": TickerTickServer, "phone": PhoneServer}
        live = SimpleNamespace(**{name: stack.enter_context(server()) for name, server in servers.items()})
        live.where, live.store, live.subscriber = where, store, stack.enter_context(Subscriber(store))
        live.flags = "--store", where["store"], "--set", f"redis_prefix={where['redis_prefix']}"
        (rig.folder / "x-token").write_text("revoked-token")
        (rig.folder / "notify-url").write_text(live.phone.address)
        assert run_cli("watchlist", "add", *FIRST_MENTIONS, "TSLA", *live.flags).exit_code == 0

        live.bluesky.post("Lovely weather today")
        live.bluesky.repost(live.bluesky.post("$AAPL beats estimates and raises its outlook", followers=5000))
        live.x.post("$TSLA plunges after it misses estimates badly")
        live.news.publish(BOEING)
        live.edgar.file("PFIZER INC", 78003, ["1.03"])
        live.halts.halt("INTC", "T1")
        live.tickertick.publish("Nvidia shares plunge 20% after it cuts its forecast", ["nvda"])
        urls = {f"{name}_url": getattr(live, name).url for name in ("x", "bluesky", "edgar", "halts", "tickertick")}
        urls |= {"bluesky_api_url": live.bluesky.api.url, "feeds": live.news.address()}
        source = f"{Settings().source},x,desk:Notes"
        stack.callback(rig.kill)
        rig.submit("-e", "local", source=source, contact=CONTACT, feed_interval_s=1, **urls, **where)

        live.mentions = lambda: {company: one.mentions for company, one in live.subscriber.board.copy().items()}
        live.alerted = lambda rule: sorted(one.company for one in live.subscriber.alerts if one.rule == rule)
        rig.until(lambda: live.mentions().keys() >= FIRST_MENTIONS.keys() and live.mentions()["AAPL"] > 1)
        yield live


class TestLiveSources:
    """These share one topology, since a submit takes half a minute."""

    def test_each_source_reaches_a_subscriber_once_and_each_outlet_raises_an_alert(self, rig, live):
        assert live.mentions().items() >= FIRST_MENTIONS.items()
        assert live.subscriber.board["AAPL"].score > 0 > live.subscriber.board["BA"].score
        rig.until(lambda: set(live.alerted("breaking-news")) >= {"BA", "INTC", "NVDA", "PFE"}, WAIT_S)
        assert len(live.alerted("breaking-news")) == len(set(live.alerted("breaking-news")))
        assert live.store.header().scorer.startswith(Settings().model)

    def test_a_new_token_needs_no_resubmit(self, rig, live, status):
        rig.until(lambda: "The source x has failed" in status(live.where).output, WAIT_S)
        (rig.folder / "x-token").write_text(TOKEN)
        rig.until(lambda: live.mentions().get("TSLA") == 1, WAIT_S)
        rig.until(lambda: status(live.where).exit_code == 0, WAIT_S)
        assert {beat.source.name for beat in live.store.heartbeats()} == {*SOURCES, "x", "desk"}

    def test_a_stored_watchlist_and_rule_reach_the_running_topology_and_the_alert_a_phone(self, rig, live):
        for change in (("rules", "add", "brokers", "--events", "analyst"), ("watchlist", "add", "Ford")):
            assert run_cli(*change, *live.flags).exit_code == 0
        rig.until(lambda: any("f" in tickers for _, tickers in live.tickertick.requests), WAIT_S)
        live.news.publish(FORD)
        rig.until(lambda: live.alerted("brokers") == ["F"], WAIT_S)
        rig.until(lambda: FORD in str(live.phone.messages), WAIT_S)

    def test_no_secret_is_in_a_log_a_jar_or_the_configuration(self, rig, live):
        held = all_that_storm_holds(rig)
        assert not any(secret in held for secret in (TOKEN, "revoked-token", SECRET))

    def test_an_emptied_redis_gets_again_what_the_feeds_still_list(self, rig, live):
        rig.empty_redis()
        rig.until(
            lambda: {(one.company, one.mentions) for one in live.store.latest()} >= {("BA", 1), ("PFE", 1)}, WAIT_S
        )
        assert live.subscriber.told_of_loss


def test_the_production_env_plays_the_demo_fused_with_a_plug_in_model_and_status_names_an_odd_virtualenv(rig, status):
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
    rig.submit("--config", config.name, source="demo", speed=0, model="desk:Signs", fuse_bolts=True, **where)
    rig.until(lambda: finished(store))
    assert {update.mode for update in store.latest()} == {"demo"}
    assert store.header().scorer.startswith("signs-1")
    running = {process.cmdline()[-1].rpartition(".")[2] for process in rig.processes("streamparse_run")}
    assert running == {"PostSpout", "FusedBolt", "PublishBolt"}
    assert "cython is 0.1, not" in rig.until(lambda: (result := status(where)).exit_code and result.output)


@pytest.fixture(scope="module")
def drill(rig):
    recording = rig.folder / "made-up.jsonl"
    recording.write_bytes(msgspec.json.Encoder().encode_lines(made_up_posts(load_script())[-3000:]))
    # Small batches make a short recording outlast the faults.
    return Drill(rig, recording, posts=None, outage_s=3, batch_size=3)


def test_an_emptied_redis_a_killed_worker_an_outage_and_a_raising_post_lose_nothing_and_double_nothing(drill):
    outcome = drill.run(FAULTS["emptied"], FAULTS["worker"], FAULTS["redis"], timed=False)
    assert (outcome.verdict, outcome.told) == ((0, 0, []), True)


def test_a_redis_cluster_that_is_resharded_and_loses_commits_in_a_failover_gets_them_again_and_says_so(drill):
    outcome = drill.run(FAULTS["resharding"], FAULTS["lossy_failover"], timed=False)
    assert (outcome.verdict, outcome.told) == ((0, 0, []), True)
