import asyncio
import enum
import json
from typing import Literal

import pytest

import shell
from shell.testing import ScriptedProvider, Spies, answers_for, enabling

TICKET = "I was charged twice."
SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


class Team(enum.Enum):
    TECHNICAL = "technical"
    BILLING = "billing"


class Triage(shell.Questions):
    team: shell.Choice[Team] = shell.question("Which team?")
    urgent: shell.YesNo = shell.question("Is it urgent?")
    anger: shell.Score[Literal["calm", "cross", "furious"]] = shell.question(
        "How angry?", criteria={"furious": "Threatens to leave"}
    )


def ask_on_a_loop(*arguments, **options):
    return asyncio.run(shell.ask_async(*arguments, **options))


@pytest.fixture(params=[shell.ask, ask_on_a_loop], ids=["ask", "ask_async"])
def ask(request):
    def ask(state=TICKET, provider=None, questions=Triage, **options):
        effects = Spies(provider).effects
        defaults = {"config": enabling("judge"), "allow_export": True, "effects": effects}
        return request.param(questions, state, **defaults | options)

    return ask


def test_the_answers_are_an_instance_of_the_class(ask):
    provider = ScriptedProvider(
        answers_for(Triage, team=Team.BILLING, urgent=True, anger="furious")
    )
    result = ask(provider=provider)
    assert result
    assert result.answers == Triage(
        team=shell.Choice(Team.BILLING, 1.0, {Team.TECHNICAL: 0.0, Team.BILLING: 1.0}),
        urgent=shell.YesNo(True, 1.0),
        anger=shell.Score("furious", 2.0, 1.0, {"calm": 0.0, "cross": 0.0, "furious": 1.0}),
    )
    assert (result.annotation.capability, result.hint, result.retry_after) == ("judge", "", None)


def test_a_script_can_give_probabilities(ask):
    script = answers_for(
        Triage, team={Team.BILLING: 0.6, Team.TECHNICAL: 0.4}, urgent=0.25, anger=1.25
    )
    triage = ask(provider=ScriptedProvider(script)).answers
    assert (triage.team.choice, triage.team.probability) == (Team.BILLING, 0.6)
    assert (triage.urgent.yes, triage.urgent.probability) == (False, 0.25)
    assert (triage.anger.level, triage.anger.score) == ("cross", 1.25)


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ({"taem": Team.BILLING}, "Triage has no question 'taem'"),
        ({"team": "billing"}, "Triage.team cannot be 'billing'"),
        ({"urgent": 1.5}, "Triage.urgent cannot be 1.5"),
        ({"anger": {"calm": 0.5}}, "Triage.anger must add up to 1"),
    ],
)
def test_a_wrong_script_names_its_field(script, complaint):
    with pytest.raises(ValueError, match=complaint):
        answers_for(Triage, **script)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"config": {}}, "disabled"),
        ({"disabled": True}, "disabled"),
        ({"config": enabling("voice_intent")}, "capability_disabled"),
        ({"allow_export": False}, "export_permission_required"),
        (
            {"allow_export": False, "config": enabling("judge", export=["judge"])},
            "export_permission_required",
        ),
    ],
)
def test_a_closed_gate_touches_nothing(ask, options, reason):
    spies, reads = Spies(hostile=True), []
    result = ask(lambda: reads.append(1), effects=spies.effects, **options)
    assert (bool(result), result.answers, result.annotation.reason) == (False, None, reason)
    assert (spies.untouched, reads) == (True, [])


def test_the_deadline_generation_and_observer_are_passed_on(ask):
    turns, records = [0], []
    provider = ScriptedProvider(during=lambda: turns.append(1))
    late = ask(provider=provider, generation=lambda: len(turns), observer=records.append)
    assert (late.answers, [each.reason for each in records]) == (None, ["superseded"])
    assert ask(timeout_seconds=0).annotation.reason == "timeout"


def test_a_rate_limit_says_how_long_to_wait(ask):
    result = ask(provider=ScriptedProvider(status=429, retry_after=12))
    assert (result.answers, result.retry_after, result.to_dict()["retry_after"]) == (None, 12, 12)
    assert "Wait 12 s." in result.hint


def test_what_is_sent_is_the_preview_with_state_and_questions_masked(ask):
    class Leaky(shell.Questions):
        used: shell.YesNo = shell.question(f"Is {SECRET} used?")

    provider, state = ScriptedProvider(), {"log": f"token {SECRET}"}
    assert ask(state, provider, Leaky)
    seen = shell.preview(Leaky, state, config={})
    assert provider.requests == [json.loads(seen.body)]
    assert SECRET not in seen.body


def test_a_hint_names_a_preview_that_takes_a_class(ask):
    assert "`shell.preview`" in ask(allow_export=False).hint
    assert "`shell.preview`" in ask(None).hint


def test_a_path_is_a_text_and_its_answer_is_dropped_if_it_changes(ask, tmp_path):
    path = tmp_path / "ticket.txt"
    path.write_text(TICKET)
    provider = ScriptedProvider()
    assert ask(path, provider)
    assert provider.requests[0]["state"] == TICKET
    provider.during = lambda: path.write_text("Never mind.")
    assert ask(path, provider).annotation.reason == "source_changed"


def test_a_secret_file_is_not_read(ask, tmp_path):
    (tmp_path / ".env").write_text("A=1")
    assert ask(tmp_path / ".env").annotation.reason == "sensitive_source"


def test_a_result_can_be_verified(ask):
    annotation = ask().annotation
    given = {"state": TICKET, "questions": shell.questions_of(Triage)}
    assert shell.verify(annotation.to_dict(), given, config=enabling("judge"))


def test_a_result_is_plain_json_whatever_its_options_are(ask):
    class Corner(enum.Enum):
        NEAR = (0, 0)
        FAR = (1, 1)

    class Odd(shell.Questions):
        corner: shell.Choice[Corner] = shell.question("Which corner?")
        maybe: shell.Choice[Literal[True, None, 7]] = shell.question("Which?")

    plain = ask(questions=Odd).to_dict()
    assert json.loads(json.dumps(plain)) == plain
    assert plain["answers"]["corner"] == {
        "choice": "NEAR",
        "confidence": 1.0,
        "probabilities": {"NEAR": 1.0, "FAR": 0.0},
    }


def test_the_answers_of_run_can_be_had_by_kind(ask):
    annotation = ask().annotation
    by_kind = (annotation.choices, annotation.nouls, annotation.scores)
    assert by_kind == tuple({name: each} for name, each in annotation.answers.items())


def test_every_public_name_is_there():
    assert all(getattr(shell, name) for name in shell.__all__)
