"""An input that is not JSON is refused, and never converted."""

import dataclasses
import math

import msgspec
import pytest

from core.capabilities.voice_intent import Input
from tests.support.asking import ask
from tests.support.samples import sample


@dataclasses.dataclass
class Account:
    balance: int = 1


@pytest.mark.parametrize(
    "value",
    [math.nan, math.inf, Account(), {1}, b"x", {1: "x"}, 10**5000, "\ud800", msgspec.Raw(b"1")],
    ids=lambda value: type(value).__name__,
)
def test_what_is_not_json_is_never_serialised(value):
    annotation = ask("judge", sample("judge", state=[value]))
    assert (annotation.reason, annotation.input_digest) == ("invalid_input", None)


def test_an_unvalidated_struct_is_not_taken_for_an_input():
    assert ask("voice_intent", Input(text="")).reason == "invalid_input"
