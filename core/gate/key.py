"""The TypeSafe API key. It shows in no repr, and is always safe to put in a header."""

from returns.result import Failure, Result, Success

from core import limits
from core.reasons import Refusal

# A shorter key is a placeholder, and would match ordinary words.
_SHORTEST_REAL_KEY = 8


class ApiKey:
    """Made by `parse_key`."""

    __slots__ = ("_value",)

    def __init__(self, value: str) -> None:
        self._value = value

    def __repr__(self) -> str:
        return "ApiKey(hidden)"

    def reveal(self) -> str:
        """For the Authorization header and the file that `login` stores, and nothing else."""
        return self._value

    def occurs_in(self, body: bytes) -> bool:
        """Whether a JSON body holds the key."""
        escaped = self._value.replace("\\", "\\\\").replace('"', '\\"')
        return len(self._value) >= _SHORTEST_REAL_KEY and escaped.encode() in body


def parse_key(text: str, origin: str) -> Result[ApiKey, Refusal]:
    """Check a key read from `origin`. Its format is undocumented, so no prefix is required."""
    value = text.strip()
    if not value:
        return Failure(Refusal("missing_credentials", f"There is no key in {origin}."))
    if (
        len(value) > limits.KEY_BYTES
        or not value.isascii()
        or not value.isprintable()
        or " " in value
    ):
        detail = f"The key in {origin} must be one word of printable ASCII."
        return Failure(Refusal("invalid_credentials", detail))
    return Success(ApiKey(value))
