"""What requests cost: estimated from their size before they are sent, and from usage afterwards."""

from msgspec import Struct

from core.history.stats import dollars_for
from core.results.annotation import Annotation

# A rough fit to the usage that the provider has reported for other requests.
_TOKENS_PER_REQUEST = 300
_BYTES_PER_TOKEN = 3


class Estimate(Struct, frozen=True):
    requests: int
    input_tokens: int
    cost_usd: float

    def __str__(self) -> str:
        tokens, cost = f"{self.input_tokens:,}", about_dollars(self.cost_usd)
        return f"Requests: {self.requests:,}. Input tokens: about {tokens}. Cost: {cost}."


def estimate_for(requests: int, body_bytes: int) -> Estimate:
    tokens = requests * _TOKENS_PER_REQUEST + body_bytes // _BYTES_PER_TOKEN
    return Estimate(requests, tokens, dollars_for(tokens))


def about_dollars(cost: float) -> str:
    if not cost:
        return "$0"
    return f"about ${cost:.4f}" if cost >= 0.0001 else "under $0.0001"


def tokens_charged(annotation: Annotation) -> int:
    """A request whose reply was lost may still have been billed, so it counts at its estimate."""
    if "input_tokens" in annotation.usage:
        return annotation.usage["input_tokens"]
    was_lost = annotation.status == "invalid_response" or annotation.reason in (
        "timeout",
        "transport_error",
        "superseded",
    )
    if annotation.request_started and was_lost:
        return estimate_for(1, annotation.bytes_sent).input_tokens
    return 0
