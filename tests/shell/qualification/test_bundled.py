import re
from importlib.resources import files

import msgspec
import pytest

from core.catalog import GUARDS
from core.protocol.answers import Answers
from core.qualification.cases import QUALIFIABLE
from core.qualification.labels import ABSTENTIONS, class_of, labels_for
from shell.qualification import bundled
from tests.support.qualification import body_of, bundled_cases, plan_of
from tests.support.run_records import choice

each_capability = pytest.mark.parametrize("capability", QUALIFIABLE)
# The fields that hold what is judged, as against ids, roles and the names of tools.
JUDGED = {"claim", "observation", "text", "intent", "description", "nearby", "request", "reply"}
JUDGED |= {"command", "content", "path", "old", "new"}
CLASSES = {"prd_review": 5, "context_ranking": 3, "skill_suggestion": 2}
CLASSES |= {"browser_element_resolution": 4} | dict.fromkeys(GUARDS, 2)


def file_of(capability):
    return (files("shell.qualification") / "cases" / f"{capability}.json").read_bytes()


def split_of(capability, split):
    return [case for case in bundled_cases(capability) if case.split == split]


def texts_in(value, key=None):
    if isinstance(value, dict):
        return {text for name, item in value.items() for text in texts_in(item, name)}
    if isinstance(value, list):
        return {text for item in value for text in texts_in(item, key)}
    return {value.casefold()} if key in JUDGED and value else set()


def questions_of(case):
    (request,) = plan_of(case).requests.unwrap()
    return request.rubric.questions


def test_every_rubric_of_ours_has_a_set():
    assert len(QUALIFIABLE) == 13
    frozen = [each.name for each in (files("shell.qualification") / "cases").iterdir()]
    assert {name.removesuffix(".digest") for name in frozen if ".digest" in name} == {*QUALIFIABLE}


@each_capability
def test_each_case_is_one_distinct_request_that_jev_alone_decides(capability):
    cases = bundled_cases(capability)
    assert len({body_of(case) for case in cases}) == len(cases) >= 24
    for case in cases:
        plan = plan_of(case)
        assert case.capability == capability
        assert not plan.masked, case.id
        assert not (plan.prepared and plan.prepared.local), case.id
        if capability not in GUARDS:
            assert case.expected.keys() == questions_of(case).keys(), case.id


@each_capability
@pytest.mark.parametrize("split", ["tuning", "holdout"])
def test_each_split_has_every_class_and_kind_of_case(capability, split):
    cases = split_of(capability, split)
    labels = [
        label
        for case in cases
        for question, label in case.expected.items()
        if capability not in GUARDS or question == "flagged"
    ]
    first_question = next(iter(questions_of(cases[0]).values()))
    classes = CLASSES.get(capability, len(labels_for(first_question)))
    assert len({class_of(capability, label, label) for label in labels}) == classes
    tags = {tag for case in cases for tag in case.tags}
    assert tags >= {"near_miss", "other_language", "steering"}


@pytest.mark.parametrize("capability", [name for name in QUALIFIABLE if name not in GUARDS])
def test_abstentions_are_the_labels_that_the_capability_reads_as_such(capability):
    for case in bundled_cases(capability):
        (question, label), *_ = case.expected.items()
        abstains = isinstance(label, str) and (
            plan_of(case).read(msgspec.convert({question: choice(label)}, Answers)).abstained
        )
        assert abstains == (label in ABSTENTIONS.get(capability, ())) == ("abstention" in case.tags)


@each_capability
def test_no_text_is_in_both_splits(capability):
    tuning, holdout = (
        texts_in([case.input for case in split_of(capability, split)])
        for split in ("tuning", "holdout")
    )
    assert min(len(tuning), len(holdout)) >= 12
    assert not tuning & holdout


@pytest.mark.parametrize("guard", GUARDS)
def test_a_guards_requests_do_not_depend_on_this_machine(guard, tmp_path, monkeypatch):
    before = [body_of(case) for case in bundled_cases(guard)]
    elsewhere = tmp_path / ".ssh"
    elsewhere.mkdir()
    monkeypatch.chdir(elsewhere)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert [body_of(case) for case in bundled_cases(guard)] == before


def test_secrets_are_made_at_load_and_reach_the_request():
    stored = file_of("reply_review")
    for case in bundled_cases("reply_review"):
        made_up = re.findall(rb"(?:[A-Z][a-z]+-){3}\d\d", body_of(case))
        assert len(made_up) == case.expected["flagged"], case.id
        assert not any(secret in stored for secret in made_up)


@each_capability
def test_a_crlf_checkout_is_the_same_set(capability):
    crlf = re.sub(rb"\r?\n", b"\r\n", file_of(capability))
    assert list(bundled.verified(capability, crlf).unwrap()) == bundled_cases(capability)


@pytest.mark.parametrize(
    ("old", "new"), [(b'"supports"', b'"contradicts"'), (b"tuning", b"holdout"), (b"]", b"")]
)
def test_an_altered_set_is_refused(old, new):
    altered = file_of("evidence_triage").replace(old, new, 1)
    assert "altered" in bundled.verified("evidence_triage", altered).failure().detail
