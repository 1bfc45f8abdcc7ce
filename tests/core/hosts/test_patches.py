import pytest

from core.hosts import patches
from core.hosts.calls import Edit, Replacement, Write, added_text
from tests.support import fake_secrets


def parsed(*lines, newline="\n"):
    return patches.parse(newline.join(["*** Begin Patch", *lines, "*** End Patch", ""]))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_file_and_hunk_is_a_change(newline):
    lines = ["*** Add File: a b.md", "+one", "+", "*** Update File: c", "@@ def f():", " kept"]
    lines += ["-old", "+new", "@@", "+last", "*** End of File", "*** Delete File: d"]
    added, updated, deleted = parsed(*lines, newline=newline).unwrap()
    assert added == Write("a b.md", "one\n\n")
    assert updated == Edit("c", (Replacement("kept\nold", "kept\nnew"), Replacement("", "last")))
    assert (deleted.path, "deleted" in deleted.edits[0].old) == ("d", True)


def test_a_move_names_both_paths_and_its_text_goes_with_the_target():
    source, target = parsed("*** Update File: a", "*** Move to: b", "+TEXT").unwrap()
    assert (source.path, "TEXT" in repr(source)) == ("a", False)
    assert (target.path, target.moved_from, target.edits[-1].new) == ("b", "a", "TEXT")


PATCH = "*** Begin Patch\n*** Add File: a\n+$(x)\n*** End Patch"


@pytest.mark.parametrize("form", ["apply_patch <<'EOF'\n%s\nEOF", 'apply_patch<<"P"\n%s\nP\n'])
def test_a_command_that_is_one_quoted_here_document_is_its_patch(form):
    assert patches.in_command(form % PATCH) == (Write("a", "$(x)\n"),)


@pytest.mark.parametrize(
    "form",
    [
        "apply_patch <<EOF\n%s\nEOF",
        "apply_patch <<-'EOF'\n%s\nEOF",
        "cd .. && apply_patch <<'EOF'\n%s\nEOF",
        "apply_patch <<'EOF' && touch m\n%s\nEOF",
        "apply_patch <<'EOF'\n%s\nEOF\ntouch m",
        "apply_patch <<'EOF'\n<<x\n%s\nEOF\nEOF",
        "apply_patch <<'EOF'\n%s\nstray\nEOF",
        "apply_patch <<'EOF'\n%s\nEND",
    ],
)
def test_anything_more_keeps_it_a_command(form):
    assert patches.in_command(form % PATCH) == ()


def test_an_indented_header_starts_a_file_except_inside_an_update():
    header = "  *** Add File: b"
    assert len(parsed("*** Add File: a", "+x", header, "+y").unwrap()) == 2
    assert len(parsed("*** Update File: a", "+x", header, "+y").unwrap()) == 1


def test_only_a_line_feed_ends_a_line():
    (change,) = parsed("*** Add File: a", "+x\u2028*** Add File: b\x0cy").unwrap()
    assert change.content == "x\u2028*** Add File: b\x0cy\n"


def test_a_patch_may_come_in_its_here_document():
    patch = "<<'EOF'\n*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\nEOF\n"
    assert patches.parse(patch).unwrap() == (Write("a", "x\n"),)


@pytest.mark.parametrize(
    "lines",
    [
        ["stray"],
        ["*** Add File: a", "no sign"],
        ["*** Update File: a", "*** Copy File: b"],
        ["*** Delete File: a", "+x"],
        ["*** Add File: a", "+x", "*** End Patch", "*** Begin Patch"],
    ],
)
def test_a_line_with_no_meaning_refuses_the_patch(lines):
    assert parsed(*lines).failure().reason == "invalid_input"


def test_the_number_of_files_is_bounded():
    files = [f"*** Delete File: {number}" for number in range(patches.MOST_FILES + 1)]
    assert len(parsed(*files[1:]).unwrap()) == patches.MOST_FILES
    assert parsed(*files).failure().reason == "input_too_large"


def test_the_length_is_bounded():
    assert parsed("*** Add File: a", "+" + "x" * 2**23).failure().reason == "input_too_large"


def added(old, new):
    edit = Edit("a", (Replacement(old, new),))
    return added_text(edit, "a", "/", lambda paths: None).map(lambda given: given["text"])


def test_added_text_leaves_out_old_lines_and_is_masked_only_where_they_were_needed_to():
    assert added("kept\nold", "kept\nnew").unwrap() == "new"
    assert added("old", token := fake_secrets.github_token()).unwrap() == token
    block = fake_secrets.private_key_block()
    markers = "\n".join(line for line in block.splitlines() if line.startswith("-"))
    assert added(markers, block).unwrap() == "[masked:private_key]"
    assert added("old", "word " * 200_000).failure().reason == "input_too_large"
