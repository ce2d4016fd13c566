import pytest

from tickerstorm.choices import Mute, Mutes

ITEM = "news", "The Motley Fool: Top stories", "https://www.fool.com/a", "Société Générale’s CLASS-action is over"


@pytest.mark.parametrize(
    ("kind", "value", "covered"),
    [
        ("outlet", "motley fool", True),
        ("outlet", "Fool.com", True),
        ("outlet", "https://www.fool.com/investing/", True),
        ("outlet", "ool.com", False),
        ("outlet", "Mot", False),
        ("phrase", "class action", True),
        ("phrase", '"societe generale\'s"', True),
        ("phrase", "act", False),
        ("author", "The Motley Fool: top stories", True),
        ("author", "Motley", False),
    ],
)
def test_a_mute_covers_whole_words_however_they_are_spelt(kind, value, covered):
    assert Mutes([Mute(kind, value).checked()]).covers(*ITEM) is covered


def test_a_person_is_muted_by_their_handle_and_not_as_an_outlet():
    assert Mutes([Mute("author", "@Zacks")]).covers("x", "zacks", None, None)
    assert not Mutes([Mute("outlet", "Zacks")]).covers("x", "zacks", None, None)
