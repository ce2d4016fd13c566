import json
from datetime import timedelta

import msgspec

from tickerstorm.records import Alert
from tickerstorm.settings import Settings
from tickerstorm.sources.demo import DemoSource
from tickerstorm.sources.demo_script import load_script
from tickerstorm.store import open_store

STORY_STARTS = load_script().story_starts


def batches(position=None):
    source = DemoSource(Settings(speed=0))
    source.start(position)
    return list(iter(lambda: source.poll(500, 0), None))


def posts(found):
    return [post for batch in found for post in batch.posts]


def test_every_post_is_marked_as_made_up():
    found = posts(batches())
    assert len({post.id for post in found}) == len(found) > 3000
    assert all(post.author.startswith("Made-up " if post.network == "news" else "made_up_") for post in found)


def test_the_demo_resumes_with_the_same_posts():
    whole = batches()
    assert posts(whole[:10]) + posts(batches(whole[9].position)) == posts(whole)


def test_over_a_week_of_history_comes_at_once_and_the_story_waits():
    source = DemoSource(Settings(speed=1e-6))
    source.start(None)
    given = posts(iter(lambda: source.poll(500, 0), None))
    assert given[0].created_at < STORY_STARTS - timedelta(days=8)
    assert sum(post.created_at >= STORY_STARTS for post in given) == 1
    assert not source.finished


def test_the_news_raises_alerts_and_the_spam_wave_does_not(cli, tmp_path):
    url = f"sqlite:///{tmp_path / 'demo.db'}"
    shown = cli("demo", "--no-serve", "--speed", "0", "--model", "words", "--store", url, "--json").stdout
    with open_store(Settings(store=url)) as store:
        alerts = [msgspec.json.decode(data, type=Alert) for _, data in store.newest("alerts", 100)]
    moods = {(alert.company, alert.sign == "positive") for alert in alerts if alert.rule != "breaking-news"}
    assert moods == {("NVDA", True), ("F", False), ("UMI.BR", True), ("PROX.BR", False)}
    headlines = [(alert.company, alert.sign) for alert in alerts if alert.rule == "breaking-news"]
    assert sorted(headlines) == [("NKE", "negative"), ("PFE", "negative")]
    assert len(alerts) == 6
    board = {update["company"]: update for update in json.loads(shown)}
    assert board["AMD"]["uncounted"] >= 300
    assert abs(board["AMD"]["z"]) < 2
