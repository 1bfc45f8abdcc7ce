"""`ask`: your own question about a text, in one line."""

import io
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from typing import Any, TextIO

from msgspec.structs import replace
from returns.result import Result, Success

import shell
from core.parsing.printable import printable
from core.protocol.answers import Answer, ChoiceAnswer, NoulAnswer
from core.protocol.questions import MOST_LEVELS, MOST_OPTIONS
from core.reasons import recover
from core.results.annotation import Annotation
from shell.cli import options, results
from shell.cli.outcome import EXIT_FLAGGED, Outcome, Problem, Report, problem_for
from shell.pipeline.sources import judge_input
from shell.settings import config_file

_ID = "answer"
_EPILOG = """\
examples:
  tail -50 app.log | anvil-jev ask "Is the service down?" --allow-export
  anvil-jev ask "Which team?" --choice billing,technical,other \\
      --input ticket.txt --allow-export

When the output goes to a pipe or a file, it is the answer alone: yes, no, or
one of your options or levels. The exit code is 0 for any answer, even no, and
3 when there is no answer."""
_HOW_TO_GIVE_TEXT = "Pipe in the text to ask about, or name a file that holds it with --input."


def configure(parser: ArgumentParser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument(
        "question",
        metavar="QUESTION",
        nargs="?",
        type=_worded,
        help="a yes/no question, unless --choice or --score is given",
    )
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument(
        "--choice",
        metavar="A,B,C",
        type=partial(_labels, most=MOST_OPTIONS),
        help="the options to choose from",
    )
    kinds.add_argument(
        "--score",
        metavar="LOW,MID,HIGH",
        type=partial(_labels, most=MOST_LEVELS),
        help="the levels of a scale, lowest first",
    )
    options.add_questions(kinds)
    parser.add_argument(
        "--input",
        metavar="FILE",
        type=options.source_named,
        help="a file that holds the text to ask about; without it, pipe the text in",
    )
    parser.add_argument("--preview", action="store_true", help="show the request, and send nothing")
    options.add_consent(parser)
    options.add_details(parser)
    parser.set_defaults(usage_error=parser.error)


def _worded(question: str) -> str:
    if not question.strip():
        raise ArgumentTypeError("the question is blank")
    return question


def _labels(words: str, most: int) -> list[str]:
    labels = [word.strip() for word in words.split(",")]
    if not 2 <= len(labels) <= most:
        raise ArgumentTypeError(f"give 2 to {most} different names, with commas between them")
    if not all(labels) or len(set(labels)) < len(labels):
        raise ArgumentTypeError(
            "a name is blank or is given twice; if the list has spaces, put it in quotes"
        )
    return labels


def run(arguments: Namespace) -> Outcome:
    if (arguments.question is None) == (arguments.questions is None):
        arguments.usage_error("give either a QUESTION or --questions FILE")
    if arguments.input is None and _is_terminal(sys.stdin):
        arguments.usage_error("pipe in the text to ask about, or name its file with --input")
    asked: Result[Outcome, Problem] = _questions(arguments).map(partial(_ask, arguments))
    return recover(asked, lambda problem: problem)


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _questions(arguments: Namespace) -> Result[dict[str, Any], Problem]:
    if arguments.questions:
        from shell.pipeline.questions_file import read_questions

        settings = config_file.load_leniently(arguments.config)
        return read_questions(arguments.questions, settings).alt(problem_for)
    question: dict[str, Any] = {"type": "noul", "instructions": arguments.question}
    if arguments.choice:
        question |= {"type": "choice", "criteria": dict.fromkeys(arguments.choice)}
    if arguments.score:
        question |= {"type": "score", "criteria": arguments.score}
    return Success({_ID: question})


def _ask(arguments: Namespace, questions: dict[str, Any]) -> Outcome:
    source = judge_input(arguments.input or options.source_named("-"), questions)
    if arguments.preview:
        seen = shell.preview("judge", source, config=arguments.config)
        if seen.refusal and seen.refusal.reason == "invalid_input":
            return problem_for(replace(seen.refusal, remedy=_HOW_TO_GIVE_TEXT))
        return results.report_preview(seen)
    annotation = shell.run("judge", source, **options.call_options(arguments))
    # Its reading says only that there are answers.
    annotation = replace(annotation, reading=None).previewed_with("--preview")
    if problem := results.unreadable(replace(annotation, remedy=_HOW_TO_GIVE_TEXT)):
        return problem
    words = {
        name: _in_words(answer, questions[name]) for name, answer in annotation.answers.items()
    }
    exit_code = 0 if annotation.used else EXIT_FLAGGED
    if not (arguments.json or arguments.details or _is_terminal(sys.stdout)):
        _print_for_a_script(annotation, words, with_ids=arguments.questions is not None)
        return exit_code
    return Report(
        annotation.to_dict(),
        lambda screen: results.show_annotation(screen, annotation, arguments.details, words),
        exit_code,
    )


def _in_words(answer: Answer, question: dict[str, Any]) -> str:
    if isinstance(answer, NoulAnswer):
        return "yes" if answer.is_yes else "no"
    if isinstance(answer, ChoiceAnswer):
        return answer.choice
    level = question["criteria"][answer.nearest_level]
    return level if isinstance(level, str) else f"level {answer.nearest_level}"


def _print_for_a_script(annotation: Annotation, words: dict[str, str], *, with_ids: bool) -> None:
    """Only answers go to standard output, so that `$(...)` is an answer or is empty."""
    for line in filter(None, (annotation.attribution, annotation.hint)):
        print(printable(line), file=sys.stderr)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for name, answer in words.items():
        cells = (name, answer) if with_ids else (answer,)
        print("\t".join(map(printable, cells)), flush=True)
