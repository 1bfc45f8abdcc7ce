import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.secrets.keywords import one_by_one, search_for

TEXTS = st.text("ab ", max_size=40).map(str.encode)


@given(st.lists(TEXTS.filter(bool), min_size=1, unique=True), TEXTS)
def test_the_plain_search_finds_what_the_library_does(keywords, data):
    pytest.importorskip("ahocorasick_rs")
    assert one_by_one(keywords, data) == search_for(keywords)(data)
