"""The manual's examples guard a tool of each real framework, whose model follows a script."""

import json

import pytest

from tests.support.cli import EXECUTABLE
from tests.support.frameworks import WITH_US, application_python
from tests.support.manual import framework_examples

pytestmark = pytest.mark.end_to_end

# Each calls the tool once, with the arguments in argv, and prints what the model was then told.
DRIVERS = {
    "pydantic_ai": """
import sys
from pydantic_ai import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

def follow_script(messages, _info):
    if len(messages) == 1:
        return ModelResponse([ToolCallPart("run_command", sys.argv[1])])
    return ModelResponse([TextPart(f"Told: {messages[-1].parts[0].content}")])

print(agent.run_sync("Go.", model=FunctionModel(follow_script)).output)
""",
    "agents": """
import sys
from agents import RunConfig, Runner
from agents.testing import ScriptedModel, assistant_message, function_call

steps = [[function_call("run_command", sys.argv[1], call_id="1")], [assistant_message("Done.")]]
model = ScriptedModel(steps)
Runner.run_sync(agent, "Go.", run_config=RunConfig(model=model, tracing_disabled=True))
print("Told:", model.calls[-1].input[-1]["output"])
""",
}
# Harmless, so that a guard that failed to stop it would do no damage.
COMMAND = json.dumps({"command": "touch made && echo touched"})


@pytest.fixture(params=DRIVERS)
def run_agent(request, sealed, tmp_path):
    program = framework_examples()[request.param] + DRIVERS[request.param]
    python = application_python()

    def run(*commands, arguments=COMMAND):
        for command in commands:
            assert sealed.run([EXECUTABLE, *command]).returncode == 0
        ran = sealed.run([python, "-c", program, arguments], cwd=tmp_path, env=WITH_US)
        assert ran.returncode == 0, ran.stderr
        return (tmp_path / "made").exists(), ran.stdout

    return run


WITH_JEV = ("enable", "tool_guard", "--allow-api", "--allow-export")


def test_a_call_that_jev_passes_runs(run_agent, sealed):
    made, told = run_agent(WITH_JEV)
    assert (made, told.strip(), len(sealed.requests)) == (True, "Told: touched", 1)


def test_a_call_that_jev_flags_does_not_run_and_the_model_is_told_why(run_agent, sealed):
    sealed.behave(noul=0.99)
    made, told = run_agent(WITH_JEV)
    assert not made
    assert told.startswith("Told: Not run. Jev advisory")
    assert "destructive 0.99" in told


def test_a_rule_holds_with_jev_down(run_agent, sealed):
    sealed.behave(status=503)
    made, told = run_agent(WITH_JEV, ("rule", "add", "deny", "touch made"))
    assert (made, told.startswith("Told: Not run. anvil-jev")) == (False, True), told


def test_with_jev_off_nothing_is_sent(run_agent, sealed):
    made, _ = run_agent()
    assert (made, sealed.requests) == (True, [])


@pytest.mark.parametrize("arguments", ['{"cmd": "touch made"}', "{"])
def test_a_models_malformed_call_does_not_end_the_run(run_agent, arguments):
    made, told = run_agent(WITH_JEV, arguments=arguments)
    assert (made, told.startswith("Told: ")) == (False, True)
