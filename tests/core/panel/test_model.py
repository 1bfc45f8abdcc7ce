"""What each key does, and what the panel then shows."""

import pytest
from msgspec.structs import replace
from returns.result import Failure, Success

from core.catalog import CATALOG, GUARDS
from core.history.record import Decision, HistoryEntry, Record
from core.panel import model, view
from core.panel.state import Assign, ClearCache, Close, Disable, Enable, Facts, ReloadKey
from core.reasons import Refusal
from core.settings import Settings, parse_settings
from tests.support.scripts import enabling


def facts_for(*names, **settings):
    config = enabling(*names, **{"export": [each for each in names if each in GUARDS], **settings})
    return Facts(settings=parse_settings(config), file="config.toml")


def at(key, facts):
    return model.updated(model.opened(facts), selected=key)


def text(panel):
    frame = view.draw(panel)
    return " ".join(" ".join([frame.title, *map(view.plain, frame.lines), frame.footer]).split())


OFF = Facts(settings=Success(Settings()), file="config.toml")


@pytest.mark.parametrize(
    ("row", "key", "command"),
    [
        ("jev", "enter", Disable()),
        ("tool_guard", " ", Disable(("tool_guard",))),
        ("tool_guard.enforce", "enter", Assign("tool_guard.enforce", "false")),
        ("tool_guard.level", "right", Assign("tool_guard.level", "balanced")),
        ("tool_guard.level", "left", Assign("tool_guard.level", "permissive")),
        ("tool_guard.on_failure", "enter", Assign("tool_guard.on_failure", "ask")),
        ("tool_guard.on_failure", "left", None),
        ("tool_guard.block_destructive", "+", Assign("tool_guard.block_destructive", "0.75")),
        ("reply_review.threshold", "-", Assign("reply_review.threshold", "0.8")),
        ("reply_review.threshold", "enter", None),
        (
            "completion_check.max_continuations",
            "left",
            Assign("completion_check.max_continuations", "0"),
        ),
        ("tool_guard.tools", "enter", None),
        ("cache", "enter", Assign("cache", "false")),
        ("clear cache", "enter", ClearCache()),
        ("clear cache", "right", None),
        ("reload key", "enter", ReloadKey()),
        ("jev", "r", ReloadKey()),
        ("jev", "esc", Close()),
    ],
)
def test_a_key_gives_its_command(row, key, command):
    panel = at(row, facts_for(*GUARDS))
    assert panel.selected == row
    assert model.press(panel, key)[1] == command


@pytest.mark.parametrize(
    ("value", "key", "after"),
    [(0.98, "+", "1.0"), (1, "+", None), (0.02, "-", "0.0"), (0, "-", None)],
)
def test_a_threshold_stops_at_its_ends(value, key, after):
    panel = at("reply_review.threshold", facts_for(*GUARDS, reply_review={"threshold": value}))
    assert model.press(panel, key)[1] == (after and Assign("reply_review.threshold", after))


@pytest.mark.parametrize("name", [*GUARDS, "judge"])
def test_turning_on_says_what_is_sent_and_only_y_consents(name):
    asked, command = model.press(at(name, OFF), "enter")
    assert command is None
    assert f"{CATALOG[name].sends}, from now on, without asking" in text(asked)
    assert [model.press(asked, key)[1] for key in ("enter", " ", "n", "esc", "r")] == [None] * 5
    assert model.press(asked, "y")[1].names == (name,)


def test_consent_names_what_else_it_releases_or_drops():
    on = facts_for("reply_review", "evidence_triage")
    blocked = replace(on, settings=on.settings.map(lambda s: replace(s, llm_allow_api=False)))
    shown = text(model.ask_to_enable(model.opened(blocked), ["tool_guard"]))
    assert "each reply from the agent, from now on" in shown
    assert "one observation, when a call has --allow-export" in shown
    paused = model.opened(facts_for("reply_review", enabled=False))
    assert "lose any consent: reply_review" in text(model.ask_to_enable(paused, ["tool_guard"]))


def test_a_guard_that_lacks_consent_is_offered_it():
    panel = at("tool_guard", facts_for("tool_guard", export=[]))
    assert "tool_guard no consent" in text(panel)
    assert isinstance(model.press(model.press(panel, "enter")[0], "y")[1], Enable)


def test_a_guard_that_is_off_can_be_unfolded_and_tuned():
    panel = at("prose_check", OFF)
    assert "natural_threshold" not in text(panel)
    unfolded = model.press(panel, "right")[0]
    assert "natural_threshold 65%" in text(unfolded)
    assert model.press(unfolded, "left")[0] == panel


def test_anvils_settings_are_shown_and_never_changed():
    facts = replace(facts_for("tool_guard"), read_only=True)
    for row in ("jev", "tool_guard", "tool_guard.level", "reply_review"):
        panel, command = model.press(at(row, facts), "enter")
        assert (command, panel.page) == (None, "settings")
        assert "Read-only" in text(panel)
        assert "Nothing was changed" in text(panel)


def test_invalid_settings_are_explained_and_leave_the_off_switch():
    facts = Facts(
        settings=Failure(Refusal("invalid_configuration", "`jev.model` is bad.")), file="c\x1b.toml"
    )
    panel = model.updated(at("tool_guard.level", facts_for("tool_guard")), facts=facts)
    assert "c\\x1b.toml: `jev.model` is bad." in text(panel)
    assert model.press(panel, "enter")[1] == Disable()


def test_a_narrow_panel_still_shows_the_value_in_force():
    panel = model.opened(facts_for("tool_guard", tool_guard={"level": "strict"}))
    assert "level [strict]" in text(model.updated(panel, width=40))


def test_capabilities_without_a_row_are_named_beside_the_main_switch():
    assert "Jev on also for evidence_triage" in text(model.opened(facts_for("evidence_triage")))


def test_an_override_outranks_the_switches():
    facts = replace(facts_for("tool_guard"), override="ANVIL_JEV_OFF")
    assert view.draw(model.opened(facts)).title == "Jev is off, by ANVIL_JEV_OFF"


def test_judgments_show_figures_latency_and_what_an_observer_would_do():
    counts = dict.fromkeys(("requests", "bytes_sent", "input_tokens", "output_tokens"), 0)
    record = Record(
        **counts,
        at=1000,
        capability="tool_guard",
        model="jev-1.13.0",
        status="completed",
        reason="validated",
        masked={},
        elapsed_ms=143,
        input_digest=None,
        rubric_digest=None,
        abstained=False,
        cached=False,
        decision=Decision("none", "ask", "jev", {"destructive": 0.82, "risk": 1.24}),
    )
    failed = replace(record, status="unavailable", reason="timeout", decision=None)
    entries = (HistoryEntry(2, False, record), HistoryEntry(1, False, failed))
    panel = model.press(model.opened(replace(OFF, judgments=entries, now=1130)), "tab")[0]
    assert "2m ago tool_guard would ask 143 ms destructive 82% risk 1.2/2" in text(panel)
    assert "unavailable 143 ms timeout" in text(panel)
