import pytest

from core.tables.cells import as_cell


@pytest.mark.parametrize(
    "text", ["=A1", "+A1", "-1+2", "@SUM(1)", "\tx", "\rx", " \n=A1", "\uff1dA1", "- item", "-e1"]
)
def test_a_formula_becomes_text(text):
    assert as_cell(text) == f"'{text}"


@pytest.mark.parametrize("value", ["a=1", "", "-", "-3.25", "+1,5", "-1e-3", "-5%", -2, 0.5])
def test_a_number_or_plain_text_is_left_alone(value):
    assert as_cell(value) == value


def test_other_json_values_are_spelled_as_json():
    assert [*map(as_cell, (None, True, ["é"], {"a": 1}))] == ["", "true", '["é"]', '{"a": 1}']
