"""A real FastAPI application returns our results, and gives us its models as a state."""

import json

import pytest

from tests.support.cli import EXECUTABLE
from tests.support.frameworks import WITH_US, application_python
from tests.support.manual import framework_examples

pytestmark = pytest.mark.end_to_end

CLIENT = """
import json
from fastapi.testclient import TestClient
client = TestClient(app)
"""
EVERY_RESULT = """
import enum, pathlib, typing
from shell.testing import enabling

class Team(enum.Enum):
    BILLING = "billing"
    OTHER = "other"

class Triage(shell.Questions):
    team: shell.Choice[Team] = shell.question("Which team?")
    mood: shell.Score[typing.Literal["calm", "cross"]] = shell.question("How upset?")

config = enabling("judge", "proof_contracts", "tool_guard", "prd_review")
consented = {"config": config, "allow_export": True}
claim, command = {"claim": "Drafts are kept."}, {"tool": "shell", "cwd": "/", "command": "make"}
annotation = shell.run("proof_contracts", claim, **consented)
item = {"id": "a", "capability": "proof_contracts", "input": claim}
results = {
    shell.Asked[Triage]: shell.ask(Triage, "Hello", **consented),
    shell.Asked: shell.ask(Triage, "Hello", config={}),
    shell.Annotation: annotation,
    shell.Verdict: shell.check("tool_guard", command, **consented),
    shell.Audit: shell.audit([item], **consented),
    shell.Assessment: shell.assess(pathlib.Path("docs/examples/prd.md"), **consented),
    shell.Preview: shell.preview("proof_contracts", claim),
    shell.Verification: shell.verify(annotation, claim, config=config),
}

def served(value, model=None):
    path = f"/{len(app.routes)}"
    app.get(path, response_model=model)(lambda: value)
    return client.get(path).json()

for kind, result in results.items():
    assert isinstance(result, typing.get_origin(kind) or kind), result
    plain = json.loads(json.dumps(result.to_dict()))
    assert served(result) == served(result, kind) == served({"in": result})["in"] == plain, kind

asked = results[shell.Asked[Triage]]
assert served(asked.answers) == served(asked.answers, Triage | None) == asked.to_dict()["answers"]
print(json.dumps(client.get("/openapi.json").json()["components"]["schemas"]))
"""
OTHER_PACKAGES_VALUES = """
import attrs, datetime, pydantic

class Order(BaseModel):
    placed: datetime.date
    card: pydantic.SecretStr

@attrs.define
class Customer:
    orders: list[Order]
    _cache: str = "private"

class Opaque(BaseModel):
    held: object

state = Customer([Order(placed=datetime.date(2026, 3, 2), card="4242")])
sent = json.loads(shell.preview(Screening, state).body)["state"]
print(json.dumps([sent, shell.preview(Screening, [Opaque(held=object())]).refusal.detail]))
"""


@pytest.fixture
def run_after_the_example(sealed):
    def run(code):
        program = "from __future__ import annotations\n" + framework_examples()["fastapi"]
        ran = sealed.run([application_python(), "-c", program + CLIENT + code], env=WITH_US)
        assert (ran.returncode, ran.stderr) == (0, "")
        return json.loads(ran.stdout)

    return run


def test_the_manuals_route_answers_or_says_why_not(run_after_the_example, sealed):
    post = 'print(client.post("/screen", json={"text": "Buy now"}).text)'
    off = run_after_the_example(post)
    assert (off["answers"], off["annotation"]["status"], sealed.requests) == (None, "disabled", [])

    sealed.run([EXECUTABLE, "enable", "judge", "--allow-api"])
    sealed.behave(noul=0.9)
    assert run_after_the_example(post)["answers"] == {"spam": {"yes": True, "probability": 0.9}}

    sealed.behave(status=429, headers={"retry-after": "7"})
    assert run_after_the_example(post)["retry_after"] == 7


def test_every_result_is_served_as_its_dict_with_or_without_a_response_model(run_after_the_example):
    schemas = run_after_the_example(EVERY_RESULT)
    assert schemas["Triage"]["required"] == ["team", "mood"]
    assert schemas["Team"]["enum"] == ["billing", "other"]


def test_a_state_may_hold_pydantic_and_attrs_values(run_after_the_example):
    assert run_after_the_example(OTHER_PACKAGES_VALUES) == [
        {"orders": [{"placed": "2026-03-02", "card": "**********"}]},
        "`state[0]` has the type Opaque, which cannot be written as JSON.",
    ]
