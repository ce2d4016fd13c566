import pytest

from tickerstorm import Settings
from tickerstorm.errors import TickerstormError


@pytest.fixture
def load(tmp_path):
    def load(text, **flags):
        (tmp_path / "settings.toml").write_text(text, encoding="utf-8", newline="")
        return Settings.load(tmp_path / "settings.toml", **flags)

    return load


def test_a_flag_wins_over_a_variable_and_a_variable_over_the_file(load, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_WINDOW_H", "2")
    monkeypatch.setenv("TICKERSTORM_PORT", "2")
    settings = load("max_rows = 1\nwindow_h = 1\nport = 1", port=3, window_h=None)
    assert (settings.max_rows, settings.window_h, settings.port) == (1, 2, 3)


def test_a_file_as_people_type_it_gives_the_same_settings(load):
    typed = '\ufeffDetector = "LangDetect"\r\ndate-order = " DMY"\r\nlanguages = "EN; fr"\r\nwindow_h = "3"\r\n'
    assert load(typed) == load('detector = "langdetect"\ndate_order = "dmy"\nlanguages = ["en", "fr"]\nwindow_h = 3')


def test_a_path_in_the_file_is_relative_to_the_file(load, tmp_path):
    assert load('words_file = "words.csv"').words_file == str(tmp_path / "words.csv")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("half_life = 60", "did you mean half_life_s"),
        ('detector = "best"', "choose one of default, langdetect"),
        ("sentiment_weight = nan", "sentiment_weight"),
        ('x_token = "hunter2"', "is a secret"),
        ('[[alerts]]\nname = "up"\nfigure = "score"', "needs `above` or `below`"),
        ("model = words", "line 1"),
    ],
)
def test_a_wrong_setting_is_named(load, text, why):
    with pytest.raises(TickerstormError, match=why) as raised:
        load(text)
    assert "hunter2" not in str(raised.value)
