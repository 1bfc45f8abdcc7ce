"""Makes anyone's text safe to put on a terminal: it shows, and does nothing."""

import unicodedata

# Joiners shape letters and emoji, and control nothing.
_HARMLESS = "\u200c\u200d"


def printable(text: str) -> str:
    """`text` on one line, with each control, direction or invisible character as its escape."""
    if text.isprintable():
        return text
    return "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character.isprintable() or character in _HARMLESS or unicodedata.category(character) == "Zs":
        return character
    return character.encode("unicode_escape").decode()
