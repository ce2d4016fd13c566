from datetime import UTC, datetime

import pytest

import tickerstorm
from tickerstorm import Post, Settings
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import Batch

NOW = datetime(2026, 3, 2, tzinfo=UTC)
TEXTS = [
    "$MSFT beats estimates and raises guidance",
    "Love $AMD, hate $BA",
    "what a lovely morning",
    "Die Aktie von $AAPL ist heute wieder deutlich gefallen, sagen die Händler",
]
POSTS = [Post(str(n), text, NOW, followers=5000, retweets=12) for n, text in enumerate(TEXTS)]


@pytest.mark.parametrize("model", ["context", "words", "vader"])
def test_a_stream_scores_a_post_as_the_api_does_whatever_its_batch_mates(model):
    settings = Settings(model=model)
    scored = Steps(settings).process(Batch(POSTS))
    streamed = {(e.row.post_id, company): e.row.score for post in scored.posts for company, e in post.entries.items()}
    assert streamed == {(p.id, m.company): m.score for p in POSTS for m in tickerstorm.score(p, settings).mentions}
    assert len(streamed) == 3
    assert scored.tally.dropped == {"no-company": 1, "language": 1}


@pytest.mark.parametrize(
    ("step", "part", "method"),
    [
        ("tickers", "linker", "link"),
        ("language", "detector", "detect"),
        ("relevance", "relevance_reader", "_of_person"),
        ("sentiment", "model", "about"),
    ],
)
def test_a_post_that_makes_a_step_raise_is_set_aside_and_its_batch_mates_are_scored(monkeypatch, step, part, method):
    steps = Steps(Settings(model="words"))
    real = getattr(getattr(steps, part), method)
    monkeypatch.setattr(getattr(steps, part), method, lambda text, *rest: 1 / 0 if "AMD" in text else real(text, *rest))
    scored = steps.process(Batch(POSTS))
    assert [list(post.entries) for post in scored.posts] == [["MSFT"]]
    assert [(dead.id, dead.step, dead.reason[:9]) for dead in scored.tally.dead] == [("1", step, "ZeroDivis")]


def test_the_api_takes_a_text_or_a_plain_post_and_refuses_a_bad_one():
    words = Settings(model="words")
    plain, famous = (tickerstorm.score(p, words) for p in (TEXTS[0], {"text": TEXTS[0], "followers": 10**6}))
    assert famous.mentions[0].score > plain.mentions[0].score > 0
    with pytest.raises(tickerstorm.TickerstormError, match="text"):
        tickerstorm.score({"colour": "$AAPL"}, words)
    assert all(hasattr(tickerstorm, name) for name in tickerstorm.__all__)
