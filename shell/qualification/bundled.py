"""The bundled cases: synthetic, model-labelled, and refused unless they are the frozen ones."""

import re
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Final

from returns.result import Result, Success

from core.parsing.jsondata import Json, parse_file
from core.protocol.request import digest_input
from core.qualification.cases import LabelledCase, parse_cases
from core.reasons import Refusal, bad_input, collect

_FOLDER: Final = files(__package__) / "cases"
_WORDS: Final = (
    b"Amber Candle Falcon Garden Harbour Kettle Lantern Meadow Otter River Winter".split()
)


def load(capabilities: Sequence[str]) -> Result[Sequence[LabelledCase], Refusal]:
    names = dict.fromkeys(capabilities)
    loaded = collect(verified(name, (_FOLDER / f"{name}.json").read_bytes()) for name in names)
    return loaded.map(lambda groups: [case for group in groups for case in group])


def frozen_digest(capability: str) -> str:
    """Of the parsed JSON, so that a checkout's line ends do not matter."""
    return (_FOLDER / f"{capability}.digest").read_text("ascii").strip()


def verified(capability: str, data: bytes) -> Result[tuple[LabelledCase, ...], Refusal]:
    value = decode(data)
    if value.bind(digest_input) != Success(frozen_digest(capability)):
        return bad_input(f"The bundled cases of {capability} were altered. Reinstall anvil-jev.")
    return value.bind(parse_cases)


def decode(data: bytes) -> Result[Json, Refusal]:
    """Each `{{secret:SEED}}` becomes a made-up credential, so that no file holds one."""
    return parse_file(re.sub(rb"\{\{secret:([\w-]+)\}\}", _made_up, data))


def _made_up(marker: re.Match[bytes]) -> bytes:
    """As a person would choose it. One that looked generated would be masked, and never sent."""
    first, second, third, number = sha256(marker[1]).digest()[:4]
    words = (_WORDS[each % len(_WORDS)] for each in (first, second, third))
    return b"%b-%d" % (b"-".join(words), 10 + number % 90)
