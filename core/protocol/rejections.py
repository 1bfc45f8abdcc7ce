"""What an HTTP error means. The provider's text is read to tell causes apart, and never kept."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from core.parsing import jsondata
from core.parsing.jsondata import Json
from core.protocol.exchange import Reply
from core.reasons import Reason, Refusal, is_successful

UNKNOWN_MODEL: Final = Refusal(
    "request_rejected",
    "It does not serve the pinned model, which is retired or mistyped.",
    "Pin a current version with `anvil-jev set model jev-N.N.N`.",
)
LONGEST_RETRY_AFTER: Final = 300.0
_SHORTEST_RETRY_AFTER: Final = 1.0
_DEFAULT_RETRY_AFTER: Final = 10.0

_REASONS: Mapping[int, Reason] = {
    **dict.fromkeys(range(300, 400), "redirect_rejected"),
    **dict.fromkeys((400, 413, 422), "request_rejected"),
    **dict.fromkeys((401, 403), "authentication_failed"),
    402: "payment_required",
    429: "rate_limited",
}
_GONE = "unknown|unsupported|invalid|retired|deprecated|no such"
_NAMES_THE_MODEL = (
    rf"(?:{_GONE})[ _]model\b"
    rf"|model[ _](?:\S{{1,40}} )?(?:is |was |has been )?"
    rf"(?:{_GONE}|no longer|not[ _](?:found|supported|available)|does not exist)"
)


def refusal_for(reply: Reply, request_body: bytes) -> Refusal:
    reason = _REASONS.get(reply.status, "provider_error")
    document = jsondata.parse(reply.body.decode(errors="replace"))
    # The API refuses a key in JSON. The firewall in front of it refuses text with a web page.
    if reply.status == 403 and not is_successful(document):
        reason = "content_rejected"
    messages = document.map(_messages).value_or(())
    if reason == "request_rejected" and _blame_the_model(messages, request_body):
        return UNKNOWN_MODEL
    wait = _bounded(reply.retry_after) if reason == "rate_limited" else None
    return Refusal(reason, f"The status was HTTP {reply.status:d}.", retry_after=wait)


def _bounded(asked: float | None) -> float:
    if asked is None:
        return _DEFAULT_RETRY_AFTER
    return min(LONGEST_RETRY_AFTER, max(_SHORTEST_RETRY_AFTER, asked))


def _blame_the_model(messages: Iterable[str], request_body: bytes) -> bool:
    # An error can quote the request, so words that the request holds show nothing.
    sent = request_body.decode().lower()
    found = (re.search(_NAMES_THE_MODEL, message.lower()) for message in messages)
    return any(words and words[0] not in sent for words in found)


def _messages(error: Json) -> Iterator[str]:
    """The provider's own words, without the fields that repeat the input."""
    match error:
        case str():
            yield error
        case {"loc": ["body", "model"]}:
            yield "invalid model"
        case list():
            for each in error:
                yield from _messages(each)
        case dict():
            for key in ("detail", "error", "message", "code", "error_type"):
                yield from _messages(error.get(key))
