"""`doctor`: what stands between this machine and an answer, and what to do about it."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec

from core.gate.policy import intend
from shell import doctor
from shell.cli import advice
from shell.cli.outcome import EXIT_FLAGGED, Outcome, Report
from shell.doctor.diagnosis import Diagnosis, Setup, State
from shell.doctor.network import TRIAL_CAPABILITY
from shell.pipeline.admission import Call
from shell.pipeline.observing import HISTORY
from shell.settings import config_file

if TYPE_CHECKING:
    from shell.cli.screen import Screen, Tone

_TONES: Mapping[State, "Tone"] = {"ok": "good", "skip": "quiet", "warn": "caution", "fail": "bad"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--live", action="store_true", help="also send Jev one fixed test question")
    parser.add_argument(
        "--allow-export", action="store_true", help="consent to sending that question"
    )


def run(arguments: Namespace) -> Outcome:
    path = config_file.path_of(arguments.config)
    intent = intend(TRIAL_CAPABILITY, allow_export=arguments.allow_export, mode="trial")
    trial = Call(intent, path, effects=arguments.effects, observer=HISTORY)
    setup = Setup(
        path=path,
        configured=config_file.load(path).settings,
        effects=arguments.effects,
        trial=trial if arguments.live else None,
    )
    found = {name: check(setup) for name, check in doctor.CHECKS.items()}
    healthy = all(diagnosis.state != "fail" for diagnosis in found.values())
    checks = [{"name": name, **msgspec.to_builtins(each)} for name, each in found.items()]
    return Report(
        {"healthy": healthy, "checks": checks},
        lambda screen: _show(screen, found),
        0 if healthy else EXIT_FLAGGED,
    )


def _show(screen: "Screen", found: Mapping[str, Diagnosis]) -> None:
    screen.table(
        [(each.state, _TONES[each.state]), (name, "strong"), each.finding]
        for name, each in found.items()
    )
    for name, each in found.items():
        if each.fix:
            screen.line()
            screen.line((f"{name}:", _TONES[each.state]))
            advice.show(screen, each.fix, indent=2)
