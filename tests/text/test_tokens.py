from hypothesis import given
from hypothesis import strategies as st

from tickerstorm.text.words.tokens import shape, terms


@given(st.from_regex(r"[$@]?([-+$%.,:;/()\[\]<0-9]{0,8}|[a-cA-Cé_39]{1,8}[:.)]{0,2})", fullmatch=True))
def test_a_chunk_and_its_shape_have_the_same_terms_in_the_same_places(chunk):
    assert terms(shape(chunk)) == terms(chunk)


def test_numbers_cashtags_and_handles_of_one_length_share_a_shape():
    for one, other in [("+1.25%", "+3.07%"), ("$AAPL", "$msft"), ("@anna:", "@bo_2:")]:
        assert shape(one) == shape(other)
