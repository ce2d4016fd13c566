import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.cases import CASES, HARD_CASES, HEADLINES, faults
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import NEWS, Link
from tickerstorm.settings import Settings
from tickerstorm.text.context import ContextModel
from tickerstorm.text.context.reader import ANY_LANGUAGE, SHIPPED
from tickerstorm.text.model import load_models
from tickerstorm.text.weights import WEIGHTS
from tickerstorm.text.words import WordsModel

FRAGMENTS = [
    "$AAPL",
    "$BA",
    "Tesla",
    "AT&amp;T",
    "soars",
    "isn’t good",
    "-4.5%",
    "🚀🚀",
    "👍🏽",
    "#BigLoss",
    "@bob",
    "\n",
]
FRAGMENTS += ["https://t.co/x", "s'effondre", "winst", ",", ". ", "&gt;", "ﬁne", "İ", "e\u0301", "涨", "word " * 60]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=6), max_size=14).flatmap(
    lambda parts: st.sampled_from([" ".join(parts), "".join(parts)])
)


def multilingual_copy(folder):
    return shutil.copytree(SHIPPED[ANY_LANGUAGE], folder / "context", ignore=shutil.ignore_patterns("en"))


@pytest.fixture(scope="module")
def model():
    return ContextModel(Settings()).thorough()


@pytest.fixture(scope="module")
def opinions(model, linker):
    def of(text, lang="en", model=model):
        links = linker.link(text)
        return dict(zip((link.company for link in links), model.about(text, lang, links), strict=True))

    return of


@pytest.mark.parametrize(
    ("text", "lang", "labels"),
    [
        ("$ORCL tops forecasts and lifts its outlook", "en", {"ORCL": "positive"}),
        ("$ORCL will report on Tuesday after the close", "en", {"ORCL": "neutral"}),
        ("$ORCL is not looking good", "en", {"ORCL": "negative"}),
        ("ORACLE SHARES PLUNGE AFTER WEAK RESULTS $ORCL", "en", {"ORCL": "negative"}),
        ("$ORCL 📉📉", "en", {"ORCL": "negative"}),
        ("Pfizer jumps 6% while Moderna sinks", "en", {"PFE": "positive", "MRNA": "negative"}),
        ("Pfizer sinks while Moderna jumps 6%", "en", {"PFE": "negative", "MRNA": "positive"}),
        ("Proximus chute après des résultats décevants", "fr", {"PROX.BR": "negative"}),
        ("Proximus ziet de winst fors stijgen", "nl", {"PROX.BR": "positive"}),
    ],
)
def test_each_company_gets_the_label_of_its_own_news(opinions, text, lang, labels):
    assert {company: opinion.label for company, opinion in opinions(text, lang).items()} == labels


@given(TEXTS)
def test_words_are_in_the_text_and_add_up_to_a_sentiment_that_agrees_with_the_label(model, linker, text):
    links = linker.link(text)
    for opinion in [*model.about(text, "en", links), model.overall(text, "en", links)]:
        assert -1 <= opinion.sentiment <= 1
        assert sum(word.value for word in opinion.words) == pytest.approx(opinion.sentiment, abs=1e-9)
        assert all(word.word and text[word.at : word.at + len(word.word)] == word.word for word in opinion.words)
        assert all(word.value == round(word.value, 4) for word in opinion.words)
        assert opinion.label in ("neutral", "positive" if opinion.sentiment > 0 else "negative")


def test_a_result_is_the_same_alone_after_other_posts_and_from_the_cache(opinions):
    texts = ["$AMD rips, $INTC dips", "$INTC rips, $AMD dips https://t.co/a", "$KO flat " + "and so on " * 40]
    alone = [opinions(text, model=ContextModel(Settings()).thorough()) for text in texts]
    assert [opinions(text) for text in texts * 2] == alone * 2


def test_no_company_has_a_reputation(opinions):
    sentiments = {opinions(f"${ticker} had quite a week")[ticker].sentiment for ticker in ("BA", "NVDA", "KO")}
    assert len(sentiments) == 1


def test_the_word_that_carries_the_news_carries_the_value(opinions):
    words = opinions("This morning $BA plunged in New York")["BA"].words
    assert "plunged" in min(words, key=lambda word: word.value).word


def test_escaped_text_reads_as_the_plain_text(opinions):
    escaped, plain = opinions("$KO sales &amp; profit rise"), opinions("$KO sales & profit rise")
    assert escaped["KO"].sentiment == pytest.approx(plain["KO"].sentiment, abs=0.02)


def test_a_company_at_the_end_of_a_very_long_post_is_scored_on_its_own_words(opinions):
    praise = "$MSFT had a wonderful quarter and I love it. " * 550
    found = opinions(praise + "$BA collapses after terrible results")
    assert (found["MSFT"].label, found["BA"].label) == ("positive", "negative")
    assert all(word.at >= len(praise) for word in found["BA"].words)


def test_a_long_list_of_cashtags_is_left_to_the_words_model(opinions):
    text = "Top gainers: $AAPL $MSFT $NVDA $AMD $INTC $KO $PEP $BA $GE"
    assert opinions(text) == opinions(text, model=WordsModel(Settings()))


def test_a_users_word_changes_the_result(opinions, tmp_path):
    (tmp_path / "words.csv").write_text("word,value\nflorped,-3\n")
    own = load_models(Settings(words_file=str(tmp_path / "words.csv"))).usual
    assert opinions("$KO florped")["KO"].label != "negative"
    assert opinions("$KO florped", model=own)["KO"].label == "negative"


def test_weights_are_read_from_the_model_folder_and_named_in_the_version(model, opinions, tmp_path):
    vocabulary = multilingual_copy(tmp_path) / "vocabulary.tsv"
    vocabulary.write_bytes(vocabulary.read_bytes().replace("\n▁good\t".encode(), "\n▁gööd\t".encode()))
    own = ContextModel(Settings(model_dir=str(tmp_path))).thorough()
    assert own.version != model.version
    assert opinions("$KO is good", "fr", model=own) != opinions("$KO is good", "fr")


def test_a_users_multilingual_encoder_reads_english_too(opinions, tmp_path):
    multilingual_copy(tmp_path)
    own = ContextModel(Settings(model_dir=str(tmp_path))).thorough()
    assert opinions("$KO is good", model=own) == opinions("$KO is good", "xx") != opinions("$KO is good")


def test_a_users_encoder_for_one_language_leaves_the_others_as_shipped(opinions, tmp_path):
    shutil.copytree(SHIPPED["en"], tmp_path / "context" / "nl")
    own = ContextModel(Settings(model_dir=str(tmp_path))).thorough()
    assert opinions("$KO is goed", "nl", model=own) != opinions("$KO is goed", "nl")
    assert opinions("$KO est bon", "fr", model=own) == opinions("$KO est bon", "fr")


@pytest.mark.parametrize(
    ("pattern", "lang", "worse", "better"),
    [
        ("$KO Q1 revenue $11.0B vs ${}B est", "en", "11.9", "10.2"),
        ("Citi: $KO target to $70 from ${}", "en", "85", "55"),
        ("$KO : ventes de 11 milliards contre {} milliards attendus", "fr", "12", "10"),
        ("$KO: omzet 11 miljard, analisten hadden {} miljard verwacht", "nl", "12", "10"),
    ],
)
def test_the_amounts_alone_turn_the_label(opinions, pattern, lang, worse, better):
    assert [opinions(pattern.format(each), lang)["KO"].label for each in (worse, better)] == ["negative", "positive"]


def test_a_company_that_the_text_does_not_name_takes_the_whole_texts_opinion(model):
    text, links = "Profit collapses after a product recall", [Link("KO", "name", ())]
    assert model.about(text, "en", links) == [model.overall(text, "en", links)]
    assert model.overall(text, "en", links).label == "negative"


@pytest.mark.parametrize(("cases", "share"), [(CASES, 0.95), (HARD_CASES, 0.88)], ids=["cases", "hard cases"])
def test_the_default_model_gets_the_cases_right(cases, share):
    steps = Steps(Settings())
    wrong = {case["text"]: found for case in cases if (found := faults(case, steps))}
    assert len(wrong) <= len(cases) - share * len(cases), wrong


def test_the_default_model_gets_most_made_up_headlines_right():
    steps = Steps(Settings())
    wrong = {case["text"]: found for case in HEADLINES if (found := faults(case, steps, NEWS))}
    assert len(wrong) <= 0.15 * len(HEADLINES), wrong


def test_a_post_that_words_is_sure_of_is_left_to_it(opinions):
    usual, words = ContextModel(Settings()), WordsModel(Settings())
    sure, doubtful = "$KO soars on great results, very bullish", "$KO had quite a week"
    assert opinions(sure, model=usual) == opinions(sure, model=words) != opinions(sure)
    assert opinions(doubtful, model=usual) == opinions(doubtful) != opinions(doubtful, model=words)


def test_an_encoder_that_knows_only_sentiment_leaves_worth_to_the_linear_reader(model, opinions, tmp_path):
    heads = multilingual_copy(tmp_path) / "head.npz"
    with np.load(heads) as both:
        kept = {name: both[name] for name in ("placing", "aimed")}
    np.savez(heads, **kept)
    own = ContextModel(Settings(model_dir=str(tmp_path))).thorough()
    assert model.judge_of("fr") and not own.judge_of("fr")
    assert opinions("$KO est bon", "fr", model=own) == opinions("$KO est bon", "fr")


@pytest.mark.parametrize("broken", ["encoder.onnx", "head.npz", "vocabulary.tsv"])
def test_broken_weights_are_refused_with_their_folder_named(tmp_path, broken):
    (multilingual_copy(tmp_path) / broken).write_text("nonsense")
    with pytest.raises(TickerstormError, match=tmp_path.name):
        ContextModel(Settings(model_dir=str(tmp_path)))


def test_a_model_folder_without_weights_is_refused(tmp_path):
    with pytest.raises(TickerstormError, match="model_dir"):
        ContextModel(Settings(model_dir=str(tmp_path)))


def test_the_weights_are_small_and_need_no_training_library():
    assert sum(path.stat().st_size for path in WEIGHTS.rglob("*")) < 60e6
    code = "import sys, tickerstorm.text.context; sys.exit(bool({'torch', 'transformers'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
