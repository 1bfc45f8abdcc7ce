"""Who answered, as far as can be told. Any doubt marks the whole record as a stand-in's."""

from collections.abc import Collection, Iterable, Mapping
from ipaddress import ip_address
from typing import Final, Literal

AnsweredBy = Literal[
    "public_address",
    "proxy",
    "replaced_effects",
    "private_address",
    "proxy_and_own_trust",
    "unknown",
]

# Why the answers cannot be taken for Jev's. Any other value is taken for the provider.
STAND_IN_REASONS: Final[Mapping[AnsweredBy, str]] = {
    "replaced_effects": "the program's effects were replaced",
    "private_address": "the provider's name led to a loopback or private address",
    "proxy_and_own_trust": "with the trust store replaced, the proxy could have answered",
    "unknown": "no lookup of the provider's address was seen",
}


def who_answered(
    addresses: Collection[str], *, replaced: bool, proxied: bool, own_trust: bool
) -> AnsweredBy:
    """`addresses` are all that the transport's lookups have returned so far."""
    if replaced:
        return "replaced_effects"
    if proxied:
        # Only the proxy looks the provider up. TLS, verified end to end, is the sole evidence.
        return "proxy_and_own_trust" if own_trust else "proxy"
    if not addresses:
        return "unknown"
    public = all(ip_address(address).is_global for address in addresses)
    return "public_address" if public else "private_address"


def is_stand_in(answered_by: Iterable[AnsweredBy]) -> bool:
    return any(each in STAND_IN_REASONS for each in answered_by)
