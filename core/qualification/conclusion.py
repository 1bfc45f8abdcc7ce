"""What a report comes to, in plain words. Nothing is claimed that the intervals do not support."""

from collections.abc import Iterator, Sequence
from typing import Final

from msgspec import Struct

from core.parsing.phrases import counted
from core.qualification.labels import NO_ANSWER
from core.qualification.measures import Calibration, Rate, rate
from core.qualification.report import Comparison, Qualification
from core.qualification.scoring import Scores
from core.qualification.wording import case_noun, out_of, percent

# With more of the cases unanswered, a figure says more about the run than about the answers.
_MOST_UNANSWERED: Final = 0.05
_WIDE_INTERVAL: Final = 0.2
_SIGNIFICANT: Final = 0.05
# A large table makes a smaller gap certain, but no more worth acting on.
_GAP_THAT_MATTERS: Final = 0.05


class Conclusion(Struct, frozen=True):
    headline: str
    detail: str
    # Each is what it is about, and the sentences about it.
    points: Sequence[tuple[str, str]]


def conclude(report: Qualification) -> Conclusion:
    who, noun, agreed = (
        "The stand-in" if report.stand_in else "Jev",
        case_noun(report),
        report.agreement,
    )
    if report.unanswered > _MOST_UNANSWERED * agreed.of:
        answered = rate(agreed.count, agreed.of - report.unanswered)
        so_far = f"{who} agreed with the labels on {out_of(answered)} that were answered. "
        return Conclusion(
            f"Conclude nothing yet: {report.unanswered:,} of {counted(agreed.of, noun)} had no "
            "answer.",
            f"{so_far if answered.of else ''}{_how_to_finish(report)}",
            (),
        )
    labels = "every label" if len(report.questions) > 1 else "the labels"
    sentences = [f"{who} agreed with {labels} on {out_of(agreed, noun)}."]
    if len(report.questions) > 1:
        # One poor question pulls the rate of whole rows down, and says nothing of the others.
        sentences.insert(0, _how_many_work(list(report.questions.values())))
    return Conclusion(
        sentences[0],
        " ".join([*sentences[1:], *_how_far_it_holds(report, noun)]),
        [*_compared(report.comparison), *_by_section(report)],
    )


def _how_many_work(questions: Sequence[Scores]) -> str:
    good = sum(each.agreement.low > _baseline(each)[1] for each in questions)
    none = "Neither" if len(questions) == 2 else "None"
    return (
        f"{good or none} of the {len(questions)} questions {'do' if good > 1 else 'does'} "
        "clearly better than always giving the same answer."
    )


def _baseline(scores: Scores) -> tuple[str, float]:
    """The commonest label, and the agreement that always giving it would get."""
    name, commonest = max(scores.classes.items(), key=lambda each: each[1].of)
    return name, commonest.of / scores.agreement.of


def _how_to_finish(report: Qualification) -> str:
    if report.questions or any(each.states["unrun"] for each in report.sections.values()):
        return "Repeat the `qualify run` command to ask the rest."
    return "Fix the cause of the failures below, then run again with another --out."


def _how_far_it_holds(report: Qualification, noun: str) -> Iterator[str]:
    agreed = report.agreement
    if report.labels == "model-labelled":
        yield (
            "The cases are synthetic and model-labelled. They can show that a rubric is poor, but "
            "only your own cases can show that it is good on your inputs."
        )
    else:
        yield f"On other {noun}s like these, expect {_range(agreed)}."
        if agreed.high - agreed.low > _WIDE_INTERVAL:
            yield f"Four times as many {noun}s would about halve that range."
    if report.unanswered:
        yield f"{counted(report.unanswered, noun)} had no answer and counted as wrong."


def _range(rate: Rate) -> str:
    return f"{percent(rate.low, rate.of)} to {percent(rate.high, rate.of)}"


def _compared(comparison: Comparison | None) -> Iterator[tuple[str, str]]:
    if comparison is None:
        return
    clear = [
        f"{name} does {'better' if len(each.gained) > len(each.lost) else 'worse'}, with "
        f"{len(each.gained):,} gained and {len(each.lost):,} lost"
        for name, each in comparison.changes.items()
        if each.p_value < _SIGNIFICANT
    ]
    sentences = [f"Here {'; '.join(clear)}."] if clear else []
    if len(clear) < len(comparison.changes):
        sentences.append(
            f"No {'other ' if clear else ''}difference is more than chance could give."
        )
    if comparison.other_unanswered:
        sentences.append(
            f"Its unanswered cases ({comparison.other_unanswered:,}) count against it."
        )
    yield "Against the other record", " ".join(sentences)


def _by_section(report: Qualification) -> Iterator[tuple[str, str]]:
    for name, scores in report.questions.items():
        yield name, " ".join(_on_question(scores))
    worst_first = sorted(report.capabilities.items(), key=lambda each: each[1].agreement.share)
    for name, scores in worst_first:
        if scores.agreement.share < 1:
            agreed = f"Agreed on {out_of(scores.agreement)}."
            yield name, f"{agreed} {_on_guard(scores)}" if scores.levels else agreed
    perfect = [name for name, scores in worst_first if scores.agreement.share == 1]
    if perfect and not report.passed:
        yield "No miss", f"{', '.join(perfect)}."


def _on_guard(scores: Scores) -> str:
    errors = next(each for each in scores.levels if each.level == scores.thresholds.get("level"))
    return (
        f"It let through {errors.misses.count} of {errors.misses.of} that it should stop, and "
        f"stopped {errors.false_alarms.count} of {errors.false_alarms.of} that it should not."
    )


def _on_question(scores: Scores) -> Iterator[str]:
    agreed = scores.agreement
    name, baseline = _baseline(scores)
    # A failed call is no reason to reword a question.
    at_best = rate(agreed.of - scores.states["missed"], agreed.of)
    always = f'always answering "{name}" ({percent(baseline, agreed.of)})'
    if len(scores.classes) == 1:
        verdict = f'but every label is "{name}", so add rows of the other kinds'
    elif agreed.low > baseline:
        verdict = f"clearly better than {always}"
    elif at_best.high < baseline:
        verdict = f"worse than {always}, so reword it or check the labels"
    else:
        verdict = f"not clearly better than {always}"
    yield f"Agreed on {out_of(agreed)}, {verdict}."
    yield from _weakest_class(scores)
    if scores.calibration:
        yield from _on_probability(scores.calibration)


def _weakest_class(scores: Scores) -> Iterator[str]:
    # By the top of the interval, so that one miss in a tiny class does not lead.
    missed = [(name, each) for name, each in scores.classes.items() if each.count < each.of]
    if not missed or len(scores.classes) == 1:
        return
    name, weakest = min(missed, key=lambda each: each[1].high)
    instead = next((each for each in scores.confusion[name] if each not in (name, NO_ANSWER)), None)
    mistaken = f', most often taken for "{instead}"' if instead else ""
    yield f'The weakest label is "{name}": {weakest.count:,} of {weakest.of:,}{mistaken}.'


def _on_probability(calibration: Calibration) -> Iterator[str]:
    *others, top = calibration.bins
    rest = rate(sum(each.agreed.count for each in others), sum(each.agreed.of for each in others))
    if rest.of and top.agreed.low > rest.high and top.agreed.share - rest.share > _GAP_THAT_MATTERS:
        yield (
            f"Answers with a probability of {top.low:g} or more agreed "
            f"{percent(top.agreed.share, top.agreed.of)} of the time, and the other "
            f"{rest.of:,} only {percent(rest.share, rest.of)}: have a person check those."
        )
    if top.mean_probability - top.agreed.high > _GAP_THAT_MATTERS:
        yield (
            f"It is overconfident: answers given at about {top.mean_probability:.2f} agreed "
            f"{percent(top.agreed.share, top.agreed.of)} of the time."
        )
