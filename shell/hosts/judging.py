"""Runs `jev_judge` for any host, under standing consent."""

from core.hosts.judge_tool import JudgeResult, result_of
from shell.api.run import run_call
from shell.effects import Effects
from shell.hosts.enabled import load_enabled_guards, standing_intent
from shell.pipeline.admission import Call
from shell.pipeline.observing import HISTORY
from shell.settings.config_file import Config


def is_offered(config: Config) -> bool:
    return "judge" in load_enabled_guards(config, ["judge"]).on


def judge(arguments: object, config: Config, effects: Effects) -> JudgeResult:
    """Blocks for at most the configured deadline, and never raises."""
    call = Call(standing_intent("judge"), config, effects=effects, observer=HISTORY)
    # As a function, so that an agent's text can never be taken for a path or any other source.
    return result_of(run_call(call, lambda: arguments))
