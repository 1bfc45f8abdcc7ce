"""Several verdicts on one event, as one. The strictest applies, and no message is lost to it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from returns.result import Result

from core.guards.verdict import STRICTNESS, Action, Verdict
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
    return Decision(action, _messages(deciding), _messages(others), "", _shown(verdicts), verdicts)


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


def _shown(verdicts: Iterable[Verdict]) -> str | None:
    """Hiding a whole reply is stricter than masking some of it."""
    withholding = [verdict for verdict in verdicts if verdict.action == "withhold"]
    strictest = max(withholding, key=hides_all, default=None)
    return strictest.replacement if strictest else None


def hides_all(verdict: Verdict) -> bool:
    return verdict.replacement == verdict.message


def missing_keys(keys: Mapping[str, Result[object, Refusal]]) -> Decision:
    """Warns of the guards that cannot get the key, or lack the permission to."""
    lacking = {guard: key.failure() for guard, key in keys.items() if not is_successful(key)}
    return cannot_judge(lacking.items())


def cannot_judge(faults: Iterable[tuple[str | None, Refusal]]) -> Decision:
    """Warns of what keeps guards from working, each cause once. None stands for them all."""
    from core.results.notices import hint

    guards: dict[str, list[str]] = {}
    for guard, refusal in faults:
        guards.setdefault(hint(refusal, guard), []).append(guard or "every guard")
    lines = (
        f"Jev guard ({', '.join(names)}): nothing can be judged. {advice}"
        for advice, names in guards.items()
    )
    return Decision(warning="\n".join(lines))
