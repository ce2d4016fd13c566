"""Companies that a source names, filings, outlets, unknown cashtags and quote posts, through the steps."""

from datetime import UTC, datetime

import pytest

from tickerstorm import Post, Settings
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import FILINGS, NEWS, Batch

NOW = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.fixture(scope="module", params=["context", "words", "vader"])
def any_model(request):
    return Steps(Settings(model=request.param))


@pytest.fixture(scope="module", params=["context", "words"])
def own_model(request):
    return Steps(Settings(model=request.param))


@pytest.fixture(scope="module")
def steps():
    return Steps(Settings(model="words"))


def labels(steps, post):
    """Each company's label, having checked the words' offsets and that a stream gives the same."""
    scored = steps.score(post)
    for opinion in (scored, *scored.mentions):
        assert all(post.text[word.at : word.at + len(word.word)] == word.word for word in opinion.words)
        assert sum(word.value for word in opinion.words) == pytest.approx(opinion.sentiment, abs=1e-3)
    streamed = steps.sentiment(steps.relevance(steps.language(steps.tickers(Batch([post])))))
    assert [reading.opinion.sentiment for readings in streamed for reading in readings] == [
        m.sentiment for m in scored.mentions
    ]
    return {mention.company: mention.label for mention in scored.mentions}


def quote(comment, quoted, lang="en"):
    return Post("1", f"{comment}\n{quoted}", NOW, lang, quote_at=len(comment) + 1)


@pytest.mark.parametrize(
    ("code", "company"),
    [
        ("AAPL", "AAPL"),
        ("Nasdaq: aapl", "AAPL"),
        ("CIK:0000320193", "AAPL"),
        ("US0378331005", "AAPL"),
        ("Paris:AIR", "AIR.PA"),
        ("Euronext Brussels:UMI", "UMI.BR"),
        ("BE0974320526", "UMI.BR"),
        ("NYSE:BUD", "ABI.BR"),
        ("Oslo:AAPL", None),
        ("TSX-V:F", None),
        ("CIK:1", None),
    ],
)
def test_a_company_that_the_source_names_is_linked(steps, code, company):
    mentions = steps.score(Post("1", "The annual meeting is in May", NOW, "en", companies=(code,))).mentions
    assert [(m.company, m.via) for m in mentions] == [(company, "cashtag")] * bool(company)


def test_a_company_that_only_the_source_names_has_the_opinion_of_the_text(any_model):
    post = Post("1", "Excellent results, with strong growth and record profit", NOW, "en", companies=("AAPL",))
    assert labels(any_model, post) == {"AAPL": "positive"}


def test_a_company_that_is_only_tagged_does_not_take_the_news_of_the_one_that_is_named(any_model):
    post = Post("1", "Boeing plunges after a terrible loss", NOW, "en", companies=("AAPL", "BA"))
    assert labels(any_model, post) == {"BA": "negative", "AAPL": "neutral"}


def test_the_source_settles_a_name_that_is_an_everyday_word(steps):
    (link,) = steps.linker.link_post(Post("1", "A word from Gap", NOW, companies=("GAP",)))
    assert link.spans == ((12, 15),)


def test_a_filing_has_its_own_company_and_event_and_no_opinion_in_any_language():
    steps = Steps(Settings(model="words", languages=("nl",)))
    text = "8-K: Apple Hospitality reports a terrible bankruptcy, says $MSFT"
    post = Post("1", text, NOW, "en", network=FILINGS, companies=("CIK:12927",), event="earnings")
    assert labels(steps, post) == {"BA": "neutral"}
    scored = steps.score(post)
    assert (scored.sentiment, scored.mentions[0].score, scored.mentions[0].event) == (0, 0, "earnings")
    assert steps.score(Post("2", text, NOW, "en", network=FILINGS)).dropped == "no-company"


def test_an_outlet_without_a_follower_count_has_the_set_one(steps):
    text, usual = "$MSFT beats estimates", steps.settings.outlet_followers
    posts = [Post("1", text, NOW, "en", followers=n, network=network) for n, network in [(None, NEWS), (usual, "x")]]
    posts += [Post("2", text, NOW, "en"), Post("3", text, NOW, "en", followers=3, network=NEWS)]
    outlet, peer, unknown, small = steps.followers(steps.tickers(Batch(posts)))
    assert outlet == peer > unknown == 0 > small


def test_the_date_of_a_polled_item_marks_no_hour_as_heard(steps):
    posts = [Post(str(fresh), "$MSFT reports", NOW, network=NEWS, fresh=fresh) for fresh in (True, False, None)]
    feeds, every = (steps.tickers(Batch(some, hours=[7])).tally for some in (posts[:2], posts))
    assert (feeds.hours, every.hours) == ([7], [7, NOW.timestamp() // 3600])
    assert feeds.newest_ms == NOW.timestamp() * 1000


def test_unknown_cashtags_are_counted_once_a_post_whether_it_is_kept_or_not(steps):
    texts = ["$zorb $ZORB to the moon", "$AAPL or $ZORB or $QUUX.PA?", "$5, $CL_F, $Tesla and x.org/?q=$NOPE"]
    tally = steps.tickers(Batch([Post(str(n), text, NOW) for n, text in enumerate(texts)])).tally
    assert tally.unknown_cashtags == {"ZORB": 2, "QUUX.PA": 1}
    assert steps.tickers(Batch()).tally.unknown_cashtags == {}


@pytest.mark.parametrize(
    ("comment", "quoted", "expected"),
    [
        ("Wrong. $AMD is a strong buy.", "$AMD is finished, terrible quarter, dump it", {"AMD": "positive"}),
        ("Total nonsense, I'm buying more here.", "$TSLA is going to collapse, sell now", {"TSLA": "positive"}),
        ("No chance. I am short $NKE.", "$NKE is a fantastic buy, huge rally coming", {"NKE": "negative"}),
        ("This take will age badly. Bullish on Intel.", "Intel is a disaster, worst stock", {"INTC": "positive"}),
        ("Disagree, $PYPL is a value trap.", "$PYPL is cheap, growing and about to soar", {"PYPL": "negative"}),
        ("I love $UBER at this price", "$UBER is doomed, robotaxis will kill it, sell", {"UBER": "positive"}),
        ("Selling my $DIS, I do not share this optimism", "$DIS had an excellent quarter", {"DIS": "negative"}),
        ("$META is going much higher, ignore this", "$META will crash, awful spending plans", {"META": "positive"}),
        ("This is just wrong", "$BA is a fantastic buy", {"BA": "negative"}),
        ("Terrible take lol", "$BA is a disaster, sell", {"BA": "positive"}),
        ("Great thread 👇", "$BA is a disaster, sell", {"BA": "negative"}),
        ("He's not wrong", "$BA is a fantastic buy", {"BA": "positive"}),
        ("So what went wrong here?", "$BA is a disaster, sell", {"BA": "negative"}),
        ("", "$BA is a disaster, sell", {"BA": "negative"}),
        ("Very bullish on $AMD", "$INTC is a disaster, sell", {"AMD": "positive", "INTC": "negative"}),
        ("Love it", "$AMD soars, but $INTC plunges", {"AMD": "positive", "INTC": "negative"}),
    ],
)
def test_a_quote_post_has_the_view_of_its_author(own_model, comment, quoted, expected):
    assert labels(own_model, quote(comment, quoted)) == expected


@pytest.mark.parametrize(
    ("lang", "comment", "quoted"),
    [("fr", "N'importe quoi !", "Airbus s'effondre en bourse"), ("nl", "Wat een onzin", "Umicore keldert op de beurs")],
)
def test_a_denial_is_read_in_each_language(steps, lang, comment, quoted):
    assert list(labels(steps, quote(comment, quoted, lang)).values()) == ["positive"]
