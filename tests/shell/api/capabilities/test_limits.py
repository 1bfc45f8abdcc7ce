"""Each limit from both sides. A refusal names the field and the limit."""

import pytest

import shell
from tests.support.asking import ask
from tests.support.json_values import changed, places
from tests.support.samples import QUESTION_SAMPLES, entity, sample

BROWSER = "browser_element_resolution"
NOUL = {"type": "noul", "instructions": "Is it?"}


def with_value(capability, path, value):
    return ask(capability, changed(sample(capability), path, value))


def text(size):
    return "é" * size


def utf8(size):
    return "é" * (size // 2) + "x" * (size % 2)


def rows(field):
    return lambda count: [{"id": f"n{index}", field: "x"} for index in range(count)]


def labels(count):
    return dict.fromkeys(f"n{index}" for index in range(count))


def entities(count):
    return [entity(f"e{index}", "") for index in range(count)]


BOUNDS = [
    ("evidence_triage", ("claim",), text, 1, 4096),
    ("evidence_triage", ("observation",), text, 1, 4096),
    ("proof_contracts", ("claim",), text, 1, 4096),
    ("incident_triage", ("observation",), text, 1, 4096),
    ("voice_intent", ("text",), text, 1, 4096),
    ("prd_review", ("criteria",), rows("text"), 1, 16),
    ("prd_review", ("criteria", 1, "text"), text, 1, 4096),
    ("prd_review", ("criteria", 1, "id"), "a".__mul__, 1, 48),
    ("skill_suggestion", ("intent",), text, 1, 4096),
    ("skill_suggestion", ("candidates",), rows("description"), 1, 24),
    ("skill_suggestion", ("candidates", 0, "description"), text, 1, 4096),
    ("context_ranking", ("intent",), text, 1, 4096),
    ("context_ranking", ("candidates",), rows("text"), 1, 24),
    ("context_ranking", ("candidates", 2, "text"), text, 1, 4096),
    (BROWSER, ("request_id",), utf8, 1, 64),
    (BROWSER, ("observation_id",), utf8, 1, 64),
    (BROWSER, ("scope", "root"), utf8, 1, 64),
    (BROWSER, ("target", "description"), utf8, 1, 512),
    (BROWSER, ("target", "qualifiers"), ["x"].__mul__, 0, 8),
    (BROWSER, ("target", "qualifiers", 0), utf8, 1, 128),
    (BROWSER, ("coverage",), lambda size: {"state": "partial", "reason": utf8(size)}, 1, 256),
    (BROWSER, ("entities",), entities, 1, 64),
    (BROWSER, ("entities", 0, "id"), utf8, 1, 64),
    (BROWSER, ("entities", 0, "role"), utf8, 1, 128),
    (BROWSER, ("entities", 0, "text"), utf8, 0, 1024),
    (BROWSER, ("entities", 0, "nearby"), utf8, 0, 512),
    ("judge", ("questions",), lambda count: dict.fromkeys(labels(count), NOUL), 1, 32),
    ("judge", ("questions", "team", "criteria"), labels, 2, 255),
    ("judge", ("questions", "urgency", "criteria"), ["x"].__mul__, 2, 10),
]


@pytest.mark.parametrize(("capability", "path", "make", "least", "most"), BOUNDS)
def test_both_sides_of_each_bound(capability, path, make, least, most):
    field = next(key for key in reversed(path) if isinstance(key, str))
    assert with_value(capability, path, make(least)).used
    assert with_value(capability, path, make(most)).used
    for size in (least - 1, most + 1) if least else (most + 1,):
        refused = with_value(capability, path, make(size))
        assert (refused.status, refused.request_started) == ("blocked", False)
        assert field in refused.detail
        assert f"{most:,}" in refused.detail


@pytest.mark.parametrize("capability", [name for name in QUESTION_SAMPLES if name != "judge"])
def test_keys_must_match_exactly(capability):
    for path, value in places(sample(capability)):
        if isinstance(value, dict):
            assert "unknown key" in with_value(capability, path, value | {"extra": 1}).detail
            for key in value:
                rest = {name: item for name, item in value.items() if name != key}
                assert f"lacks the field `{key}`" in with_value(capability, path, rest).detail


@pytest.mark.parametrize("name", ["none", "None", "1a", "-a", "a b", "a\n", "é", "a.b", 7])
def test_bad_ids(name):
    refused = with_value("skill_suggestion", ("candidates", 1, "id"), name)
    assert refused.detail.startswith("`candidates[1].id` must be an id")


@pytest.mark.parametrize(
    ("capability", "field"),
    [
        ("prd_review", "criteria"),
        ("skill_suggestion", "candidates"),
        ("context_ranking", "candidates"),
        (BROWSER, "entities"),
    ],
)
def test_ids_are_unique(capability, field):
    refused = with_value(capability, (field, 1, "id"), sample(capability)[field][0]["id"])
    assert f"same id in `{field}[0]` and `{field}[1]`" in refused.detail


@pytest.mark.parametrize("path", [("entities", 0, "id"), ("scope", "root")])
@pytest.mark.parametrize(
    ("reference", "accepted"),
    [
        ("c0ffee00-0000-4000-8000-000000000000:e-3", True),
        ("00c0ffee-0000-4000-8000-000000000000:e-3", True),
        ("https://example.test/a", False),
        ("//example.test", False),
        ("javascript:void(0)", False),
        (" e-9", False),
        ("AMBIGUOUS", False),
        ("NO_MATCH_IN_CANDIDATES", False),
        ("NEEDS_VISUAL_EVIDENCE", False),
    ],
)
def test_browser_references_are_opaque(path, reference, accepted):
    assert with_value(BROWSER, path, reference).used is accepted


@pytest.mark.parametrize("state", [True, None, 1])
@pytest.mark.parametrize("reason", [None, "not_applicable", "unknown", "unsupported", "other"])
def test_a_predicate_has_a_reason_just_when_it_is_null(state, reason):
    given = sample(BROWSER)
    given["entities"][0]["state"]["occluded"] = state
    given["entities"][0]["predicate_reasons"]["occluded"] = reason
    valid = state is True if reason is None else state is None and reason != "other"
    assert ask(BROWSER, given).used is valid


@pytest.mark.parametrize("state", ["complete", "partial", "unknown"])
@pytest.mark.parametrize("reason", [None, "a frame was skipped"])
def test_coverage_has_a_reason_unless_complete(state, reason):
    annotation = with_value(BROWSER, ("coverage",), {"state": state, "reason": reason})
    assert annotation.used is ((state == "complete") == (reason is None))


@pytest.mark.parametrize(
    ("question", "accepted"),
    [
        ({"type": "noul", "criteria": {"false": "No."}}, True),
        ({"type": "noul", "instructions": ["a", {"b": 10**30}], "criteria": None}, True),
        ({"type": "choice", "criteria": {"https://example.test": None, "是": {"a": 1}}}, True),
        ({"type": "noul"}, False),
        ({"type": "noul", "instructions": None, "criteria": {"true": None}}, False),
        ({"type": "choice", "criteria": {"": None, "a": None}}, False),
        ({"type": "score", "criteria": ["a", None]}, False),
        ({"type": "rank", "criteria": ["a", "b"]}, False),
        ("Is it?", False),
    ],
)
def test_question_shapes(question, accepted):
    annotation = ask("judge", {"state": [], "questions": {"a": NOUL, "b": question}})
    assert annotation.used is accepted
    assert accepted or "`questions[1]" in annotation.detail


@pytest.mark.parametrize("state", [None, True, 3])
def test_a_state_is_text_an_object_or_a_list(state):
    assert with_value("judge", ("state",), state).detail.startswith("`state` must be")


def test_the_request_limit_is_32_kib_as_sent():
    room = 32 * 1024 - shell.preview("judge", sample("judge", state="")).size
    assert ask("judge", sample("judge", state=utf8(room))).bytes_sent == 32 * 1024
    refused = ask("judge", sample("judge", state=utf8(room + 1)))
    assert refused.reason == "input_too_large"
    assert "32,769 bytes, over the request limit of 32 KiB" in refused.detail


def test_the_nesting_limit_is_64():
    state = []
    for _ in range(62):
        state = [state]
    assert ask("judge", sample("judge", state=state)).used
    refused = ask("judge", sample("judge", state=[state]))
    assert refused.reason == "input_too_large"
    assert "64" in refused.detail
