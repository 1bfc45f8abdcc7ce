"""Several verdicts on one event, as one. The strictest applies, and no message is lost to it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result

from core.guards.findings import STRICTNESS, Action
from core.guards.verdict import Verdict
from core.reasons import Refusal, is_successful

_MOST_MESSAGES: Final = 8


class Decision(Struct, frozen=True):
    action: Action = "none"
    # The messages of the verdicts that call for `action`. Never empty unless that is `none`.
    reason: str = ""
    # The messages of the milder verdicts.
    others: str = ""
    # About anvil-jev itself, such as a missing key.
    warning: str = ""
    # What to show in place of the agent's reply.
    replacement: str | None = None
    verdicts: tuple[Verdict, ...] = ()

    def __repr__(self) -> str:
        return f"Decision({self.action!r}, {self.reason!r}, {self.notice!r})"

    @property
    def notice(self) -> str:
        """What the user should see besides the reason."""
        return f"{self.others}\n{self.warning}".strip()

    def denied(self, why: str) -> "Decision":
        return replace(self, action="deny", reason=f"{self.reason} {why}")


def combine(judged: Sequence[tuple[Verdict, int | None]]) -> Decision:
    """Each verdict comes with the position of its path, if a patch has several."""
    verdicts = tuple(verdict for verdict, _ in judged)
    actions: list[Action] = ["none", *(verdict.action for verdict in verdicts)]
    action = max(actions, key=STRICTNESS.__getitem__)
    shown = [each for each in judged if each[0].shown or each[0].action != "none"]
    deciding = [each for each in shown if each[0].action == action != "none"]
    others = [each for each in shown if not each[0].action == action != "none"]
    others.sort(key=lambda each: -STRICTNESS[each[0].action])
    # Hiding the whole of a reply is stricter than masking some of it.
    hiding = [each.message for each in verdicts if each.replacement == each.message]
    replacement = next(filter(None, [*hiding, *(each.replacement for each in verdicts)]), None)
    return Decision(action, _messages(deciding), _messages(others), "", replacement, verdicts)


def _messages(judged: Iterable[tuple[Verdict, int | None]]) -> str:
    """A path is the agent's text, which no message quotes, so it goes by its position."""
    positions: dict[str, list[str]] = {}
    for verdict, position in judged:
        positions.setdefault(verdict.message, []).extend([str(position)] if position else [])
    lines = [
        f"Path {', '.join(numbers)} of the patch: {message}" if numbers else message
        for message, numbers in positions.items()
    ]
    if len(lines) > _MOST_MESSAGES:
        lines[_MOST_MESSAGES:] = [f"{len(lines) - _MOST_MESSAGES} more are in `anvil-jev history`."]
    return "\n".join(lines)


def cannot_judge(needs: Mapping[str, Result[object, Refusal]]) -> Decision:
    """Warns of each cause once, given what came of getting what each guard needs, such as a key."""
    from core.results.notices import hint

    guards: dict[str, list[str]] = {}
    for guard, need in needs.items():
        if not is_successful(need):
            guards.setdefault(hint(need.failure(), guard), []).append(guard)
    lines = (
        f"Jev guard ({', '.join(names)}): nothing can be judged. {advice}"
        for advice, names in guards.items()
    )
    return Decision(warning="\n".join(lines))
