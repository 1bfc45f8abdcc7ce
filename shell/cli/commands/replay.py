"""`replay`: what the tool guard would have done with the calls in past transcripts."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import msgspec
from returns.result import Failure, Result, Success

from core import limits
from core.gate.policy import intend
from core.history.quietening import sentence_of
from core.history.replay import NO_RULE, Group, Replayed, Shares
from core.parsing.phrases import counted
from core.results import notices
from core.settings import Settings
from shell.cli.commands.stats import share, show_numbers
from shell.cli.outcome import EXIT_PROBLEM, Problem, Report, Reported, input_problem, problem_for
from shell.cli.progress import showing_progress
from shell.history import transcripts
from shell.history.past_calls import GUARD
from shell.history.replay import Replay
from shell.pipeline.admission import Admission, Call, admit
from shell.settings import config_file

if TYPE_CHECKING:
    from shell.cli.screen import Screen
    from shell.history.asking import Asked

_READING = "Reading, MB"
_MOST_SKIPPED_SHOWN = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        help="a transcript, or a folder of them (default: every agent's sessions)",
    )
    parser.add_argument(
        "--allow-export", action="store_true", help="consent to send the calls to Jev as well"
    )


def run(arguments: Namespace) -> Reported:
    named = arguments.files
    if arguments.allow_export:
        call = Call(intend(GUARD, allow_export=True), arguments.config, effects=arguments.effects)
        admitted = admit(call).alt(lambda refused: problem_for(refused.refusal, GUARD))
        return admitted.bind(lambda admission: _files(named).bind(partial(_ask, admission, named)))
    configured = config_file.load(arguments.config).settings.alt(problem_for)
    return configured.bind(lambda settings: _files(named).bind(partial(_replay, settings, named)))


def _own_folders() -> list[str]:
    archives = transcripts.archives().values()
    return [folder for each in archives for folder in transcripts.folders_of(each)]


def _files(named: Sequence[str]) -> Result[list[str], Problem]:
    if named:
        return transcripts.files_named(named).alt(input_problem)
    return Success(transcripts.files_under(_own_folders()))


def _replay(settings: Settings, named: Sequence[str], files: list[str]) -> Reported:
    replay = Replay(files, settings)
    with showing_progress(_READING) as progress:
        replayed = replay.run(progress)
    return _all_read(replay, named).map(lambda _: _report(replay, named, replayed, None))


def _ask(admission: Admission, named: Sequence[str], files: list[str]) -> Reported:
    from shell.cli.screen import Screen
    from shell.history.asking import REQUESTS_A_MINUTE, Asker

    if pipe := next((path for path in files if not os.path.isfile(path)), None):
        message = f"--allow-export reads each transcript twice, and {pipe} is not a regular file."
        return Failure(Problem("invalid_input", message))
    replay = Replay(files, admission.grant.settings)
    asker = Asker(admission, replay)
    with showing_progress(_READING) as progress:
        replayed = replay.run(progress, asker.note)

    def ask(_: None) -> Report:
        model, estimate = admission.grant.settings.jev.model, asker.estimate
        minutes = counted(-(-estimate.requests // REQUESTS_A_MINUTE), "minute")
        if estimate.requests:
            pace = f"It takes up to {minutes}, and Ctrl-C stops it."
            Screen(sys.stderr).line(f"Sending to {model}. {estimate} {pace}")
        with showing_progress("Asking") as progress:
            return _report(replay, named, replayed, asker.ask_all(replayed, progress))

    return _all_read(replay, named).map(ask)


def _all_read(replay: Replay, named: Sequence[str]) -> Result[None, Problem]:
    """A stray file in a folder is passed over, but not the only file, nor all of them."""
    skipped = replay.gaps.skipped_files
    if named and skipped and len(skipped) == len(replay.files):
        path, why = next(iter(skipped.items()))
        return Failure(Problem("invalid_input", f"{path} {why}."))
    return Success(None)


def _report(
    replay: Replay, named: Sequence[str], replayed: Replayed, asked: "Asked | None"
) -> Report:
    gaps = replay.gaps
    read = len(replay.files) - len(gaps.skipped_files)

    def show(screen: "Screen") -> None:
        if not replay.files:
            screen.line(f"There are no transcripts in {', '.join(named or _own_folders())}.")
            return
        _show(screen, read, replayed)
        if asked:
            _show_asked(screen, asked)
        elif replayed.calls:
            screen.line()
            more = "Nothing was sent or recorded. With --allow-export, Jev is asked too."
            screen.line((more, "quiet"))
        for warning in _warnings(gaps):
            screen.line(("warning: ", "caution"), warning)

    data = {"files": read, **msgspec.to_builtins(replayed), **msgspec.to_builtins(gaps)}
    data["jev"] = msgspec.to_builtins(asked)
    return Report(data, show, EXIT_PROBLEM if asked and asked.ended else 0)


def _show(screen: "Screen", files: int, replayed: Replayed) -> None:
    screen.line(
        (counted(replayed.calls, "guarded call"), "strong"),
        f" in {counted(files, 'transcript')}, and {replayed.unguarded_calls:,} of other tools",
    )
    if not replayed.calls:
        return
    tools = {**replayed.tools, "all": Shares(replayed.stopped, replayed.sent)}
    rows = [[tool, share(each.stopped), share(each.sent)] for tool, each in tools.items()]
    show_numbers(screen, ["Tool", "Would be stopped", "Would be sent to Jev"], rows)
    for rule, group in replayed.rules.items():
        unruled = "It could not be read, or could not be shown to Jev whole."
        _show_group(screen, rule, unruled if rule == NO_RULE else sentence_of(rule), group)


def _show_group(screen: "Screen", title: str, sentence: str, group: Group) -> None:
    screen.line()
    screen.line((title, "strong"), f", {counted(group.calls, 'call')}: {sentence}")
    for example in group.examples:
        screen.quote(example.text, indent=2)


def _show_asked(screen: "Screen", asked: "Asked") -> None:
    if asked.stopped_by_jev.calls:
        sentence = f"No rule matched, and Jev's answer stops it at the {asked.level} level."
        _show_group(screen, "Jev", sentence, asked.stopped_by_jev)
    if asked.answered.count:
        rows = [
            [f"{level} (yours)" if level == asked.level else level, share(stopped)]
            for level, stopped in asked.levels.items()
        ]
        show_numbers(screen, ["Level", "Stopped by a rule or by Jev"], rows)
    failures = "".join(f"; {count:,} {reason}" for reason, count in asked.failures.items())
    screen.line()
    screen.line(f"Jev answered {share(asked.answered, ' distinct calls')}{failures}.")
    if asked.answered.count < asked.answered.of:
        screen.line(("A call with no answer counts as stopped only if a rule stops it.", "quiet"))
    if asked.ended:
        screen.line(("error: ", "bad"), f"It ended early. {notices.hint(asked.ended, GUARD)}")


def _warnings(gaps: transcripts.Gaps) -> Iterator[str]:
    passed_over = {
        "Damaged lines": gaps.damaged_lines,
        f"Lines over {limits.size_name(limits.EVENT_BYTES)}": gaps.oversized_lines,
        "Calls with malformed arguments": gaps.malformed_calls,
        "Files": len(gaps.skipped_files),
    }
    yield from (f"{what} were skipped: {n:,}." for what, n in passed_over.items() if n)
    for path, why in [*gaps.skipped_files.items()][:_MOST_SKIPPED_SHOWN]:
        yield f"{path} {why}."
