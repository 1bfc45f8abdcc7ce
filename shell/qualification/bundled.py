"""The bundled cases: synthetic, model-labelled, and refused unless they are the frozen ones."""

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Final

from returns.result import Failure, Result, Success

from core.jsondata import Json, parse_file
from core.qualification.cases import LabelledCase, invalid, parse_cases
from core.reasons import Refusal
from core.request import digest_input

# Of the parsed JSON, so that a checkout's line ends do not matter.
DIGESTS: Final[Mapping[str, str]] = {
    "prd_review": "909630cbc1981806299c51833bb177dd009d9c5aaa26e7b24921fc8057a6622d",
    "evidence_triage": "d2e102d16a23e48eec7944bc3ca390ad1ad55a956e9497b2174eea7f535dd296",
    "proof_contracts": "8ceebdef1358c36d505042059f62c3bc3e3108290bc9e837eb2cd62a78db9afc",
    "skill_suggestion": "08be0b0635cf308ecc1021eedc1711246ea833f6cb0bfcf6f14a0ee2beaa7e9e",
    "context_ranking": "fd971b17c3e18ea4214a28388335e8a685a896b967f659a9268a6ca0f9347c63",
    "incident_triage": "2b7cff028880e55b3a318c31c6ad12017fd63537359151c82ebed16a08426fae",
    "voice_intent": "ae0aed020ed9334ccf6f40a97e6ff181eb4a2dc7f9015c19b265bdc01751c9c1",
    "browser_element_resolution": (
        "0d1b59ae7feaffbac9a0481589ba5269ab8b02add9659a036f10469cf1ab5e19"
    ),
    "tool_guard": "336837afe82f7132507132e029579dd083690c54f39014de95871018e637282a",
    "reply_review": "09644540ae60cbf2e549d5f0144314252c1ce5cbe8e1f89db3c7599e9033eed6",
    "injection_screen": "38f3246a361f480f6447e58c076aaf50df47a78e1e09fd2c5def5951f8c6c147",
    "prose_check": "364f0d5ffa95d49079ed395bcfadbe7e4f373253926ce7da1f62ff277507c736",
    "completion_check": "93bf5f339218f42e4b095f938814eb42ed1fb7ffbd38815220c34b580d630527",
}
_WORDS: Final = (
    b"Amber Candle Falcon Garden Harbour Kettle Lantern Meadow Otter River Winter".split()
)


def load(capabilities: Sequence[str]) -> Result[Sequence[LabelledCase], Refusal]:
    cases: list[LabelledCase] = []
    for name in dict.fromkeys(capabilities):
        thawed = thaw(name, (files(__package__) / "cases" / f"{name}.json").read_bytes())
        if isinstance(thawed, Failure):
            return thawed
        cases += thawed.unwrap()
    return Success(cases)


def thaw(capability: str, data: bytes) -> Result[tuple[LabelledCase, ...], Refusal]:
    value = decode(data)
    if value.bind(digest_input) != Success(DIGESTS[capability]):
        return invalid(f"The bundled cases of {capability} were altered. Reinstall anvil-jev.")
    return value.bind(parse_cases)


def decode(data: bytes) -> Result[Json, Refusal]:
    """Each `{{secret:SEED}}` becomes a made-up credential, so that no file holds one."""
    return parse_file(re.sub(rb"\{\{secret:([\w-]+)\}\}", _made_up, data))


def _made_up(marker: re.Match[bytes]) -> bytes:
    """As a person would choose it. One that looked generated would be masked, and Jev not tried."""
    first, second, third, number = sha256(marker[1]).digest()[:4]
    words = (_WORDS[each % len(_WORDS)] for each in (first, second, third))
    return b"%b-%d" % (b"-".join(words), 10 + number % 90)
