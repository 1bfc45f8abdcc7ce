"""However a settings file is laid out, an edit changes what it names and nothing else."""

import tomllib

from hypothesis import given
from hypothesis import strategies as st
from returns.result import Success

from core.settings import switches
from shell.settings import config_editor

TOP = ["theme = 'dark' # mine", "llm_allow_api = false", "editor.tabs = 4"]
DOTTED = ["jev.enabled = true", "jev.cache = false # slow disk", "jev.tool_guard.level = 'strict'"]
INLINE = ["jev = { enabled = true, tool_guard = { level = 'strict' } }"]
TABLES = [
    "[jev]\n# the switch\nenabled = true\ncapabilities = [\n  'judge', # kept\n]",
    "[jev.tool_guard]\nlevel = 'strict'",
    "[jev.reply_review]\nthreshold = 0.5",
]
OTHERS = ["[host]\nenabled = true", "[[plugin]]\nname = 'é'"]


def some(lines):
    return st.lists(st.sampled_from(lines), unique=True)


LAYOUTS = st.one_of(
    st.tuples(some(TOP + DOTTED), some(OTHERS)),
    st.tuples(some(TOP + INLINE), some(OTHERS)),
    st.tuples(some(TOP), some(TABLES + OTHERS)),
).map(lambda parts: "\n".join(parts[0] + parts[1]))
EDITS = {
    "enable": lambda path: config_editor.edit(
        path, lambda values: switches.enable(values, ["judge"], allow_api=True, allow_export=False)
    ),
    "disable": lambda path: config_editor.disable(path, []),
    "show": lambda path: config_editor.assign(path, "prose_check.show", "all"),
    "pin": lambda path: config_editor.assign(path, "model", "jev-1.14.0"),
    "unset": lambda path: config_editor.assign(path, "tool_guard.level", ""),
}
EFFECTS = {
    "enable": {"llm_allow_api": True, "jev.enabled": True, "jev.capabilities": ["judge"]},
    "disable": {"jev.enabled": False},
    "show": {"jev.prose_check.show": "all"},
    "pin": {"jev.model": "jev-1.14.0"},
    "unset": {},
}


def flat(table, prefix=""):
    values = {}
    for key, value in table.items():
        values |= (
            flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return values


@given(LAYOUTS, st.lists(st.sampled_from(list(EDITS)), min_size=1, max_size=4))
def test_edits_keep_comments_and_other_keys(tmp_path, text, edits):
    path = tmp_path / "config.toml"
    path.write_text(text, "utf-8")
    expected = {"jev.enabled": False} | flat(tomllib.loads(text))
    for edit in edits:
        assert EDITS[edit](str(path)) == Success(None)
        expected |= EFFECTS[edit]
        if edit == "unset":
            expected.pop("jev.tool_guard.level", None)
    after = path.read_text("utf-8")
    assert {"jev.enabled": False} | flat(tomllib.loads(after)) == expected
    for comment in ("# mine", "# slow disk", "# the switch", "# kept"):
        assert after.count(comment) == text.count(comment)
