"""Any envelope gets one well-formed answer, and only one with every gate open sends anything."""

import io
import json
import re
import sys
from argparse import Namespace
from hashlib import sha256
from types import SimpleNamespace

from core.catalog import CATALOG, GUARDS
from core.results.annotation import WireAnnotation
from core.settings import ANVIL_KEYS
from property_tests.fuzz.inputs import (
    SENTINEL,
    SENTINEL_MARK,
    TOKEN_BODY,
    TOKEN_MARK,
    joined,
    plain_json,
    split,
    words,
)
from shell.cli.commands.asking import run_bridge
from shell.cli.outcome import Problem
from shell.testing import Spies
from tests.support.json_values import changed, places
from tests.support.samples import QUESTION_SAMPLES, SAMPLES

KEY_MARK, KEY = "¶", "the-dummy-key-0"
WORDS = [
    *CATALOG,
    *ANVIL_KEYS,
    *words("export proxy noul choice score criteria instructions true false none password"),
    *words("partial unknown subtree viewport not_applicable AMBIGUOUS jev-latest https://"),
    *[SENTINEL_MARK, TOKEN_MARK, KEY_MARK, "\ufeff", "é", "`", " - at `$.", "x" * 48],
]


def seeds():
    for name in (*QUESTION_SAMPLES, "reply_review"):
        given = SAMPLES[name]
        path = [at for at, each in places(given) if isinstance(each, str) and " " in each][-1]
        envelope = {
            "jev": {"enabled": True, "capabilities": [name]},
            "allow_api": True,
            "allow_export": True,
            "capability": name,
            "input": changed(given, path, f"{SENTINEL_MARK} and {TOKEN_MARK}"),
        }
        yield joined(0, envelope)
    envelope["jev"] |= {"model": "jev-1.14.0", "api_key_env": "KEY", "timeout_seconds": 30}
    yield joined(0, envelope)
    yield joined(0, json.dumps(envelope).encode("utf-16"))


def _outcome(payload, effects):
    real, sys.stdin = sys.stdin, SimpleNamespace(buffer=io.BytesIO(payload))
    try:
        return run_bridge(Namespace(effects=effects, details=False))
    finally:
        sys.stdin = real


def check(data):
    payload = split(data)[1].replace(KEY_MARK.encode(), KEY.encode())
    spies = Spies(key=KEY)
    outcome = _outcome(payload, spies.effects)
    assert not spies.sources.calls
    if isinstance(outcome, Problem):
        assert spies.untouched
        assert outcome.message.isprintable()
        # An unknown key is named only if it is made of plain words.
        assert SENTINEL not in re.sub(r"unknown key `[A-Za-z_.-]+\d?`", "", outcome.message)
        assert TOKEN_BODY not in outcome.message
        return

    result, envelope = outcome.data, plain_json(payload)
    assert tuple(result) == WireAnnotation.__struct_fields__
    assert len(envelope) == 5
    # Answers are keyed by the caller's own ids.
    assert SENTINEL not in repr({**result, "answers": None})
    assert TOKEN_BODY not in json.dumps(result, allow_nan=False)
    assert result["request_started"] == len(spies.transport.calls)
    # The scripted provider's reply is always good.
    assert result["used"] == result["request_started"]
    if spies.untouched:
        return

    jev, name = envelope["jev"], envelope["capability"]
    assert envelope["allow_api"] is envelope["allow_export"] is jev["enabled"] is True
    assert name in jev["capabilities"]
    assert set(jev) <= set(ANVIL_KEYS)
    if name not in GUARDS:
        given = json.dumps(
            envelope["input"], sort_keys=True, separators=(",", ":"), ensure_ascii=False
        )
        assert result["input_digest"] == sha256(given.encode()).hexdigest()
    for call in spies.transport.calls:
        body = call[2].decode()
        assert len(call[2]) <= 32 * 1024
        assert re.match(r'\{"model":"jev-\d+\.\d+\.\d+","state":', body, re.ASCII)
        assert TOKEN_BODY not in body
        assert KEY not in body
