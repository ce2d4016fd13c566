"""The `run` command as a user meets it: a real process and store, against the stand-in servers."""

import json
import signal
import time

import pytest

from tests.support import eventually
from tickerstorm.settings import Settings
from tickerstorm.store import open_store


@pytest.fixture
def store(store_url, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_STORE", store_url)
    with open_store(Settings.load()) as opened:
        yield opened


def await_mentions(store, **expected):
    eventually(lambda: {update.company: update.mentions for update in store.latest()} == expected, 60)


def interrupt(process):
    process.send_signal(signal.SIGINT)
    log = process.communicate(timeout=60)[1]
    assert process.returncode in (0, 130)
    assert "Traceback" not in log
    return log


def figures(output):
    ignored = ("mode", "epoch", "seq", "stale")
    return [{name: value for name, value in update.items() if name not in ignored} for update in json.loads(output)]


def test_bluesky_resumes_after_a_kill_and_its_recording_replays_to_the_same_board(bluesky, store, run, cli, tmp_path):
    now = time.time()
    bluesky.post("Lovely weather today", at=now - 9000)
    uri = bluesky.post("$AAPL beats estimates, strong growth", followers=90_000, at=now - 3600)
    bluesky.repost(uri, at=now - 3500)
    bluesky.post("$TSLA plunges after a terrible quarter", "did:plc:carol", followers=12, at=now - 60)
    first = run("--source", "bluesky", "--record", tmp_path / "recording")
    await_mentions(store, AAPL=2, TSLA=1)
    eventually(lambda: int(store.notes("positions").get("bluesky", 0)) > (now - 61) * 1e6)
    first.kill()
    first.wait()

    bluesky.post("$AAPL warns of weak demand", "did:plc:dave", followers=700)
    second = run("--source", "bluesky", "--record", tmp_path / "recording")
    await_mentions(store, AAPL=3, TSLA=1)
    interrupt(second)
    assert int(bluesky.connects[-1]["cursor"][0]) / 1e6 == pytest.approx(now - 65, abs=0.01)

    replayed = cli("replay", tmp_path / "recording", "--json", "--store", f"sqlite:///{tmp_path / 'replay.db'}")
    assert figures(replayed.stdout) == figures(cli("board", "--json").stdout)


def test_x_keeps_its_posts_and_its_spending_through_a_kill(x, store, run, cli):
    arguments = ("--source", "x", "--watch", "AAPL", "--set", "x_daily_budget_usd=0.075")
    x.post("$AAPL beats estimates", id=1)
    x.post("$AAPL beats estimates, edited", id=2, edit_history_tweet_ids=["1", "2"])
    x.post("$AAPL soars", id=3)
    first = run(*arguments)
    eventually(lambda: json.loads(store.notes("x").get("spending", "{}")).get("posts") == 3, 60)
    first.kill()
    first.wait()
    eventually(lambda: not x.connected)

    for number in range(10):
        x.post(f"$AAPL gains {number}%")
    second = run(*arguments)
    await_mentions(store, AAPL=4)
    eventually(lambda: [beat.source.state for beat in store.heartbeats()] == ["budget-spent"])
    assert "0.075" in cli("status", "--json").stdout
    assert "$0.075, is spent on 5 posts" in interrupt(second)
    assert not [key for key in store.notes("x") if key.startswith("post:")]


def test_both_sources_feed_one_store_and_a_deletion_removes_the_text(x, bluesky, store, run):
    x.post("$AAPL beats estimates")
    uri = bluesky.post("$AAPL plunges")
    process = run("--source", "bluesky,x", "--watch", "AAPL,TSLA")
    await_mentions(store, AAPL=2)
    assert store.texts([uri])
    bluesky.delete(uri)
    eventually(lambda: not store.texts([uri]))
    interrupt(process)
    await_mentions(store, AAPL=2)


def test_a_bad_token_ends_the_run_with_its_cure(x, cli):
    refused, x.token = x.token, "another"
    result = cli("run", "--source", "x", "--watch", "AAPL", "--model", "words", "--no-serve")
    assert result.exit_code == 1
    assert result.stderr.count("X refused the bearer token (401)") == 1
    assert refused not in result.output


def test_a_dry_run_prints_the_rules_and_leaves_x_alone(x, cli):
    result = cli("run", "--source", "x", "--watch", "AAPL,Umicore", "--dry-run")
    assert result.exit_code == 0
    assert "$AAPL" in result.stdout
    assert '"Umicore"' in result.stdout
    assert not x.rules
    assert not x.connects


def test_news_and_filings_run_together_and_status_names_a_broken_feed(news, edgar, store, run, cli, monkeypatch):
    for outlet in ("wire", "daily", "herald", "post", "times"):
        news.publish(f"Nvidia shares soar after a strong quarter - {outlet.capitalize()}", outlet)
    news.publish("Quarterly profit plunges as demand weakens", tickers=["Brussels:UMI"])
    news.answers["broken"] = b"<html></html>"
    edgar.file("NVIDIA CORP", 1045810, ["5.02"])
    for name, value in news.environment.items():
        monkeypatch.setenv(name, value)
    process = run("--source", "news,edgar")
    eventually(lambda: len(store.notes("seen:news")) == 6 and store.notes("seen:edgar"), 60)
    eventually(lambda: "/broken.xml): it is not RSS or Atom" in cli("status").stdout)
    interrupt(process)
    scores = {update.company: update.score for update in store.latest()}
    assert scores["NVDA"] > 0 > scores["UMI.BR"]
    assert "personnel" in cli("events", "NVDA").stdout
    story = json.loads(cli("stories", "NVDA", "--json").stdout)[0]
    assert (story["text"], story["posts"], story["authors"]) == ("Nvidia shares soar after a strong quarter", 5, 5)
