import pytest

from tickerstorm.companies import Linker
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.text.model import load_models
from tickerstorm.text.user_words import read_user_words


def written(tmp_path, content):
    path = tmp_path / "words.csv"
    path.write_text(content, encoding="utf-8")
    return str(path)


@pytest.mark.parametrize("name", ["words", "vader", "context"])
def test_a_users_words_overrule_any_model_for_the_company_that_they_are_about(tmp_path, name):
    settings = Settings(model=name, words_file=written(tmp_path, "zorbly,0.9\nmoon shot,-1\n"))
    text = "$AMD is Zorbly but $INTC is a moon shot"
    model = load_models(settings).usual
    amd, intel = model.about(text, "en", Linker(settings).link(text))
    assert (amd.label, intel.label) == ("positive", "negative")
    assert "moon shot" in [word.word for word in intel.words]
    assert sum(word.value for word in intel.words) == pytest.approx(intel.sentiment)
    assert model.version != load_models(Settings(model=name)).usual.version


def test_a_negation_turns_a_users_word_and_zero_silences_one(tmp_path):
    model = load_models(Settings(model="words", words_file=written(tmp_path, "zorbly,0.9\ngreat,0\n"))).usual
    assert model.overall("not zorbly", "en", []).label == "negative"
    assert model.overall("great", "en", []).sentiment == 0


@pytest.mark.parametrize(
    "content",
    ["# mine\nrug pull\t-1\n\nwagmi 0.5\n", "My list\nValue;Word\n-1;Rug Pull\n0,5;wagmi\n", "rug pull,-4\nwagmi,2"],
)
def test_a_list_reads_the_same_however_it_was_typed(tmp_path, content):
    assert read_user_words(written(tmp_path, content)) == {("rug", "pull"): -1, ("wagmi",): 0.5}


@pytest.mark.parametrize("content", ["good,1\nbad\n", "good,1\nbad,-80\n", "word,value\nbad,very\n"])
def test_a_bad_line_is_named(tmp_path, content):
    with pytest.raises(TickerstormError, match="line 2"):
        read_user_words(written(tmp_path, content))
