"""Runs `jev_judge` for any host, under standing consent."""

from core.hosts.judge_tool import ToolResult, result_of
from shell.admission import Call
from shell.agents.standing import look, standing_intent
from shell.asking import run_call
from shell.config_file import Config
from shell.effects import Effects
from shell.observing import HISTORY


def is_offered(config: Config) -> bool:
    return "judge" in look(config, ["judge"]).on


def judge(arguments: object, config: Config, effects: Effects) -> ToolResult:
    """Blocks for at most the configured deadline, and never raises."""
    call = Call(standing_intent("judge"), config, effects=effects)
    # As a function, so that an agent's text can never be taken for a path or any other source.
    return result_of(run_call(call, lambda: arguments, HISTORY))
