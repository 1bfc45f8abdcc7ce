import pytest

from shell.pipeline.links import links_towards, names_through
from tests.support.stores import posix_only

pytestmark = posix_only


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


def names(*paths):
    given = tuple(map(str, paths))
    return set(names_through(links_towards(given), given))


@pytest.mark.parametrize("link", ["host", "host/hooks", "host/hooks/ours.json"])
def test_a_link_counts_from_the_moment_that_it_is_made_moved_or_removed(root, link):
    protected, link = root / "host/hooks/ours.json", root / link
    rest = protected.relative_to(link)
    assert names(protected) == {str(protected)}
    link.parent.mkdir(parents=True, exist_ok=True)
    for target in (root / "one", root / "two"):
        link.symlink_to(target)
        assert names(protected) == {str(protected), str(target / rest)}
        link.unlink()
    assert names(protected) == {str(protected)}


def test_a_link_inside_a_linked_folder_is_followed_too(root):
    (root / "dotfiles").mkdir()
    (root / "host").symlink_to(root / "dotfiles")
    (root / "dotfiles/settings").symlink_to(root / "real")
    expected = ("host/settings", "dotfiles/settings", "real")
    assert names(root / "host/settings") == {str(root / each) for each in expected}


def test_a_path_that_is_relative_or_impossible_keeps_its_name(root):
    (root / "file").touch()
    given = {".host/settings", f"{root}/file/below", f"{root}/nul\0/x"}
    assert names(*given) == given
