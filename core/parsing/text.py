"""Bytes as the text that they hold."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from returns.result import Failure, Result, Success

from core.reasons import Refusal

_NOT_TEXT = Refusal("invalid_input", "The input is not Unicode text. Save it as UTF-8.")


def decode_text(raw: bytes) -> Result[str, Refusal]:
    """UTF-8, or UTF-16 with its BOM, as PowerShell writes it."""
    try:
        text = raw.decode("utf-16" if raw[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        return Failure(_NOT_TEXT)
    # UTF-16 without a BOM passes for UTF-8, with a NUL between letters that would defeat masking.
    return Failure(_NOT_TEXT) if "\0" in text else Success(text)
