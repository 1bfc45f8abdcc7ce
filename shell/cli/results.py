"""Draws annotations and verdicts. The attribution line is on every one, whatever else is hidden."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from core.parsing.phrases import counted
from core.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, Reading
from core.reasons import UNPERMITTED, Status
from core.results.annotation import Annotation, masked_summary
from shell.cli.outcome import Problem, Report, problem_for

if TYPE_CHECKING:
    from core.guards.verdict import Verdict
    from shell.api.preview import Preview
    from shell.cli.screen import Screen, Span, Tone

_TONES: Mapping[Status, "Tone"] = {
    "completed": "good",
    "disabled": "strong",
    "blocked": "caution",
    "unavailable": "caution",
    "invalid_response": "bad",
}
_OPTIONS_SHOWN = 5


def unreadable(annotation: Annotation) -> Problem | None:
    """An input that could not even be read is an error, and any other outcome is a result."""
    if annotation.reason == "invalid_input" and annotation.input_digest is None:
        return problem_for(annotation.explained, annotation.capability)
    return None


def report_for(annotation: Annotation, *, details: bool) -> Report | Problem:
    return unreadable(annotation) or Report(
        annotation.to_dict(), lambda screen: show_annotation(screen, annotation, details)
    )


def show_attribution(screen: "Screen", annotation: Annotation, indent: int = 0) -> None:
    screen.line((annotation.attribution, _TONES[annotation.status]), indent=indent)
    if not annotation.used:
        screen.line(annotation.hint, indent=indent + 2)


def show_annotation(
    screen: "Screen", annotation: Annotation, details: bool = False, words: Mapping[str, str] = {}
) -> None:
    """`words` has the answers in the user's own words, by id."""
    show_attribution(screen, annotation)
    reading = annotation.reading
    if annotation.used:
        order = reading.ranking.order if reading and reading.ranking else annotation.answers
        rows = (
            row
            for name in order
            for row in _rows(screen, name, annotation.answers[name], words.get(name), details)
        )
        screen.table(rows, indent=2)
    if reading:
        _show_reading(screen, reading)
    if details:
        show_details(screen, annotation)
    elif annotation.masked and annotation.request_started:
        screen.line(
            (f"Masked before sending: {masked_summary(annotation.masked)}", "quiet"), indent=2
        )


def _rows(
    screen: "Screen", name: str, answer: Answer, word: str | None, details: bool
) -> Iterator[Sequence["Span"]]:
    if isinstance(answer, NoulAnswer):
        if word:
            yield [
                name,
                (word, "strong"),
                screen.bar(answer.noul if answer.is_yes else 1 - answer.noul),
            ]
        else:
            yield [name, "chance of yes", screen.bar(answer.noul)]
        return
    confidence = f"confidence {answer.confidence:.2f}"
    shares = answer.probabilities
    if isinstance(answer, ChoiceAnswer):
        yield [name, (answer.choice, "strong"), screen.bar(shares[answer.choice])]
        others = sorted(
            (each for each in shares if each != answer.choice), key=lambda each: -shares[each]
        )
        listed = others if details else others[: _OPTIONS_SHOWN - 1]
        yield from (["", label, screen.bar(shares[label])] for label in listed)
        hidden = len(others) - len(listed)
        yield ["", (f"and {hidden} more" if hidden else "", "quiet"), (confidence, "quiet")]
    else:
        top = len(shares) - 1
        bar = screen.bar(answer.score / top, with_percentage=False)
        place = f"{answer.score:.2f} of {top}"
        yield [name, (f"{word} ({place})" if word else place, "strong"), f"{bar} {confidence}"]
        if details:
            yield from (["", f"level {level}", screen.bar(shares[level])] for level in shares)


def _show_reading(screen: "Screen", reading: Reading) -> None:
    screen.line(("Abstained. " if reading.abstained else "", "strong"), reading.summary, indent=2)
    if reading.next_check:
        screen.line(("Check this next: ", "strong"), reading.next_check, indent=2)
    if reading.ranking:
        screen.line(("Baseline order: " + ", ".join(reading.ranking.baseline), "quiet"), indent=2)


def show_details(screen: "Screen", annotation: Annotation) -> None:
    screen.line()
    for paragraph in annotation.disclosure.splitlines():
        screen.line(paragraph, indent=2)
    usage = annotation.usage
    facts = {
        "time": f"{annotation.elapsed_ms} ms",
        "tokens": f"{usage['input_tokens']} in, {usage['output_tokens']} out" if usage else None,
        "input": annotation.input_digest,
        "rubric": annotation.rubric_digest,
    }
    screen.table(([(name, "quiet"), fact] for name, fact in facts.items() if fact), indent=2)


def report_preview(seen: "Preview") -> Report | Problem:
    from core.results import notices

    if seen.refusal is None:
        return Report(seen.to_dict(), lambda screen: _show_preview(screen, seen))
    problem = problem_for(seen.refusal, seen.capability)
    if problem.code != "invalid_input":
        return problem
    # The usual advice is to run this very command.
    return replace(problem, message=f"{notices.cause(seen.refusal)} ({seen.refusal.reason})")


def _show_preview(screen: "Screen", seen: "Preview") -> None:
    requests = counted(len(seen.bodies), "request")
    screen.line(
        ("Nothing was sent. ", "strong"),
        f"{seen.capability} would send {requests}, of {seen.size:,} bytes. ",
        f"Masked: {masked_summary(seen.masked)}.",
    )
    for body in seen.bodies:
        screen.line()
        screen.verbatim(body)


def show_verdict(screen: "Screen", verdict: "Verdict", details: bool = False) -> None:
    tone: Tone = "bad" if verdict.stops else "caution" if verdict.action == "warn" else "strong"
    screen.line((verdict.action, tone), "  ", verdict.message)
    if verdict.replacement and not verdict.hides_all:
        screen.line(("To show in its place:", "strong"), indent=2)
        for line in verdict.replacement.splitlines():
            screen.line(line, indent=4)
    for annotation in verdict.annotations:
        if details:
            show_annotation(screen, annotation, details)
        elif annotation.status == "disabled":
            screen.line(annotation.hint, indent=2)
    if not details and verdict.basis != "off":
        _show_what_the_message_leaves_out(screen, verdict)


def _show_what_the_message_leaves_out(screen: "Screen", verdict: "Verdict") -> None:
    from core.results.notices import remedy

    failed = next((each for each in verdict.annotations if not each.used), None)
    if failed is None or (advice := remedy(failed.explained, failed.capability)) in verdict.message:
        return
    if f"({failed.reason})" in verdict.message:
        screen.line((advice, "quiet"), indent=2)
    elif failed.reason not in UNPERMITTED:
        screen.line((f"Jev gave no answer. {failed.hint}", "quiet"), indent=2)
