import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.cases import CASES, faults
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import Link
from tickerstorm.settings import Settings
from tickerstorm.text.model import load_models
from tickerstorm.text.words.model import TABLES

WORDS = Settings(model="words")
PIECES = ["$AAPL", "$ba", "Nvidia", "not", "great", "awful", "🚀", ":(", "-3%", "&amp;", "İ", "than", "but", ",", "\n"]


@pytest.fixture(scope="module")
def model():
    return load_models(WORDS).usual


@pytest.fixture(scope="module", params=["words", "vader"])
def either_model(request):
    return load_models(Settings(model=request.param)).usual


def opinions(model, linker, text, lang="en"):
    links = linker.link(text)
    return dict(zip([link.company for link in links], model.about(text, lang, links), strict=True))


@given(pieces=st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25), glue=st.sampled_from([" ", ""]))
def test_words_are_in_the_text_and_add_up_to_a_sentiment_that_agrees_with_its_label(either_model, linker, pieces, glue):
    text = glue.join(pieces)
    for opinion in [either_model.overall(text, "xx", []), *opinions(either_model, linker, text).values()]:
        assert -1 <= opinion.sentiment <= 1
        assert sum(word.value for word in opinion.words) == pytest.approx(opinion.sentiment, abs=1e-9)
        assert all(word.word and text[word.at :].startswith(word.word) for word in opinion.words)
        assert opinion.label in ("neutral", "positive" if opinion.sentiment > 0 else "negative")


def test_nearly_all_plain_talk_of_traders_gets_its_label(model, linker):
    cases = [
        ("$UBER loss narrows", "en", "positive"),
        ("$UBER loss widens", "en", "negative"),
        ("$UBER does not look good", "en", "negative"),
        ("$UBER great revenue and nice margins, love it", "en", "positive"),
        ("$UBER -4.2% premarket", "en", "negative"),
        ("$UBER +4.2% premarket", "en", "positive"),
        ("just bought $UBER puts", "en", "negative"),
        ("$UBER bears are toast", "en", "positive"),
        ("$UBER 📉", "en", "negative"),
        ("$UBER to report on Thursday", "en", "neutral"),
        ("$UBER $LYFT $DASH $ABNB https://t.co/x", "en", "neutral"),
        ("$UBER : la dette explose", "fr", "negative"),
        ("$UBER ziet de kwartaalwinst verdubbelen", "nl", "positive"),
    ]
    wrong = [text for text, lang, label in cases if opinions(model, linker, text, lang)["UBER"].label != label]
    assert len(wrong) <= 0.1 * len(cases), wrong


@pytest.mark.parametrize(
    ("text", "lang"), [("$UBER shares fall after heavy losses", "en"), ("$UBER daalt fors na zware verliezen", "nl")]
)
def test_a_fall_after_losses_is_not_a_fall_of_the_losses(model, linker, text, lang):
    assert opinions(model, linker, text, lang)["UBER"].label == "negative"


@pytest.mark.parametrize(
    "text",
    [
        "$AMD up 5% $INTC down 3%",
        "long $AMD short $INTC",
        "Love $AMD, $INTC is garbage",
        "$AMD soars but $INTC plunges today. Have a great, happy, wonderful weekend",
        "$AMD is much better than $INTC",
        "$INTC sinks as $AMD soars",
    ],
)
def test_each_company_is_scored_on_its_own_clause(model, linker, text):
    labels = {company: opinion.label for company, opinion in opinions(model, linker, text).items()}
    assert labels == {"AMD": "positive", "INTC": "negative"}


def test_a_company_name_carries_no_value(model, linker):
    assert opinions(model, linker, "Best Buy ($BBY)")["BBY"].sentiment == 0
    assert model.overall("best buy", "en", []).sentiment > 0


def test_a_company_at_the_end_of_a_long_post_is_scored_on_its_own_words(either_model, linker):
    text = "This is a terrible, awful disaster. " * 600 + "So much for that. " * 50 + "$AAPL is great."
    assert opinions(either_model, linker, text)["AAPL"].label == "positive"


def test_a_result_does_not_depend_on_what_was_read_before(model, linker):
    texts = [case["text"] for case in CASES]
    fresh = load_models(WORDS).usual
    backwards = [opinions(fresh, linker, text) for text in reversed(texts)]
    assert [opinions(model, linker, text) for text in texts] == backwards[::-1]


def test_vader_gives_the_librarys_own_result():
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader, library = load_models(Settings(model="vader")).usual, SentimentIntensityAnalyzer()
    for text in [case["text"] for case in CASES]:
        assert vader.overall(text, "en", []).sentiment == library.polarity_scores(text)["compound"]


def test_model_dir_gives_other_tables_and_another_version(model, tmp_path):
    (tmp_path / "words").mkdir()
    shutil.copy(TABLES["en"], tmp_path / "words" / "en.tsv")
    with (tmp_path / "words" / "en.tsv").open("a", encoding="utf-8") as table:
        table.write("zorbly\t4\t2\t-2\t1\n")
    retrained = load_models(Settings(model="words", model_dir=str(tmp_path))).usual
    assert retrained.overall("zorbly", "en", []).label == "positive"
    assert retrained.version != model.version


def test_a_model_dir_without_tables_is_refused(tmp_path):
    with pytest.raises(TickerstormError, match=r"holds no en\.tsv"):
        load_models(Settings(model="words", model_dir=str(tmp_path)))


def test_the_words_model_gets_nearly_all_cases_right():
    steps = Steps(WORDS)
    wrong = {case["text"]: found for case in CASES if (found := faults(case, steps))}
    assert len(wrong) <= 0.05 * len(CASES), wrong


def test_a_company_that_the_text_does_not_name_takes_the_whole_texts_opinion(either_model):
    text = "Great quarter for $AMD, and a wonderful one for $INTC"
    links = [Link("AMD", "cashtag", ((18, 22),)), Link("KO", "name", ())]
    assert either_model.about(text, "en", links)[1] == either_model.overall(text, "en", links)


@pytest.mark.parametrize(("odd", "plain"), [("don&#39;t like", "don't like"), ("𝗣𝗹𝘂𝗻𝗴𝗲𝘀", "plunges")])
def test_escaped_or_styled_words_read_as_plain_ones(model, odd, plain):
    assert model.overall(odd, "en", []).sentiment == model.overall(plain, "en", []).sentiment < 0


def test_a_comparison_carries_the_value_of_its_verdict(model, linker):
    missed, beat = (opinions(model, linker, f"$KO EPS $0.70 vs {amount} est")["KO"] for amount in ("$0.90", "$0.50"))
    assert (missed.label, beat.label) == ("negative", "positive")
    assert "vs $0.90 est" in min(missed.words, key=lambda word: word.value).word
