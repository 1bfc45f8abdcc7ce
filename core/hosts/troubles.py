"""What the user is told, once a session, about Jev itself."""

from typing import Final

from core.guards import failures
from core.reasons import Refusal
from core.results import notices

OUTAGE: Final = "outage"
OVER: Final = "anvil-jev: Jev is answering again."


def topic_of(trouble: Refusal) -> str:
    """An outage is one piece of news, however its symptoms change."""
    return OUTAGE if trouble.reason in failures.OUTAGES else notices.cause(trouble)


def notice_of(trouble: Refusal, guard: str | None = None) -> str:
    why = f"{notices.clause(trouble)} ({trouble.reason})"
    if trouble.reason in failures.OUTAGES:
        return f"anvil-jev: Jev is not answering: {why}. Local rules still apply."
    return f"anvil-jev: Jev cannot be asked: {why}. {notices.remedy(trouble, guard)}"
