"""The cause of each reason, and its remedy. Every word is ours."""

import math
import re
from collections.abc import Mapping

from core.catalog import CATALOG, GUARDS
from core.reasons import Reason, Refusal
from core.settings import JevSettings

_RETRY = "Nothing is retried: run the call again when you want to."
_DIAGNOSE = "Check the connection with `anvil-jev doctor --live --allow-export`."
_PREVIEW = "`anvil-jev preview {name} --input FILE`"
_DISCARDED = "No answer was kept. Run the call again."
# Not any capital: a sentence can open with a name.
_OPENING_WORD = r"(?:^|(?<=; ))(?:An?|It|No|The|There|This|You|Reading|Requests)\b"

# The cause, and what to do. `{name}` stands for the capability.
_EXPLANATIONS: Mapping[Reason, tuple[str, str]] = {
    "disabled": ("Jev is off.", "Turn it on with `anvil-jev enable {name} --allow-api`."),
    "capability_disabled": (
        "This capability is off.",
        "Turn it on with `anvil-jev enable {name}`.",
    ),
    "unsupported_capability": (
        "There is no capability of that name.",
        f"Use one of {', '.join(CATALOG)}.",
    ),
    "invalid_configuration": (
        "The settings are invalid.",
        "Correct them with `anvil-jev set KEY VALUE`, or in the file `anvil-jev status` names.",
    ),
    "api_permission_required": (
        "API calls are not permitted (llm_allow_api is false).",
        "Permit them with `anvil-jev enable {name} --allow-api`.",
    ),
    "export_permission_required": (
        "You have not consented to send this input.",
        f"See what would be sent with {_PREVIEW}, then add "
        "--allow-export (in Python, allow_export=True).",
    ),
    "invalid_input": (
        "The input is invalid.",
        f"Correct it, and check it with {_PREVIEW}.",
    ),
    "input_too_large": (
        "The input is too large.",
        f"Send less at a time, and check it with {_PREVIEW}.",
    ),
    "sensitive_source": (
        "The input is a file of secrets, or holds a secret that cannot be masked.",
        f"Put only the text to judge in an ordinary file, and check it with {_PREVIEW}.",
    ),
    "missing_credentials": (
        "No API key was found.",
        "Store one with `anvil-jev login`, or set the variable.",
    ),
    "invalid_credentials": (
        "The API key cannot be used.",
        "Correct it, and check it with `anvil-jev doctor`.",
    ),
    "dns_failed": ("The provider's name could not be looked up.", _DIAGNOSE),
    "connect_failed": (
        "The provider could not be reached.",
        "Behind a proxy, run `anvil-jev set proxy http://HOST:PORT`. " + _DIAGNOSE,
    ),
    "tls_failed": (
        "The provider's identity could not be verified.",
        "Check the CA store with `anvil-jev doctor`. To use another, set SSL_CERT_FILE.",
    ),
    "timeout": (
        "The deadline passed.",
        "Run the call again, or allow longer with `anvil-jev set timeout_seconds 10`.",
    ),
    "transport_error": ("The connection broke.", _RETRY),
    "redirect_rejected": ("The reply was a redirect, and none is followed.", _DIAGNOSE),
    "authentication_failed": (
        "The provider refused the API key.",
        "Store a key from TypeSafe itself with `anvil-jev login`: a gateway's key does not work "
        "here. Check it with `anvil-jev doctor --live --allow-export`.",
    ),
    "content_rejected": (
        "The provider's firewall refused the text.",
        f"It often refuses shell commands and system paths. Look for them with {_PREVIEW}.",
    ),
    "payment_required": ("The TypeSafe account has no credit.", "Add credit. " + _RETRY),
    "rate_limited": ("The provider's rate limit was reached.", "Wait a little. " + _RETRY),
    "request_rejected": (
        "The provider refused the request.",
        f"Shorten or simplify the input, and check it with {_PREVIEW}.",
    ),
    "provider_error": ("The provider failed.", _RETRY),
    "policy_changed": (
        "The settings or a permission changed, so any answer was dropped.",
        "See what is in force with `anvil-jev status`.",
    ),
    "source_changed": ("The input changed, so any answer was dropped.", "Run the call again."),
    "superseded": (
        "The caller moved on or cancelled, so any answer was dropped.",
        "Use the newer call's result.",
    ),
    "malformed_response": ("The reply was not well formed.", _DISCARDED),
    "response_limit": ("The reply was over the reply limit of 256 KiB.", _DISCARDED),
    "unexpected_encoding": ("The reply was compressed, which was not asked for.", _DIAGNOSE),
    "model_mismatch": (
        "The answer came from a model other than the one in the settings.",
        "Choose a current version with `anvil-jev set model jev-N.N.N`.",
    ),
    "answer_mismatch": ("The answers do not fit the questions.", _DISCARDED),
    "invalid_number": ("The reply held a number that cannot be right.", _DISCARDED),
}

# For these a detail says all that the cause would, and more.
_DETAIL_SUFFICES = frozenset(
    {
        "disabled",
        "unsupported_capability",
        "invalid_input",
        "input_too_large",
        "sensitive_source",
        "missing_credentials",
        "superseded",
    }
)


def cause(refusal: Refusal) -> str:
    if refusal.detail and refusal.reason in _DETAIL_SUFFICES:
        return refusal.detail
    return f"{_EXPLANATIONS[refusal.reason][0]} {refusal.detail}".rstrip()


def clause(refusal: Refusal) -> str:
    """The cause, to go inside a sentence."""
    joined = cause(refusal).removesuffix(".").replace(". ", "; ")
    return re.sub(_OPENING_WORD, lambda word: word[0].lower(), joined)


def remedy(refusal: Refusal, capability: str | None) -> str:
    if refusal.remedy:
        return refusal.remedy
    if refusal.reason == "timeout" and capability and capability in CATALOG:
        longest = CATALOG[capability].longest_seconds
        if longest < JevSettings().timeout_seconds:
            return f"{capability} waits at most {longest:g} s. {_DIAGNOSE}"
    if refusal.reason == "rate_limited" and refusal.retry_after:
        return f"Wait {math.ceil(refusal.retry_after)} s. {_RETRY}"
    if refusal.reason == "export_permission_required" and capability in GUARDS:
        return f"Give standing consent with `anvil-jev enable {capability} --allow-export`."
    return _EXPLANATIONS[refusal.reason][1].format(name=capability or "CAPABILITY")


def remedy_previewing_with(means: str, refusal: Refusal, capability: str | None) -> str:
    """The refusal's own remedy, unless the one in force names the `preview` command."""
    usual, command = remedy(refusal, capability), _PREVIEW.format(name=capability)
    return usual.replace(command, means) if command in usual else refusal.remedy


def hint(refusal: Refusal, capability: str | None) -> str:
    if refusal.reason == "validated":
        return ""
    return f"{cause(refusal)} {remedy(refusal, capability)}"
