"""An assessment for a person: each criterion under its story, and what was and was not read."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from core.prd.assessment import Assessed, Coverage, Selected
from core.prd.coverage import describe
from core.prd.extraction import Story

if TYPE_CHECKING:
    from shell.cli.screen import Screen, Span

_Criterion = TypeVar("_Criterion", bound=Selected)


def show_findings(screen: "Screen", criteria: Iterable[Assessed]) -> None:
    _show_by_story(screen, sorted(criteria, key=_strength), _findings)


def show_selected(screen: "Screen", criteria: Iterable[Selected]) -> None:
    _show_by_story(screen, criteria, lambda each: [(f"Line {each.line}: ", "quiet"), each.text])


def _strength(criterion: Assessed) -> tuple[bool, float, float]:
    found = criterion.findings
    return (False, found.success, found.failure) if found else (True, 0, 0)


def _show_by_story(
    screen: "Screen",
    criteria: Iterable[_Criterion],
    spans: Callable[[_Criterion], Sequence["Span"]],
) -> None:
    stories: dict[Story | None, list[_Criterion]] = {}
    for criterion in criteria:
        stories.setdefault(criterion.story, []).append(criterion)
    for story, held in stories.items():
        if story or len(stories) > 1:
            screen.line((story.title if story else "Under no story", "strong"))
        for criterion in held:
            screen.line(*spans(criterion), indent=2)
            if isinstance(criterion, Assessed):
                screen.line(criterion.text, indent=4)
        screen.line()


def _findings(criterion: Assessed) -> "list[Span]":
    found, line = criterion.findings, f"Line {criterion.line}: "
    if found is None:
        return [line, (f"no finding ({criterion.annotation.reason})", "quiet")]
    observable, covered = found.success_level == "observable", found.covers_failure
    return [
        line,
        (f"{found.success_level} ({found.success:.1f} of 2)", "good" if observable else "caution"),
        "; ",
        (
            f"covers failure: {'yes' if covered else 'no'} ({found.failure:.0%})",
            "good" if covered else "caution",
        ),
    ]


def show_coverage(screen: "Screen", coverage: Coverage) -> None:
    lines: dict[str, list[int]] = {}
    for section in coverage.sections:
        lines.setdefault(section.title, []).append(section.line)
    screen.line(("Read", "strong"))
    for title, numbers in lines.items():
        where = ("lines " if len(numbers) > 1 else "line ") + ", ".join(map(str, numbers))
        screen.line(title or "The top of the file", (f" ({where})", "quiet"), indent=2)
    if coverage.gaps:
        screen.line(("Gave no criteria", "caution"))
        for gap in coverage.gaps:
            screen.line(describe(gap), indent=2)
        if any(gap.kind != "paragraph" for gap in coverage.gaps):
            screen.line(("To read another section, add `--section TITLE`.", "quiet"), indent=2)
    screen.line()
