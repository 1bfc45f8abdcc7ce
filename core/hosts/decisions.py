"""Several verdicts on one event, as one. The strictest wins, and no message is lost to it."""

from collections.abc import Iterable, Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from core.guards.verdict import STRICTNESS, Action, Verdict
from core.reasons import Refusal

Placed = tuple[Verdict, int | None]
"""A verdict, and the position in a patch of the path that it is about."""

_MOST_MESSAGES: Final = 8


class HookDecision(Struct, frozen=True):
    action: Action = "none"
    # The grounds of `action`. Never empty for an action other than `none`.
    reason: str = ""
    # Whatever else the user should see.
    notice: str = ""
    # What to put on screen in place of a batch of the agent's reply.
    display: str | None = None

    def __repr__(self) -> str:
        return f"HookDecision({self.action!r}, {self.reason!r}, {self.notice!r})"


def combine(verdicts: Sequence[Placed]) -> HookDecision:
    actions: list[Action] = ["none", *(verdict.action for verdict, _ in verdicts)]
    action = max(actions, key=STRICTNESS.__getitem__)
    shown = [each for each in verdicts if each[0].shown or each[0].action != "none"]
    grounds = [each for each in shown if each[0].action == action != "none"]
    others = [each for each in shown if not each[0].action == action != "none"]
    others.sort(key=lambda each: -STRICTNESS[each[0].action])
    return HookDecision(action, _messages(grounds), _messages(others))


def _messages(verdicts: Iterable[Placed]) -> str:
    """A path is the agent's text, which no message quotes, so it goes by its position."""
    positions: dict[str, list[str]] = {}
    for verdict, position in verdicts:
        positions.setdefault(verdict.message, []).extend([str(position)] if position else [])
    lines = [
        f"Path {', '.join(numbers)} of the patch: {message}" if numbers else message
        for message, numbers in positions.items()
    ]
    if len(lines) > _MOST_MESSAGES:
        lines[_MOST_MESSAGES:] = [f"{len(lines) - _MOST_MESSAGES} more are in `anvil-jev history`."]
    return "\n".join(lines)


def as_warning(verdict: Verdict, why: str) -> Verdict:
    """For a verdict that comes too late, or that cannot be carried out."""
    if not verdict.stops:
        return verdict
    return replace(verdict, action="warn", message=f"{verdict.message} {why}".rstrip())


def of_shown_reply(verdict: Verdict, *, was_masked: bool) -> Verdict:
    """`was_masked` says that known secrets were kept off the screen all the same."""
    sufficed = was_masked and verdict.basis == "local"
    return as_warning(verdict, "" if sufficed else "The reply has already been shown.")


def cannot_judge(faults: Iterable[tuple[str | None, Refusal]]) -> str:
    """What keeps guards that are on from working, each cause once. None stands for them all."""
    from core.results.notices import hint

    guards: dict[str, list[str]] = {}
    for guard, refusal in faults:
        guards.setdefault(hint(refusal, guard), []).append(guard or "every guard")
    return "\n".join(
        f"Jev guard ({', '.join(names)}): nothing can be judged. {advice}"
        for advice, names in guards.items()
    )
