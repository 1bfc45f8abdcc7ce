import os

import pytest

from shell import Effects
from shell.testing import Spies, enabling
from tests.support.asking import SENTINEL, ask, everything_shown
from tests.support.samples import sample

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes and FIFOs")


def key_sent(**settings):
    """The key that reached the transport, or the reason that none did."""
    transport = Spies().transport
    config, effects = enabling("judge", **settings), Effects(transport=transport)
    annotation = ask("judge", sample("judge"), config=config, effects=effects)
    assert SENTINEL not in everything_shown(annotation) + repr(transport.calls)
    return transport.calls[0][1].reveal() if transport.calls else annotation.reason


@pytest.mark.parametrize(
    ("value", "outcome"),
    [
        (f" {SENTINEL}\n", SENTINEL),
        (" ", "missing_credentials"),
        (f"{SENTINEL}\r\nX: y", "invalid_credentials"),
        (f"Bearer {SENTINEL}", "invalid_credentials"),
        (f"{SENTINEL}é", "invalid_credentials"),
    ],
)
def test_a_key_is_trimmed_printable_ascii(monkeypatch, value, outcome):
    monkeypatch.setenv("TYPESAFE_API_KEY", value)
    assert key_sent() == outcome


def test_only_the_named_place_is_read(home, monkeypatch):
    (home / ".env").write_text(f"TYPESAFE_API_KEY={SENTINEL}")
    monkeypatch.chdir(home)
    assert key_sent() == "missing_credentials"
    monkeypatch.setenv("TYPESAFE_API_KEY", SENTINEL)
    assert key_sent(api_key_env="OTHER_KEY") == "missing_credentials"
    assert key_sent(api_key_file="~/absent") == "missing_credentials"


@posix
@pytest.mark.parametrize(
    ("mode", "outcome"), [(0o600, SENTINEL), (0o400, SENTINEL), (0o640, "invalid_credentials")]
)
def test_a_key_file_is_owner_only(home, mode, outcome):
    (home / "key").write_bytes(f"{SENTINEL}\r\n".encode("utf-8-sig"))
    (home / "key").chmod(mode)
    assert key_sent(api_key_file="~/key") == outcome


@posix
def test_a_fifo_for_a_key_file_does_not_block(home):
    os.mkfifo(home / "key", 0o600)
    assert key_sent(api_key_file="~/key") == "invalid_credentials"
