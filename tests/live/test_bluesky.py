import json
import re
import time

import pytest

from stand_ins.bluesky_server import POST, REPOST, BlueskyServer
from stand_ins.http_server import self_signed
from tests.live.support import stays, watch
from tests.support import eventually, free_port, require
from tickerstorm.settings import Settings
from tickerstorm.sources.bluesky import BlueskySource, profiles, source
from tickerstorm.sources.bluesky.source import API, HOSTS, REWIND_S, addresses


@pytest.fixture
def patient(monkeypatch):
    """Posts wait for their followers however busy the machine is."""
    monkeypatch.setattr(source, "FOLLOWERS_WAIT_S", 600)


def test_a_first_run_fills_in_the_last_hours(bluesky, start_bluesky, clock):
    bluesky.post("$AAPL too long ago", at=clock.now - 4 * 3600)
    uri = bluesky.post("$AAPL this morning", at=clock.now - 2 * 3600, createdAt="1999-01-01T00:00:00Z")
    [post] = start_bluesky().read(1)
    assert (post.id, post.created_at.timestamp(), post.lang) == (uri, clock.now - 2 * 3600, "en")
    assert bluesky.connects[0]["wantedCollections"] == [POST, REPOST]


def test_with_no_backfill_it_starts_from_now(bluesky, start_bluesky):
    bluesky.post("$AAPL before")
    reader = start_bluesky(bluesky_backfill_h=0)
    reader.state("running")
    bluesky.post("$AAPL after")
    assert reader.read(1)[0].text == "$AAPL after"


def test_the_position_advances_when_nothing_is_kept(bluesky, start_bluesky, clock):
    for age_s in (7200, 3600):
        bluesky.post("Lovely weather today", at=clock.now - age_s)
    reader = start_bluesky()
    reader.until(lambda: reader.dropped["no-company"] == 2)
    assert reader.position == str(int(clock.now - 3600) * 10**6)
    assert reader.hours == {clock.now // 3600 - 2, clock.now // 3600 - 1}
    assert not reader.posts


def test_a_watchlist_narrows_what_is_kept(bluesky, start_bluesky):
    bluesky.post("$TSLA is down")
    bluesky.post("$AAPL is up")
    reader = start_bluesky(watch="AAPL")
    assert [post.text for post in reader.read(1)] == ["$AAPL is up"]
    assert reader.dropped == {"no-company": 1}


def test_it_resumes_just_before_its_position_without_counting_twice(bluesky, start_bluesky, clock):
    saved = clock.now - 10 * 3600
    bluesky.post("$AAPL long committed", at=saved - 60)
    bluesky.post("Counted already", at=saved)
    bluesky.post("$AAPL out of order", at=saved - 1)
    bluesky.post("$AAPL new", at=saved + 60)
    reader = start_bluesky(position=str(int(saved) * 10**6))
    assert [post.text for post in reader.read(2)] == ["$AAPL out of order", "$AAPL new"]
    assert not reader.dropped


def test_a_position_older_than_the_history_is_reported(start_bluesky, clock):
    reader = start_bluesky(position=str(int(clock.now - 30 * 3600) * 10**6))
    assert "6.0 hours since it was last read are lost" in reader.state("running")
    clock.now += 3601
    reader.until(lambda: not reader.state("running"))


def test_posts_go_on_when_the_clock_is_set_back(bluesky, start_bluesky, clock):
    reader = start_bluesky()
    reader.state("running")
    clock.now -= 7200
    bluesky.post("$AAPL beats estimates")
    assert reader.read(1) and not reader.dropped


def test_the_stream_follows_the_stored_watchlist(bluesky, start_bluesky, notebook):
    watch(notebook, "TSLA")
    bluesky.post("$AAPL beats estimates")
    reader = start_bluesky()
    reader.until(lambda: reader.dropped["no-company"])
    assert not reader.posts
    watch(notebook, "AAPL")
    reader.until(lambda: bluesky.post("$AAPL beats estimates") and reader.posts)


def test_reposts_of_a_remembered_post_are_retweets_by_their_own_authors(bluesky, start_bluesky, patient):
    bluesky.api.followers |= {"did:plc:bob": 20, "did:plc:carol": 30}
    uri = bluesky.post("$AAPL beats", followers=10)
    bluesky.repost("at://did:plc:dave/app.bsky.feed.post/unseen")
    bluesky.repost(uri, "did:plc:bob")
    bluesky.repost(uri, "did:plc:carol")
    reader = start_bluesky()
    assert [(post.text, post.original_id, post.retweets, post.followers) for post in reader.read(3)] == [
        ("$AAPL beats", None, None, 10),
        ("$AAPL beats", uri, 1, 20),
        ("$AAPL beats", uri, 2, 30),
    ]
    assert reader.dropped == {"unknown-original": 1}


def test_a_deletion_is_passed_on_even_for_a_post_from_an_earlier_run(bluesky, start_bluesky):
    uri = "at://did:plc:alice/app.bsky.feed.post/earlier"
    bluesky.delete(uri)
    reader = start_bluesky()
    assert reader.until(lambda: reader.deleted).deleted == [uri]


def test_bad_frames_are_counted_and_never_end_the_stream_or_move_the_position(bluesky, start_bluesky, clock):
    bad = [b"{", b"[]", b"\xff\xfe", b'{"did": "a", "time_us": -1}', b"[" * 50_000, b"x" * 3_000_000]
    for frame in bad:
        bluesky.send(frame)
    bluesky.post("$AAPL next year", at=clock.now + 365 * 86_400)
    bluesky.post("$AAPL now", at=clock.now)
    reader = start_bluesky()
    assert [post.text for post in reader.read(1)] == ["$AAPL now"]
    assert reader.dropped == {"malformed": len(bad), "future": 1}
    assert reader.position == str(int(clock.now) * 10**6)
    assert len(bluesky.connects) == 1


@pytest.mark.parametrize("name", ["golden_v1.jsonl", "expected_v1.jsonl"])
def test_every_real_frame_is_accounted_for(bluesky, start_bluesky, public_data, name):
    lines = (public_data / "payloads/bluesky" / name).read_bytes().splitlines()
    for line in lines:
        bluesky.send(line)
    reader = start_bluesky()
    reader.until(lambda: len(reader.posts) + len(reader.deleted) + reader.dropped.total() == len(lines))
    assert "malformed" not in reader.dropped
    assert reader.position == str(max(json.loads(line)["time_us"] for line in lines))


def test_it_fails_over_to_the_next_host_and_neither_loses_nor_repeats_a_post(bluesky, start_bluesky):
    with BlueskyServer(history=bluesky.history) as second:
        down = f"ws://127.0.0.1:{free_port()}"
        bluesky.post("Lovely weather today")
        bluesky.post("$AAPL one")
        reader = start_bluesky(bluesky_url=f"{down},{bluesky.url},{second.url}", clock=time.time)
        reader.read(1)
        position = int(reader.position)
        bluesky.stalled = True
        bluesky.post("$AAPL two")
        bluesky.hang_up()
        assert [post.text for post in reader.read(2)] == ["$AAPL one", "$AAPL two"]
        assert reader.dropped == {"no-company": 1}
        assert second.connects[0]["cursor"] == [str(position - REWIND_S * 10**6)]


def test_a_silent_host_is_left(start_bluesky):
    assert "went silent" in start_bluesky(stall_s=0.3).state("reconnecting")


def test_a_host_that_refuses_is_tried_ever_more_slowly(bluesky, start_bluesky, clock):
    bluesky.refuse_with = 503
    reader = start_bluesky()
    for connects, pause_s in enumerate([0.5, 1, 2, 4, 8, 16, 30, 30], 1):
        eventually(lambda count=connects: len(bluesky.connects) >= count)
        eventually(lambda text=f"503. Trying {bluesky.url} in {pause_s} s": text in reader.source.health().detail)
        assert stays(lambda: len(bluesky.connects), 0.1) == connects
        if connects < 8:
            clock.now += pause_s


def test_followers_are_looked_up_in_batches_and_once_each(bluesky, start_bluesky, patient):
    for number in range(120):
        bluesky.post("$AAPL up", f"did:plc:{number % 60}", followers=number % 60 or None)
    posts = start_bluesky().read(120)
    assert [post.followers for post in posts] == [number % 60 or None for number in range(120)]
    assert sorted(actor for call in bluesky.api.calls for actor in call) == sorted(f"did:plc:{n}" for n in range(60))
    assert len(bluesky.api.calls) < 30


def test_a_hanging_look_up_holds_up_neither_the_stream_nor_its_posts(bluesky, start_bluesky, monkeypatch):
    monkeypatch.setattr(profiles, "_TIMEOUT_S", 600)
    bluesky.api.hanging = True
    for number in range(200):
        bluesky.post("$AAPL up", f"did:plc:{number}", followers=5)
    assert {post.followers for post in start_bluesky().read(200)} == {None}


def test_a_failing_profile_service_is_left_alone_for_a_while(bluesky, start_bluesky, clock, patient):
    bluesky.api.status = 429
    reader = start_bluesky()
    for count in (1, 2):
        bluesky.post("$AAPL up", followers=5)
        reader.read(count)
    assert len(bluesky.api.calls) == reader.figures["profile_failures"] == 1
    bluesky.api.status = 200
    clock.now += profiles.REST_S
    bluesky.post("$AAPL up")
    assert [post.followers for post in reader.read(3)] == [None, None, 5]


def test_an_address_that_is_set_replaces_all_the_defaults():
    assert addresses(Settings()) == (HOSTS, API)
    assert addresses(Settings(bluesky_url="http://127.0.0.1:1/")) == (("ws://127.0.0.1:1",), None)
    both = Settings(bluesky_url="wss://127.0.0.1:1, ws://127.0.0.1:2", bluesky_api_url="http://127.0.0.1:3")
    assert addresses(both) == (("wss://127.0.0.1:1", "ws://127.0.0.1:2"), "http://127.0.0.1:3")


def test_a_frame_over_the_limit_is_stepped_over(bluesky, start_bluesky, clock, monkeypatch):
    monkeypatch.setattr(source, "_MAX_FRAME_BYTES", 10_000)
    bluesky.post("$AAPL before", at=clock.now - 60)
    bluesky.post("x" * 20_000, at=clock.now - 59.9)
    bluesky.post("$AAPL after", at=clock.now - 58)
    reader = start_bluesky(clock=time.time)
    assert [post.text for post in reader.read(2)] == ["$AAPL before", "$AAPL after"]
    assert reader.dropped == {"malformed": 1}


def test_the_default_hosts_are_those_that_resume_exactly():
    hosts, _ = addresses(Settings())
    assert hosts and all(re.match(r"wss://jetstream[12]\.", host) for host in hosts)


def test_a_host_is_trusted_by_certifi_where_the_system_has_no_certificates(start, tmp_path, monkeypatch):
    require("openssl")
    tls, certificate = self_signed(tmp_path)
    with BlueskyServer(tls=tls) as server:
        server.post("$AAPL beats estimates")
        assert "Cannot reach" in start(BlueskySource, bluesky_url=server.url).state("reconnecting")
        monkeypatch.setattr("certifi.where", lambda: str(certificate))
        assert start(BlueskySource, bluesky_url=server.url).read(1)


def test_a_post_with_an_unknown_cashtag_goes_on_to_be_counted_and_costs_no_look_up(bluesky, start_bluesky):
    bluesky.post("$ZZZQX to the moon", "did:plc:carol", followers=5)
    bluesky.post("$AAPL beats estimates", followers=7)
    assert [post.followers for post in start_bluesky().read(2)] == [None, 7]
