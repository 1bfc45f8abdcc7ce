import pytest

from core.tables.packing import Entry, Packer

ENTRIES = [Entry(number, number, {"text": str(number)}) for number in range(1, 9)]


def test_a_row_that_cannot_be_sent_is_parted_from_the_rest():
    packer = Packer({"q": {"type": "noul", "instructions": "Is it?"}}, 8)
    packs = packer.planned(ENTRIES, lambda value: repr(value["state"]), lambda it: "'3'" not in it)
    assert [[it.number for it in pack] for pack, _ in packs] == [[1, 2], [3], [4], [5, 6, 7, 8]]


@pytest.mark.parametrize(
    "given", [{}, {"instructions": "Is it?"}, {"instructions": {"a": "Is it?"}}]
)
def test_every_form_of_instructions_names_its_row(given):
    packer = Packer({"q": {"type": "score", "criteria": ["low", "high"], **given}}, 2)
    ((pack, value),) = packer.planned(ENTRIES[:2], dict, bool)
    assert value["state"] == {"row_1": {"text": "1"}, "row_2": {"text": "2"}}
    for key, (own,) in zip(value["state"], packer.ids_in(pack), strict=True):
        wording = str(value["questions"][own]["instructions"])
        assert (f"`{key}`" in wording, "Is it?" in wording) == (True, bool(given))
