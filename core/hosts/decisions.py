"""Several verdicts on one event, as one, with what the user reads apart from the agent's orders."""

from collections.abc import Iterable, Sequence
from typing import Final, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from core.guards.findings import STRICTNESS, Action
from core.guards.verdict import Verdict

_MOST_MESSAGES: Final = 8
_UNASKED: Final = "The user could not be asked, so it was not run."
_NO_RETRY: Final = "Do not retry or reword it: tell the user what it would do"
# A verdict, and the position of its path if a patch has several.
_Placed: TypeAlias = tuple[Verdict, int | None]


class Decision(Struct, frozen=True):
    action: Action = "none"
    # The messages of the verdicts that call for `action`. Never empty if that stops something.
    reason: str = ""
    # For the user: where the history has those verdicts.
    details: str = ""
    # For the agent alone.
    next_step: str = ""
    # What the user can do to lift an `ask` that the host cannot put to them. A full stop ends it.
    way_through: str = ""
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
    def for_user(self) -> str:
        return lines(self.reason, self.details)

    @property
    def for_agent(self) -> str:
        return f"{self.reason} {self.next_step}".strip()

    @property
    def notice(self) -> str:
        """What the user should see besides the reason."""
        return lines(self.others, self.warning)

    def denied(self, next_step: str) -> "Decision":
        return replace(self, action="deny", next_step=next_step)

    def unasked(self, why: str = _UNASKED) -> "Decision":
        """An `ask` as a denial. The agent is told the way through, but cannot take it."""
        if not self.way_through:
            return self.denied(f"{why} {_NO_RETRY}, and let them decide and run it.")
        step = f"{why} {_NO_RETRY}. If they want it, they alone can {self.way_through}"
        told = f"It was not run. To let it through, {self.way_through}"
        return replace(self.denied(step), details=lines(self.details, told))

    def warning_of(self, *notices: str) -> "Decision":
        return replace(self, warning=lines(self.warning, *notices))


def lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def combine(judged: Sequence[_Placed]) -> Decision:
    """The strictest verdict applies."""
    verdicts = tuple(verdict for verdict, _ in judged)
    actions: list[Action] = ["none", *(verdict.action for verdict in verdicts)]
    action = max(actions, key=STRICTNESS.__getitem__)
    shown = [each for each in judged if is_told(each[0], action)]
    deciding = [each for each in shown if each[0].action == action != "none"]
    others = [each for each in shown if not each[0].action == action != "none"]
    others.sort(key=lambda each: -STRICTNESS[each[0].action])
    # Hiding the whole of a reply is stricter than masking some of it.
    by_strictness = sorted(verdicts, key=lambda each: not each.hides_all)
    steps = (
        each.next_step if each.shown else each.for_agent
        for each in verdicts
        if each.action == action and each.next_step
    )
    return Decision(
        action=action,
        reason=_question(deciding) if action == "ask" else _listed(deciding),
        details=details_of(verdict for verdict, _ in deciding),
        next_step=" ".join(dict.fromkeys(steps)),
        others=_listed(others),
        replacement=next(filter(None, (each.replacement for each in by_strictness)), None),
        verdicts=verdicts,
    )


def is_told(verdict: Verdict, strictest: Action) -> bool:
    """That one guard found nothing would only muddle another's alarm."""
    return verdict.stops or (verdict.shown and (strictest == "none" or verdict.observed != "none"))


def details_of(verdicts: Iterable[Verdict]) -> str:
    ids = [str(each.history_id) for each in verdicts if each.history_id][:_MOST_MESSAGES]
    also = f" (also {', '.join(ids[1:])})" if ids[1:] else ""
    return f"Details: anvil-jev history {ids[0]}{also}" if ids else ""


def _question(judged: Iterable[_Placed]) -> str:
    """One line, however many causes there are."""
    first, *rest = _messages(judged)
    return f"{first} [and {len(rest)} more]" if rest else first


def _listed(judged: Iterable[_Placed]) -> str:
    messages = _messages(judged)
    if (more := len(messages) - _MOST_MESSAGES) > 0:
        messages[_MOST_MESSAGES:] = [f"{more} more are in `anvil-jev history`."]
    return lines(*messages)


def _messages(judged: Iterable[_Placed]) -> list[str]:
    """A path is the agent's text, which no message quotes, so it goes by its position."""
    positions: dict[str, list[str]] = {}
    for verdict, position in judged:
        positions.setdefault(verdict.message, []).extend([str(position)] if position else [])
    return [
        f"Path {', '.join(numbers)} of the patch: {message}" if numbers else message
        for message, numbers in positions.items()
    ]
