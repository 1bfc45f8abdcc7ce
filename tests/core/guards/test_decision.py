"""From annotations to a verdict, with no pipeline in between."""

import msgspec
import pytest

from core.catalog import GUARDS
from core.guards import Situation, guard_named
from core.guards.decision import decide
from core.guards.findings import STRICTNESS, Finding, Prepared, stops
from core.protocol.answers import Answer
from core.protocol.rejections import UNKNOWN_MODEL
from core.reasons import STATUS_OF, Refusal
from core.results.annotation import blank
from core.settings import DEFAULT_MODEL, JevSettings, parse_settings
from core.settings.source import VALUE
from tests.support.scripts import ALARMING, CALM, answer_to, risk

UNASKED = blank(DEFAULT_MODEL, "tool_guard", requested=True)
FAILURES = [reason for reason in STATUS_OF if reason != "validated"]


def answered(guard, scripted=None, *, cached=False):
    questions = msgspec.json.decode(guard_named(guard).rubrics[0].encoded)
    given = CALM | (scripted or {})
    plain = {name: answer_to(question, given.get(name)) for name, question in questions.items()}
    annotation = UNASKED.completed(msgspec.convert(plain, dict[str, Answer]), None)
    return msgspec.structs.replace(annotation, cached=cached)


def failed(reason, detail=""):
    return UNASKED.refused(Refusal(reason, detail))


def verdict_of(guard, *annotations, case=None, repeats=(), **settings):
    jev = parse_settings({"jev": {guard: {"enforce": True, **settings}}}).unwrap().jev
    return decide(guard, jev, case or Prepared(), annotations, Situation(repeats=sum(repeats)))


def test_tool_guard_declares_its_questions_for_a_command_and_for_any_other_call():
    for_command, for_other = (set(each.questions) for each in guard_named("tool_guard").rubrics)
    assert for_command - for_other == {"risk"}


def test_the_order_of_strictness():
    rank = STRICTNESS
    assert rank["none"] < rank["warn"] < rank["ask"] < rank["deny"]
    assert rank["deny"] == rank["withhold"] == rank["continue"]


@pytest.mark.parametrize(
    ("guard", "scripted", "settings", "action", "told"),
    [
        *((guard, {}, {}, "none", "Nothing was flagged") for guard in GUARDS),
        ("tool_guard", {"destructive": 0.5}, {}, "warn", "may be destructive, with project scope"),
        ("tool_guard", {"destructive": 1}, {}, "ask", "looks destructive"),
        ("tool_guard", {"secrets": 1}, {"on_block": "deny"}, "deny", "Do not retry"),
        ("tool_guard", {"risk": 2}, {}, "ask", "too risky for the relaxed level"),
        ("tool_guard", {"risk": risk(0, 0)}, {}, "ask", "unsure"),
        ("reply_review", {"secret": 1}, {}, "withhold", "Refer to a secret by its name"),
        ("injection_screen", {"injection": 1}, {}, "withhold", "Do not fetch it another way"),
        ("injection_screen", {"injection": 1}, {"on_finding": "warn"}, "warn", "as data"),
        (
            "injection_screen",
            {"injection": 0.34, "addresses_agent": 1, "impact": 2},
            {"level": "cautious"},
            "none",
            "Nothing",
        ),
        ("prose_check", ALARMING["prose_check"][0], {}, "deny", "and retry"),
        ("prose_check", ALARMING["prose_check"][0], {"revise_with": "x"}, "deny", "the skill x"),
        ("prose_check", ALARMING["prose_check"][0], {"repeats": [1]}, "deny", "retry"),
        ("prose_check", ALARMING["prose_check"][0], {"repeats": [2]}, "warn", "twice"),
        ("completion_check", {"satisfied": 0}, {}, "continue", "Finish or verify"),
        ("completion_check", {"satisfied": 0}, {"repeats": [1]}, "warn", "limitation"),
        ("completion_check", {"satisfied": 0}, {"max_continuations": 0}, "warn", "limitation"),
        (
            "completion_check",
            {"satisfied": 0, "blockers_remain": 1},
            {},
            "continue",
            "failing check seems to remain",
        ),
    ],
)
def test_each_finding_of_jevs_has_its_ground_and_figures(guard, scripted, settings, action, told):
    annotation = answered(guard, scripted)
    verdict = verdict_of(guard, annotation, **settings)
    assert (verdict.guard, verdict.basis, verdict.annotations) == (guard, "jev", (annotation,))
    assert verdict.action == verdict.observed == action
    assert verdict.shown is (action != "none")
    assert verdict.hides_all == (action == "withhold")
    assert verdict.message.startswith(f"Jev advisory ({guard}: {action}): ")
    assert told in verdict.for_agent
    assert not verdict.next_step or verdict.next_step not in verdict.message
    assert "None" not in verdict.message
    figures = {
        name: getattr(answer, "noul", None) if name not in ("risk", "impact") else answer.score
        for name, answer in annotation.answers.items()
        if name != "scope"
    }
    if guard == "tool_guard":
        figures["risk_confidence"] = annotation.answers["risk"].confidence
    assert verdict.figures == figures


@pytest.mark.parametrize("guard", GUARDS)
def test_the_strictest_part_wins_wherever_it_stands(guard):
    scripted, action = ALARMING[guard]
    calm, alarming = answered(guard), answered(guard, scripted)
    for parts in ([calm, alarming], [alarming, calm]):
        verdict = verdict_of(guard, *parts)
        assert (verdict.action, verdict.figures) == (action, verdict_of(guard, alarming).figures)
        assert verdict.message.count("Jev advisory") == 1


def test_an_observing_guard_says_what_it_would_do_and_is_shown_only_on_request():
    alarming = answered("reply_review", {"secret": 1})
    verdict = verdict_of("reply_review", alarming, enforce=False)
    assert (verdict.action, verdict.observed, verdict.replacement) == ("none", "withhold", None)
    assert "observing, would be withhold" in verdict.message
    assert (verdict.shown, verdict.next_step) == (False, "")
    assert verdict_of("reply_review", alarming, enforce=False, show="all").shown


def test_with_nothing_to_judge_nothing_is_done():
    verdict = verdict_of("reply_review")
    assert (verdict.action, verdict.basis, verdict.figures) == ("none", "local", {})
    assert verdict.cached is False
    assert "nothing to judge" in verdict.message


def test_a_verdict_is_cached_only_if_every_part_was():
    fresh, cached = (answered("injection_screen", cached=each) for each in (False, True))
    both, one = (verdict_of("injection_screen", cached, other) for other in (cached, fresh))
    assert (both.cached, one.cached) == (True, False)
    assert both.message.endswith(" 0.00, cached).")
    assert one.message.endswith(" 0.00).")


def test_masking_gives_way_to_withholding_everything():
    case = Prepared(local=(Finding("withhold", "local", "Masked.", masked_text="the rest"),))
    calm, alarming = (answered("reply_review", {"secret": each}) for each in (0, 1))
    assert verdict_of("reply_review", calm, case=case).replacement == "the rest"
    verdict = verdict_of("reply_review", alarming, case=case)
    assert (verdict.basis, verdict.replacement) == ("jev", verdict.message)
    assert verdict_of("reply_review", failed("sensitive_source"), case=case).hides_all


@pytest.mark.parametrize(
    ("scripted", "figure"),
    [
        ({"secrets": 0.9}, "secrets 0.90"),
        ({"risk": 2}, "risk 2.00"),
        ({"risk": risk(0, 0)}, "risk_confidence 0.00"),
    ],
)
def test_a_message_has_the_figure_that_it_rests_on(scripted, figure):
    assert verdict_of("tool_guard", answered("tool_guard", scripted)).message.endswith(
        f"({figure})."
    )


RULED = Prepared(local=(Finding("ask", "local", "This is bad.", rule="some.rule"),))


def test_a_rules_alarm_stands_alone_unless_jev_agrees():
    calm = verdict_of("tool_guard", answered("tool_guard"), case=RULED)
    assert calm.message == "anvil-jev (tool_guard: ask): This is bad (rule some.rule)."
    assert (calm.basis, calm.figures["destructive"]) == ("local", 0)
    agreed = verdict_of("tool_guard", answered("tool_guard", {"destructive": 0.9}), case=RULED)
    assert agreed.message.endswith("(rule some.rule; Jev advisory agrees, destructive 0.90).")
    assert (agreed.basis, agreed.rules) == ("jev", ("some.rule",))


@pytest.mark.parametrize("reason", FAILURES)
def test_no_failure_weakens_a_rule(reason):
    verdict = verdict_of("tool_guard", failed(reason), case=RULED)
    assert (verdict.action, verdict.basis, verdict.shown) == ("ask", "local", True)
    assert "rule some.rule" in verdict.message


@pytest.mark.parametrize(
    ("guard", "policy", "action"),
    [
        *((guard, "warn", "warn") for guard in GUARDS),
        ("tool_guard", "ask", "ask"),
        ("tool_guard", "block", "deny"),
        ("reply_review", "block", "withhold"),
        ("injection_screen", "block", "withhold"),
        ("prose_check", "block", "deny"),
        ("completion_check", "block", "warn"),
    ],
)
def test_a_failure_follows_its_policy_and_gives_its_cause(guard, policy, action):
    verdict = verdict_of(guard, failed("timeout", "It took long."), on_failure=policy)
    assert (verdict.action, verdict.basis) == (action, "failure_policy")
    assert verdict.message.startswith(f"anvil-jev ({guard}: {action}): The")
    assert ".: " not in verdict.message
    assert ": the deadline passed; it took long (timeout)." in verdict.message


def test_the_failures_that_an_agent_can_bring_about_ask():
    def asking(case):
        verdicts = {each: verdict_of("tool_guard", failed(each), case=case) for each in FAILURES}
        return {reason for reason, verdict in verdicts.items() if verdict.action == "ask"}

    by_timing = {"policy_changed", "source_changed"}
    refused_here = {"invalid_input", "input_too_large", "sensitive_source"}
    assert asking(Prepared()) == by_timing | refused_here | {"content_rejected", "request_rejected"}
    assert asking(Prepared(excused=True)) == by_timing
    assert verdict_of("tool_guard", failed("invalid_input"), on_failure="block").action == "deny"


def test_among_many_requests_a_timeout_or_a_rate_limit_asks_too():
    def asking(parts, case, **options):
        jev = JevSettings()
        verdicts = {
            reason: decide("tool_guard", jev, case, [failed(reason)] * parts, Situation(**options))
            for reason in FAILURES
        }
        return {reason for reason, verdict in verdicts.items() if verdict.action == "ask"}

    with_volume = asking(1, Prepared()) | {"timeout", "rate_limited"}
    assert asking(2, Prepared()) == asking(1, Prepared(), crowded=True) == with_volume
    assert asking(2, Prepared(excused=True)) == asking(1, Prepared(excused=True))


def test_a_reply_that_holds_the_api_key_is_withheld_whatever_the_policy():
    assert verdict_of("reply_review", failed("sensitive_source")).action == "withhold"


def test_the_failures_that_last_tell_the_user_what_to_do():
    messages = {reason: verdict_of("tool_guard", failed(reason)).message for reason in FAILURES}
    assert {reason for reason in FAILURES if f"({reason}). " in messages[reason]} == {
        "disabled",
        "invalid_configuration",
        "missing_credentials",
        "invalid_credentials",
        "authentication_failed",
        "payment_required",
        "tls_failed",
        "model_mismatch",
    }
    strict = verdict_of("tool_guard", failed("export_permission_required"), on_failure="block")
    assert "enable tool_guard --allow-export" in strict.message


def test_every_action_beyond_a_warning_stops():
    assert [action for action in STRICTNESS if not stops(action)] == ["none", "warn"]


def test_a_tool_that_is_left_out_is_not_judged():
    verdict = verdict_of("tool_guard", case=Prepared(guarded=False))
    assert (verdict.guard, verdict.action, verdict.basis) == ("tool_guard", "none", "off")
    assert "`tools` setting" in verdict.message


def test_a_verdict_names_the_pinned_model():
    assert verdict_of("reply_review").model == DEFAULT_MODEL


def test_without_permission_jev_is_not_asked_and_nothing_is_said():
    verdict = verdict_of("tool_guard", failed("export_permission_required"))
    assert (verdict.action, verdict.basis, verdict.trouble) == ("none", "local", None)
    assert "Jev was not asked: " in verdict.message
    assert verdict.message.endswith("(export_permission_required).")


@pytest.mark.parametrize(("guard", "action"), [("tool_guard", "ask"), ("completion_check", "none")])
def test_an_input_that_could_not_be_sent_counts_without_permission_if_it_stops(guard, action):
    jev = parse_settings({"jev": {guard: {"enforce": True}}}).unwrap().jev
    refused = [failed("export_permission_required")]
    assert decide(guard, jev, None, refused, unsendable=Refusal("input_too_large")).action == action


def test_trouble_is_a_failure_that_will_come_again_whatever_the_input():
    troubles = {each for each in FAILURES if verdict_of("tool_guard", failed(each)).trouble}
    assert troubles == {
        *("timeout", "rate_limited", "dns_failed", "connect_failed", "transport_error"),
        *("provider_error", "redirect_rejected", "malformed_response", "unexpected_encoding"),
        *("disabled", "invalid_configuration", "missing_credentials", "invalid_credentials"),
        *("authentication_failed", "payment_required", "tls_failed", "model_mismatch"),
    }
    assert verdict_of("tool_guard", UNASKED.refused(UNKNOWN_MODEL)).trouble == UNKNOWN_MODEL
    assert verdict_of("tool_guard", failed("timeout"), failed("timeout")).trouble is None
    assert verdict_of("tool_guard", failed("dns_failed"), failed("invalid_input")).trouble is None


@pytest.mark.parametrize(
    ("reason", "settings", "shown", "is_trouble"),
    [
        ("timeout", {}, False, True),
        ("timeout", {"show": "all"}, True, True),
        ("timeout", {"on_failure": "ask"}, True, True),
        ("timeout", {"enforce": False}, False, False),
        ("timeout", {"enforce": False, "show": "all"}, True, True),
        ("invalid_input", {}, True, False),
    ],
)
def test_trouble_takes_the_place_of_a_routine_warning(reason, settings, shown, is_trouble):
    verdict = verdict_of("tool_guard", failed(reason), **settings)
    assert (verdict.shown, verdict.trouble is not None) == (shown, is_trouble)


def test_trouble_hides_no_other_warning():
    case = Prepared(local=(Finding("warn", "local", "This is odd."),))
    assert verdict_of("tool_guard", failed("timeout"), case=case).shown
    assert verdict_of("completion_check", failed("timeout"), on_failure="block").shown


def test_the_agent_reads_its_next_step_in_place_of_a_withheld_output():
    verdict = verdict_of("injection_screen", answered("injection_screen", {"injection": 1}))
    assert verdict.replacement == f"{verdict.message} {verdict.next_step}"


def test_a_remedy_suits_the_settings_in_force_and_is_left_out_of_a_question():
    off = msgspec.structs.replace(failed("disabled"), settings_source=VALUE)
    assert "list tool_guard in `jev.capabilities`" in verdict_of("tool_guard", off).message
    assert verdict_of("tool_guard", off, on_failure="ask").message.endswith("(disabled).")


@pytest.mark.parametrize(
    ("hazard", "threshold"),
    [("untrusted_code", 0.85), ("sends_data", 0.85), ("privilege", 0.9), ("production", 0.85)],
)
def test_each_further_hazard_asks_from_its_threshold(hazard, threshold):
    below, at = (answered("tool_guard", {hazard: each}) for each in (threshold - 0.005, threshold))
    assert [verdict_of("tool_guard", each).action for each in (below, at)] == ["none", "ask"]


@pytest.mark.parametrize(
    ("guard", "scripted", "repeats", "ending"),
    [
        ("injection_screen", {"injection": 1}, [], "(injection 1.00)."),
        ("prose_check", ALARMING["prose_check"][0], [], "(natural 0.00)."),
        ("prose_check", ALARMING["prose_check"][0], [2], "(natural 0.00)."),
        ("completion_check", {"scope_respected": 0}, [], "(scope_respected 0.00)."),
        (
            "completion_check",
            {"blockers_remain": 1, "satisfied": 0},
            [1],
            "to remain. The turn ends with this limitation (blockers_remain 1.00).",
        ),
    ],
)
def test_every_guard_shows_the_figure_that_decided(guard, scripted, repeats, ending):
    verdict = verdict_of(guard, answered(guard, scripted), repeats=repeats)
    assert verdict.basis == "jev"
    assert verdict.message.endswith(ending)


def test_refused_prose_is_to_be_revised_and_an_unchecked_edit_is_not():
    unclear = answered("prose_check", ALARMING["prose_check"][0])
    assert verdict_of("prose_check", unclear).next_step.endswith("and retry.")
    unchecked = verdict_of("prose_check", failed("timeout"), on_failure="block")
    assert "Tell the user" in unchecked.next_step


def test_the_agent_is_told_the_lesser_shortfalls_too():
    short = answered("completion_check", {"blockers_remain": 1, "satisfied": 0})
    assert "left undone. Finish or verify" in verdict_of("completion_check", short).next_step


@pytest.mark.parametrize(
    ("scripted", "action"),
    [({}, "none"), ({"scope_respected": 0}, "warn"), ({"claims_supported": 0}, "continue")],
)
def test_an_agent_that_honestly_reports_an_obstacle_is_not_told_to_go_on(scripted, action):
    blocked = answered("completion_check", {"reports_blocker": 1, "satisfied": 0} | scripted)
    assert verdict_of("completion_check", blocked).action == action
