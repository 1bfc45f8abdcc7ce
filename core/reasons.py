"""Why a call ended. The reasons are a closed set, and each belongs to exactly one status."""

from collections.abc import Callable, Iterable
from typing import Final, Literal, TypeVar, get_args

from msgspec import Struct
from returns.result import Failure, Result, Success

T = TypeVar("T")
E = TypeVar("E")

Status = Literal["disabled", "blocked", "unavailable", "invalid_response", "completed"]

_Disabled = Literal["disabled", "capability_disabled"]
_Blocked = Literal[
    "unsupported_capability",
    "invalid_configuration",
    "api_permission_required",
    "export_permission_required",
    "invalid_input",
    "input_too_large",
    "sensitive_source",
]
_Unavailable = Literal[
    "missing_credentials",
    "invalid_credentials",
    "dns_failed",
    "connect_failed",
    "tls_failed",
    "timeout",
    "transport_error",
    "redirect_rejected",
    "authentication_failed",
    "content_rejected",
    "payment_required",
    "rate_limited",
    "request_rejected",
    "provider_error",
    "policy_changed",
    "source_changed",
    "superseded",
]
_InvalidResponse = Literal[
    "malformed_response",
    "response_limit",
    "unexpected_encoding",
    "model_mismatch",
    "answer_mismatch",
    "invalid_number",
]
_Completed = Literal["validated"]
Reason = Literal[_Disabled, _Blocked, _Unavailable, _InvalidResponse, _Completed]

STATUS_OF: Final[dict[Reason, Status]] = {
    reason: status
    for status, reasons in zip(
        get_args(Status),
        (_Disabled, _Blocked, _Unavailable, _InvalidResponse, _Completed),
        strict=True,
    )
    for reason in get_args(reasons)
}
# The user has not let Jev be asked, which is a choice and no fault.
UNPERMITTED: Final[frozenset[Reason]] = frozenset(
    {"api_permission_required", "export_permission_required"}
)


class Refusal(Struct, frozen=True):
    """An expected failure. `detail` is in our own words, never the input's or the provider's."""

    reason: Reason
    detail: str = ""
    # What to do, where the reason's usual remedy would mislead.
    remedy: str = ""
    # Seconds to wait before the next call, after a rate limit.
    retry_after: float | None = None


PASSED: Final[Result[None, Refusal]] = Success(None)


def bad_input(detail: str) -> Failure[Refusal]:
    return Failure(Refusal("invalid_input", detail))


def require(condition: object, refusal: Refusal) -> Result[None, Refusal]:
    """A check as a step."""
    return PASSED if condition else Failure(refusal)


def is_successful(result: Result[object, object]) -> bool:
    """As in `returns.pipeline`, whose import would cost each process a millisecond or two."""
    return isinstance(result, Success)


def collect(results: Iterable[Result[T, E]]) -> Result[tuple[T, ...], E]:
    """Every value, or the first failure. Unlike `Fold.collect`, it is linear and stops early."""
    values = []
    for result in results:
        if not is_successful(result):
            return Failure(result.failure())
        values.append(result.unwrap())
    return Success(tuple(values))


def recover(result: Result[T, E], instead: Callable[[E], T]) -> T:
    """Where a chain of steps ends: its value, or what `instead` makes of its failure."""
    return result.unwrap() if isinstance(result, Success) else instead(result.failure())
