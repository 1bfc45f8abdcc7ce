"""Parses TOML. A refusal says where the text is wrong, and never quotes it."""

import tomllib
from typing import Any

from returns.result import Failure, Result, Success


def parse(text: str) -> Result[dict[str, Any], str]:
    """A failure completes a sentence that begins with the file's name."""
    try:
        return Success(tomllib.loads(text.removeprefix("\ufeff")))
    except tomllib.TOMLDecodeError as error:
        # Only the position: the rest of the message can quote the file.
        position = str(error).rpartition(" (at ")[2].removesuffix(")")
        return Failure(f"is not valid TOML at {position}")
    except ValueError:
        return Failure("is not valid TOML: a number is too long")
    except RecursionError:
        return Failure("is nested too deep")
