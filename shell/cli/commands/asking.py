"""The commands on one input: `evaluate`, `bridge`, `check`, `preview` and `verify`.

Each reaches the library through `shell`, which imports only the function that is called.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any, cast

from returns.result import Result

import shell
from core import limits
from core.catalog import GUARDS, CapabilityName
from core.parsing import jsondata
from core.parsing.shapes import Exact, conform
from core.reasons import Refusal, recover
from core.settings import parse_anvil_settings
from core.settings.source import ENVELOPE
from shell.cli import options, results
from shell.cli.outcome import EXIT_FLAGGED, Outcome, Problem, Report, input_problem, problem_for
from shell.settings.config_file import Loaded
from shell.storage.input_streams import STANDARD_INPUT, read_stream

if TYPE_CHECKING:
    from core.results.saved_batches import BatchVerification, VerifiedItem
    from shell.cli.screen import Screen


class _Envelope(Exact, frozen=True):
    jev: Any
    allow_api: bool
    allow_export: bool
    capability: str
    input: Any


def configure_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("capability", metavar="CAPABILITY", help=options.CAPABILITY_HELP)
    options.add_input(parser)
    options.add_consent(parser)
    options.add_details(parser)


def run_evaluate(arguments: Namespace) -> Outcome:
    annotation = shell.run(arguments.capability, arguments.input, **options.call_options(arguments))
    return results.report_for(annotation, details=arguments.details)


def configure_bridge(parser: ArgumentParser) -> None:
    options.add_details(parser)


def run_bridge(arguments: Namespace) -> Outcome:
    """`evaluate` for other programs. It reads no settings file and writes nothing."""
    given = read_stream(STANDARD_INPUT, limits.ENVELOPE_BYTES).bind(jsondata.parse_file)
    envelope = given.bind(lambda value: conform(value, _Envelope))
    answered: Result[Outcome, Refusal] = envelope.map(lambda each: _answer(each, arguments))
    return recover(answered, input_problem)


def _answer(envelope: _Envelope, arguments: Namespace) -> Report:
    annotation = shell.run(
        # Any other name is refused, in the annotation.
        cast(CapabilityName, envelope.capability),
        envelope.input,
        config=Loaded(
            parse_anvil_settings({"llm_allow_api": envelope.allow_api, "jev": envelope.jev}),
            source=ENVELOPE,
        ),
        allow_export=envelope.allow_export,
        effects=arguments.effects,
    )
    return Report(
        annotation.to_dict(),
        lambda screen: results.show_annotation(screen, annotation, arguments.details),
    )


def configure_check(parser: ArgumentParser) -> None:
    parser.add_argument("guard", metavar="GUARD", help="one of " + ", ".join(GUARDS))
    options.add_input(parser)
    options.add_consent(parser)
    options.add_details(parser)


def run_check(arguments: Namespace) -> Outcome:
    if arguments.guard not in GUARDS:
        message = f"There is no guard of that name. Use one of {', '.join(GUARDS)}."
        return Problem("invalid_capability", message)
    verdict = shell.check(arguments.guard, arguments.input, **options.call_options(arguments))
    for annotation in verdict.annotations:
        # A script must not take a mistyped file name for a pass.
        if not verdict.stops and (problem := results.unreadable(annotation)):
            return problem
    return Report(
        verdict.to_dict(),
        lambda screen: results.show_verdict(screen, verdict, arguments.details),
        EXIT_FLAGGED if verdict.stops else 0,
    )


def configure_preview(parser: ArgumentParser) -> None:
    parser.add_argument("capability", metavar="CAPABILITY", help=options.CAPABILITY_HELP)
    options.add_input(parser)


def run_preview(arguments: Namespace) -> Outcome:
    seen = shell.preview(arguments.capability, arguments.input, config=arguments.config)
    return results.report_preview(seen)


def configure_verify(parser: ArgumentParser) -> None:
    options.add_input(parser, "--annotation", "the --json output of evaluate, audit or assess")
    options.add_input(parser, what="the input as JSON, or the PRD")


def run_verify(arguments: Namespace) -> Outcome:
    found = shell.verify(arguments.annotation, arguments.input, config=arguments.config)
    if found.refusal:
        return problem_for(found.refusal)
    return Report(
        found.to_dict(), lambda screen: _show_verify(screen, found), 0 if found else EXIT_FLAGGED
    )


def _show_verify(screen: "Screen", found: "shell.Verification") -> None:
    from core.results.saved_batches import BatchVerification
    from core.results.verification import MISMATCHES

    if isinstance(found, BatchVerification):
        _show_items(screen, found)
    if found.current:
        screen.line(("Jev advisory | current | not proof or approval", "good"))
        screen.line("It matches this input, the rubric, the model and what is enabled.", indent=2)
        screen.line("That shows correspondence, not that it is true or came from Jev.", indent=2)
        return
    screen.line(("Jev advisory | historical | do not act on it", "caution"))
    for check in () if isinstance(found, BatchVerification) else found.mismatches:
        screen.line(MISMATCHES[check], indent=2)


def _show_items(screen: "Screen", found: "BatchVerification") -> None:
    from core.results.verification import MISMATCHES

    def name(item: "VerifiedItem") -> str:
        return item.id if item.line is None else f"Line {item.line}"

    for item in found.items:
        if item.verification:
            screen.line(f"{name(item)}: ", ("current", "good"))
        else:
            first = item.verification.mismatches[0]
            edited = first == "input" and item.line is not None
            why = "It, or a criterion sent with it, has changed." if edited else MISMATCHES[first]
            screen.line(f"{name(item)}: ", ("historical", "caution"), f". {why}")
    for item in found.added:
        screen.line(f"{name(item)}: ", ("new", "caution"), ". Jev was not asked about it.")
    current = sum(item.verification.current for item in found.items)
    screen.line()
    screen.line(f"{current} of {len(found.items)} current.")
