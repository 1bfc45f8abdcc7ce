"""Values as the cells of a CSV file, which a spreadsheet must never run as formulas."""

import json
import re

from core.parsing.jsondata import Json

# Some spreadsheets skip leading space, and in East Asian locales take the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]")
_SIGNED_NUMBER = re.compile(r"\s*[-+][0-9.,]*(?:(?<=[0-9])[eE][-+]?[0-9]+)?%?\s*")


def as_cell(value: Json) -> str | int | float:
    """A text that would start a formula gets an apostrophe in front. A number stays a number."""
    if isinstance(value, str):
        is_formula = _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value)
        return f"'{value}" if is_formula else value
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return value
