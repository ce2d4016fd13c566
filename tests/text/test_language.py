import pytest
from hypothesis import given
from hypothesis import strategies as st

from tickerstorm.settings import Settings
from tickerstorm.text.language import LanguageDetector

GERMAN = "Die Zahlen von $SAP waren leider nicht so gut, wie wir alle gehofft hatten"


@pytest.fixture(scope="module")
def detect():
    return LanguageDetector(Settings()).detect


@pytest.mark.parametrize(
    ("text", "tag", "lang"),
    [
        ("$TSLA 🚀🚀", None, "en"),
        ("FORD RECALLS TRUCKS", None, "en"),
        ("$AAPL $MSFT $GOOG https://t.co/x", "tl", "en"),
        ("$AAPL $MSFT $GOOG", "qst", "en"),
        ("$V Visa Inc. Chart", "nl", "en"),
        ("Solvay verlaagt prognose", None, "nl"),
        ("Le titre Solvay dévisse", "fr-BE", "fr"),
        (GERMAN, "en", "de"),
        ("アップルの株価が上がった $AAPL", "en", "ja"),
        (" ", None, "und"),
    ],
)
def test_a_tag_is_believed_only_as_far_as_the_text_allows(detect, text, tag, lang):
    assert detect(text, tag) == lang


def test_a_tag_settles_a_doubtful_text_unless_tags_are_ignored(detect):
    assert detect("Ahold super", "nl") == "nl"
    assert LanguageDetector(Settings(trust_language_tags=False)).detect("Ahold super", "nl") == "en"


def test_langdetect_always_gives_the_same_answer_and_copes_without_letters():
    detect = LanguageDetector(Settings(detector="langdetect")).detect
    assert detect(GERMAN) == "de"
    assert len({detect("ok super top") for _ in range(10)}) == 1
    assert detect("🚀 100%") == "en"


@given(text=st.text(st.characters(exclude_categories=())), tag=st.none() | st.text(max_size=5))
def test_any_text_gets_a_code(detect, text, tag):
    assert 2 <= len(detect(text, tag)) <= 3
