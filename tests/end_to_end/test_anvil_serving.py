"""A real client, unchanged, with our executable where it expects Anvil's."""

import json

import pytest

from tests.support.cli import EXECUTABLE
from tests.support.environments import environment_or_skip
from tests.support.samples import sample

pytestmark = pytest.mark.end_to_end

CLIENT = """
import json, sys
from anvil_serving import jev

binary, inputs = json.load(sys.stdin)
switches = dict.fromkeys(["enabled", "allow_api", "allow_export"], True)
policy = jev.validate_policy(switches | {"capabilities": list(inputs), "anvil_binary": binary})
for name, given in inputs.items():
    print(json.dumps(jev.advise(name, given, allow_export=True, policy_reader=lambda: policy)))
"""
# Capability -> a question of its own, and the stand-in's answer.
ANSWERS = {
    "skill_suggestion": ("selection", "debug-ci"),
    "context_ranking": ("uploads", 2),
    "incident_triage": ("category", "resource_exhaustion"),
    "voice_intent": ("intent", "read_only_information"),
}


@pytest.fixture(scope="module")
def python(sealed_namespace):
    return environment_or_skip("anvil-serving==2.0.2") / "bin" / "python"


def advise(sealed, python, inputs):
    done = sealed.run([python, "-c", CLIENT], input=json.dumps([str(EXECUTABLE), inputs]))
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_all_four_capabilities_complete(sealed, python):
    sealed.behave(answers=dict(ANSWERS.values()))
    inputs = {name: sample(name) for name in ANSWERS}
    # The client computes the input's digest for itself, and refuses an answer with another.
    inputs["incident_triage"]["observation"] += " Mémoire épuisée 😀"
    results = advise(sealed, python, inputs)
    for result, (question, expected) in zip(results, ANSWERS.values(), strict=True):
        assert result["status"] == "completed", result
        assert result["usage_receipt"] == {"state": "validated", **result["usage"]}
        answer = result["answers"][question]
        assert answer[answer["type"]] == expected
    assert len(sealed.requests) == 4


def test_a_failure_reaches_the_client_with_our_reason(sealed, python):
    sealed.behave(status=429)
    (result,) = advise(sealed, python, {"incident_triage": sample("incident_triage")})
    assert (result["reason"], result["request_started"]) == ("rate_limited", True)


@pytest.mark.parametrize(
    ("share", "reason"),
    [
        (0.5, "invalid_number"),
        # We allow for the provider's rounding, and in floats the client allows a little less.
        (0.98, "invalid_bridge_response"),
    ],
    ids=["rejected by us", "rejected by the client"],
)
def test_a_rejected_answer_keeps_its_receipt(sealed, python, share, reason):
    given = sample("skill_suggestion")
    shares = {each["id"]: 0 for each in given["candidates"]} | {"none": share}
    answer = {"type": "choice", "choice": "none", "confidence": 1, "probabilities": shares}
    sealed.behave(answers={"selection": answer})
    (result,) = advise(sealed, python, {"skill_suggestion": given})
    assert (result["reason"], result["answers"]) == (reason, {})
    billed = {"input_tokens": len(sealed.requests[0].body) // 4, "output_tokens": 20}
    assert result["usage_receipt"] == {"state": "validated", **billed}
