import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.secrets.keywords import one_by_one, search_for

TEXTS = st.text("abé", max_size=40).map(str.encode)


@given(st.lists(TEXTS.filter(bool), min_size=1, unique=True), TEXTS)
def test_the_plain_search_finds_what_the_library_does(keywords, data):
    pytest.importorskip("ahocorasick_rs")
    hits = one_by_one(keywords, data)
    assert hits == search_for(keywords, overlapping=True)(data)
    apart = search_for(keywords, overlapping=False)(data)
    assert set(apart) <= set(hits)
    assert all(any(start < b and a < end for _, a, b in apart) for _, start, end in hits)
