"""What the user is shown of a patch that waits for their decision."""

from core.hosts import asking
from core.hosts.decisions import Decision
from tests.support import fake_secrets
from tests.support.hooking import CODEX, event_of, patch_call, shell_call

ASK = Decision("ask", "Why.", "Details.")


def shown(fields):
    def find_secret(paths):
        return next((each for each in paths if each.endswith(".env")), None)

    opening, _, rest = asking.question(event_of(CODEX, fields), ASK, find_secret).partition("\n\n")
    assert opening == "Why.\nDetails."
    return rest


def test_a_patch_shows_its_changed_lines_as_text_with_secrets_masked():
    token = fake_secrets.github_token()
    patch = patch_call("*** Update File: a.py", "@@", " same", "-old", f"+\x1b[2J {token}", " end")
    assert shown(patch).splitlines() == ["Edit a.py", "- old", r"+ \x1b[2J [masked:github_token]"]


def test_a_secret_sources_content_is_withheld_however_it_is_patched():
    added = ("*** Add File: .env", "+A=hunter2")
    moved = ("*** Update File: .env", "*** Move to: b.txt", "@@", "-A=hunter2", "+B=1")
    body = "\n".join(["*** Begin Patch", *added, "*** End Patch"])
    by_command = shell_call(CODEX, f"apply_patch <<'EOF'\n{body}\nEOF")
    for fields in (patch_call(*added), patch_call(*moved), by_command):
        assert "hunter2" not in shown(fields)
        assert "the file holds secrets" in shown(fields)


def test_a_long_patch_is_cut_with_a_warning_and_still_names_every_file():
    lines = [f"+line {number}" for number in range(100)]
    text = shown(patch_call(*(row for name in "abc" for row in (f"*** Add File: {name}", *lines))))
    assert "You have not seen the rest" in text
    assert "3 files: a, b, c" in text
    assert len(text.splitlines()) < 20
