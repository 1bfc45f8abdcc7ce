"""The kinds of failure to get an answer, which differ in who can cause them and how they end."""

from typing import Final

from core.protocol.rejections import UNKNOWN_MODEL
from core.reasons import UNPERMITTED, Reason, Refusal

# Failures that the judged text can bring about, and so must not profit from.
CAUSED_BY_CONTENT: Final[frozenset[Reason]] = frozenset(
    {"invalid_input", "input_too_large", "sensitive_source", "content_rejected", "request_rejected"}
)
# Those that it can also bring about by needing many requests.
CAUSED_BY_VOLUME: Final[frozenset[Reason]] = frozenset({"timeout", "rate_limited"})
# Those that an agent can time: it need only touch a file while its call is being judged.
CAUSED_BY_DRIFT: Final[frozenset[Reason]] = frozenset({"policy_changed", "source_changed"})
# The provider or the way to it is down, which ends by itself.
OUTAGES: Final[frozenset[Reason]] = CAUSED_BY_VOLUME | frozenset(
    {
        "dns_failed",
        "connect_failed",
        "transport_error",
        "provider_error",
        "redirect_rejected",
        "malformed_response",
        "unexpected_encoding",
    }
)
_LASTING: Final[frozenset[Reason]] = UNPERMITTED | frozenset(
    {
        "disabled",
        "invalid_configuration",
        "missing_credentials",
        "invalid_credentials",
        "authentication_failed",
        "payment_required",
        "tls_failed",
        "model_mismatch",
    }
)


def is_lasting(refusal: Refusal) -> bool:
    """Whether it lasts until the user acts."""
    return refusal.reason in _LASTING or refusal == UNKNOWN_MODEL
