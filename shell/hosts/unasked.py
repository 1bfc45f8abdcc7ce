"""Works out how the user can let a call through, when its host cannot ask them about it."""

import shlex
from contextlib import suppress
from functools import partial
from typing import Final

from returns.result import Result

from core.history.judgment import Quietening
from core.history.quietening import quietening_for
from core.hosts.router import Judged
from core.reasons import Refusal, collect
from core.settings import Settings
from shell.history.past_calls import GUARD, GuardInput
from shell.settings import config_file
from shell.settings.config_file import Config
from shell.threads import Job, Workers

# Trying a rule parses the call again. A refusal that came late would let the call run.
_SECONDS: Final = 2


def way_through(judged: Judged, config: Config) -> str:
    """What the user would do, or nothing if no rule of theirs can lift this question."""
    asking = [(check, verdict) for check, verdict in judged if verdict.action == "ask"]
    if any(check.guard != GUARD for check, _ in asking):
        return ""
    job = Job(partial(_worded, asking, config))
    # Whatever goes wrong here, the call is still refused.
    with suppress(Exception):
        if Workers(1).submit(job) and job.wait(_SECONDS):
            return job.result()
    return ""


def _worded(asking: Judged, config: Config) -> str:
    loaded = config_file.load(config)
    found = loaded.settings.bind(partial(_quietening, asking)).value_or(Quietening())
    option = "" if loaded.source.kind == "own" else f" --config {shlex.quote(loaded.source.path)}"
    commands = " && ".join(command + option for command in found.rules)
    return commands and f"run `{commands}` in another terminal. {found.note}"


def _quietening(asking: Judged, settings: Settings) -> Result[Quietening, Refusal]:
    parts = collect(
        check.make_input()
        .map(partial(GuardInput, situation=check.situation))
        .bind(lambda given: given.as_part(settings))
        for check, _ in asking
    )
    rules = [*dict.fromkeys(rule for _, verdict in asking for rule in verdict.rules)]
    by_jev = any(verdict.basis != "local" for _, verdict in asking)
    project, own = asking[0][0].situation.project, getattr(settings.jev, GUARD)
    return parts.map(lambda each: quietening_for(rules, each, project, own, by_jev=by_jev))
