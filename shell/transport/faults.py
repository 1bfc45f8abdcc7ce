"""Whatever is raised inside the transport leaves it as a `Refusal` in our own words."""

from core.reasons import Reason, Refusal
from shell.deadline import Deadline


class TransportError(Exception):
    """A fault whose reason is known where it is found."""

    def __init__(self, reason: Reason, detail: str) -> None:
        self.refusal = Refusal(reason, detail)


def framing_too_long() -> TransportError:
    return TransportError("response_limit", "The reply's headers or framing are too long.")


def explain(error: Exception, deadline: Deadline, doing: str) -> Refusal:
    """Only the error's type is read, since its text can quote the provider."""
    # Cancelling shuts the socket, which then fails in any number of ways.
    if isinstance(error, TimeoutError) or not deadline.remaining():
        return Refusal("timeout", f"The deadline passed while {doing}.")
    if isinstance(error, TransportError):
        return error.refusal
    return Refusal("transport_error", f"The connection failed while {doing}.")
