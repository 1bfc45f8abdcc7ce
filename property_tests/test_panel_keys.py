"""For any keys and any size: the panel fits, edits stay valid, and only `y` turns anything on."""

from hypothesis import given, settings
from hypothesis import strategies as st
from returns.result import Success

from core.catalog import AGENT_CAPABILITIES
from core.panel import model, view
from core.panel.state import Assign, Enable, Facts, Question
from core.settings import invalid, parse_settings, switches
from shell.testing import enabling

NAMED = ["up", "down", "down", "left", "right", "enter", "enter", "tab", "esc", "pagedown", "end"]
keys = st.sampled_from([*NAMED, *"jjjk +-yn"]) | st.characters()
names = st.lists(st.sampled_from(AGENT_CAPABILITIES), unique=True)
valid = st.builds(
    lambda on, export, enabled: parse_settings(enabling(*on, export=export, enabled=enabled)),
    names,
    names,
    st.booleans(),
)
facts = st.builds(
    Facts,
    settings=valid | valid | st.text().map(invalid),
    file=st.text(),
    read_only=st.sampled_from([False, False, True]),
    override=st.sampled_from([None, "ANVIL_JEV_OFF"]),
)
sizes = st.just((80, 24)) | st.tuples(st.integers(1, 120), st.integers(2, 50))


@settings(max_examples=80)
@given(facts, sizes, st.lists(keys | facts, min_size=10, max_size=30))
def test_any_session(first, size, happenings):
    width, height = size
    panel = model.updated(model.opened(first), width=width, height=height)
    for happening in happenings:
        before, command = panel, None
        if isinstance(happening, Facts):
            panel = model.updated(panel, facts=happening)
        else:
            panel, command = model.press(panel, happening)
        if isinstance(command, Enable):
            assert happening in "yY"
            assert isinstance(before.page, Question)
            assert "more" not in view.plain(view.draw(before).lines[-1])
        if isinstance(command, Assign):
            assert not panel.facts.read_only
            assert isinstance(switches.assign(command.key, command.text), Success)

        frame = view.draw(panel)
        lines = [frame.title, *map(view.plain, frame.lines), frame.footer]
        assert len(lines) <= height
        assert all(len(line) <= width and "\x1b" not in line and "\n" not in line for line in lines)
        if panel.page == "settings" and height >= 12:
            assert sum(line.startswith("▸") for line in lines) == 1
