"""Every command of every tutorial runs as written, and prints what the page says."""

import pytest

from tests.support.cli import ROOT
from tests.support.tutorials import Reader

pytestmark = pytest.mark.end_to_end


@pytest.fixture
def reader(sealed, tmp_path_factory):
    return Reader(sealed, tmp_path_factory.getbasetemp())


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorials/*.md")), ids=lambda it: it.stem)
def test_a_new_user_can_follow(reader, page):
    reader.follow(page.read_text("utf-8"))
    assert reader.commands


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```sh\nfalse\ntrue\n```", "false"),
        ("<!-- test: exit 3 -->\n```sh\ntrue\n```", "true"),
        ("```sh\necho one two\n```\n```text\ntwo\none\n```", "expected"),
        ("<!-- test: type Name? => Ada -->\n```sh\ntrue\n```", "never asked"),
        ("```bash\ntrue\n```", "not marked sh"),
    ],
)
def test_a_page_that_is_wrong_fails(reader, page, complaint):
    with pytest.raises(AssertionError, match=complaint):
        reader.follow(page)
