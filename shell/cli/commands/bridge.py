"""`bridge`: `evaluate` for other programs. It reads no settings file and writes nothing."""

from argparse import ArgumentParser, Namespace
from typing import Any

from msgspec import Struct
from returns.result import Failure

from core import limits
from core.parsing import jsondata
from core.parsing.shapes import conform
from core.settings import parse_anvil_settings
from shell.api.run import run as ask
from shell.cli import options, results
from shell.cli.outcome import Outcome, Problem, Report
from shell.pipeline.sources import StandardInput
from shell.settings.config_file import Loaded


class _Envelope(Struct, frozen=True, forbid_unknown_fields=True):
    jev: Any
    allow_api: bool
    allow_export: bool
    capability: str
    input: Any


def configure(parser: ArgumentParser) -> None:
    options.add_details(parser)


def run(arguments: Namespace) -> Outcome:
    given = StandardInput().read(limits.ENVELOPE_BYTES).bind(jsondata.parse_file)
    checked = given.bind(lambda value: conform(value, _Envelope))
    if isinstance(checked, Failure):
        return Problem("invalid_input", checked.failure().detail)
    envelope = checked.unwrap()
    annotation = ask(
        envelope.capability,
        envelope.input,
        config=Loaded(
            parse_anvil_settings({"llm_allow_api": envelope.allow_api, "jev": envelope.jev})
        ),
        allow_export=envelope.allow_export,
        effects=arguments.effects,
    )
    return Report(
        annotation.to_dict(),
        lambda screen: results.show_annotation(screen, annotation, arguments.details),
    )
