"""Stand-ins for text that is not known until a command runs.

Each is one character that says where the text would come from. So its origin follows it through
variables, pipes, files and nested shells by ordinary string operations. They are Unicode
noncharacters, and `without_reserved` keeps a command from forging one.
"""

import re
from typing import Final

from core.parsing.printable import printable

UNKNOWN: Final = "\ufdd0"
DOWNLOADED: Final = "\ufdd1"
DECODED: Final = "\ufdd2"
SECRET_FILE: Final = "\ufdd3"
SECRET_VARIABLE: Final = "\ufdd4"
ENVIRONMENT: Final = "\ufdd5"
TYPED: Final = "\ufdd6"
_ORIGINS = DOWNLOADED + DECODED + SECRET_FILE + SECRET_VARIABLE + ENVIRONMENT + TYPED
# A secret source's `NAME=value` lines, while they are still whole.
SETTINGS: Final = SECRET_FILE + "\ufdd7"
MARKS: Final = UNKNOWN + _ORIGINS + SETTINGS[1]

# Between the fields of a word, or the items of an array.
BREAK: Final = "\ufde0"

_RESERVED = dict.fromkeys(range(0xFDD0, 0xFDF0), "\ufffd")
_MARKS = frozenset(MARKS)


def without_reserved(text: str) -> str:
    return text if text.isascii() else text.translate(_RESERVED)


def is_known(text: str) -> bool:
    return text.isascii() or _MARKS.isdisjoint(text)


def derived_from(*texts: str) -> str:
    """Unknown text with every origin that `texts` have."""
    joined = "".join(texts)
    return UNKNOWN + "".join(mark for mark in _ORIGINS if mark in joined)


def shown(text: str) -> str:
    """`text` for a terminal, with `…` for what is not known."""
    return printable(text if text.isascii() else re.sub(f"[{MARKS}]+", "…", text))
