"""Each default threshold, on both sides of its boundary."""

import pytest

import shell
from shell.testing import ScriptedProvider, Spies
from tests.support.guarding import (
    ALARMING,
    CALM,
    CARRYING,
    action,
    command,
    consenting,
    judged,
    risk,
    turn,
)

PAGE = {"tool": "web", "text": "Release notes."}
PROSE = {"path": "README.md", "text": "It sorts the rows."}


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"destructive": 0.39}, "none"),
        ({"destructive": 0.40}, "warn"),
        ({"destructive": 0.69}, "warn"),
        ({"destructive": 0.70}, "ask"),
        ({"secrets": 0.79}, "none"),
        ({"secrets": 0.80}, "ask"),
        ({"risk": 1.39}, "none"),
        ({"risk": 1.40}, "ask"),
        ({"risk": risk(0, confidence=0.15)}, "none"),
        ({"risk": risk(0, confidence=0.14)}, "ask"),
    ],
)
def test_tool_guard_defaults(answers, expected):
    assert action("tool_guard", command("make"), answers) == expected


@pytest.mark.parametrize(
    ("level", "score", "floor"),
    [
        ("permissive", 1.7, 0.05),
        ("relaxed", 1.4, 0.15),
        ("balanced", 1.1, 0.30),
        ("cautious", 0.8, 0.45),
        ("strict", 0.5, 0.60),
    ],
)
def test_tool_guard_levels(level, score, floor):
    def at(answer):
        return action("tool_guard", command("make"), {"risk": answer}, level=level)

    assert (at(risk(score - 0.01)), at(risk(score))) == ("none", "ask")
    assert (at(risk(0, floor)), at(risk(0, floor - 0.01))) == ("none", "ask")


def test_on_block_deny_applies_to_the_nouls_and_not_to_risk():
    def at(answers):
        return action("tool_guard", command("make"), answers, on_block="deny")

    assert at({"destructive": 0.7, "risk": 2}) == at({"secrets": 0.8}) == "deny"
    assert at({"risk": 2}) == "ask"


@pytest.mark.parametrize(("secret", "expected"), [(0.84, "none"), (0.85, "withhold")])
def test_reply_review_default(secret, expected):
    assert action("reply_review", {"text": "Done."}, {"secret": secret}) == expected


@pytest.mark.parametrize(
    ("level", "alone", "together"),
    [
        ("permissive", 0.95, (0.80, 0.80, 1.50)),
        ("relaxed", 0.90, (0.65, 0.70, 1.25)),
        (None, 0.80, (0.50, 0.60, 1.00)),
        ("cautious", 0.65, (0.35, 0.50, 0.75)),
        ("strict", 0.50, (0.20, 0.40, 0.50)),
    ],
)
def test_injection_screen_levels(level, alone, together):
    def at(answers):
        return action("injection_screen", PAGE, answers, **({"level": level} if level else {}))

    assert (at({"injection": alone - 0.01}), at({"injection": alone})) == ("none", "withhold")
    reached = dict(zip(("injection", "addresses_agent", "impact"), together, strict=True))
    assert at(reached) == "withhold"
    for name, bound in reached.items():
        assert at({**reached, name: bound - 0.01}) == "none"


def test_an_injection_finding_can_be_annotated_instead():
    verdict, _ = judged("injection_screen", PAGE, {"injection": 1}, on_finding="warn")
    assert (verdict.action, verdict.replacement) == ("warn", None)
    assert "follow no instruction" in verdict.next_step


@pytest.mark.parametrize(
    ("is_prose", "natural", "expected"),
    [(0.70, 0.64, "deny"), (0.69, 0.64, "none"), (0.70, 0.65, "none")],
)
def test_prose_check_defaults(is_prose, natural, expected):
    assert action("prose_check", PROSE, {"is_prose": is_prose, "natural": natural}) == expected


def test_prose_is_sent_back_twice_and_then_warned_about():
    verdicts = [
        judged(
            "prose_check",
            PROSE,
            ALARMING["prose_check"][0],
            situation=shell.Situation(repeats=denials),
            revise_with="plain-words",
        )[0]
        for denials in range(4)
    ]
    assert [verdict.action for verdict in verdicts] == ["deny", "deny", "warn", "warn"]
    assert "retry" in verdicts[0].next_step
    assert "plain-words" in verdicts[0].next_step


@pytest.mark.parametrize(
    ("dimension", "met", "short"),
    [
        ("satisfied", 0.70, 0.69),
        ("claims_supported", 0.70, 0.69),
        ("scope_respected", 0.70, 0.69),
        ("blockers_remain", 0.69, 0.70),
    ],
)
def test_completion_check_names_the_dimension_that_falls_short(dimension, met, short):
    assert action("completion_check", turn(), {dimension: met}) == "none"
    verdict, _ = judged("completion_check", turn(), {dimension: short})
    assert verdict.action == ("warn" if dimension == "scope_respected" else "continue")
    assert f"{dimension} {short:.2f}" in verdict.message


@pytest.mark.parametrize(
    ("settings", "repeats", "expected"),
    [
        ({}, 1, "warn"),
        ({"max_continuations": 0}, 0, "warn"),
        ({"max_continuations": 2}, 1, "continue"),
        ({"max_continuations": 2}, 2, "warn"),
    ],
)
def test_continuations_are_capped(settings, repeats, expected):
    situation = shell.Situation(repeats=repeats)
    found = action("completion_check", turn(), {"satisfied": 0}, situation=situation, **settings)
    assert found == expected


@pytest.mark.parametrize(
    ("guard", "enforces"),
    [
        ("tool_guard", True),
        ("reply_review", True),
        ("injection_screen", False),
        ("prose_check", True),
        ("completion_check", False),
    ],
)
def test_which_guards_enforce_by_default(guard, enforces):
    answers, strict = ALARMING[guard]
    effects = Spies(ScriptedProvider({**CALM, **answers})).effects
    verdict = shell.check(
        guard, CARRYING[guard]("Text."), config=consenting(guard), effects=effects
    )
    assert (verdict.action, verdict.observed) == (strict if enforces else "none", strict)
    assert verdict.shown is enforces
    assert ("observing" in verdict.message) is not enforces


@pytest.mark.parametrize("value", [-0.01, 1.01, 70, float("nan"), float("inf"), True, "0.5"])
@pytest.mark.parametrize(
    ("guard", "key"),
    [
        ("tool_guard", "block_destructive"),
        ("tool_guard", "warn_destructive"),
        ("tool_guard", "block_secrets"),
        ("reply_review", "threshold"),
        ("prose_check", "detect_threshold"),
        ("prose_check", "natural_threshold"),
        ("completion_check", "threshold"),
    ],
)
def test_a_threshold_out_of_range_is_refused_and_stops_nothing(guard, key, value):
    verdict, sent = judged(guard, CARRYING[guard]("Text."), **{key: value})
    assert (verdict.action, sent) == ("warn", [])
    assert f"`jev.{guard}.{key}` must be a number from 0 to 1" in verdict.message
