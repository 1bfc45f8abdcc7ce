"""Builds cases, records and scripted answers for the qualification tests. None of it is Jev's."""

import json
from functools import cache
from itertools import count
from pathlib import Path

from returns.result import Success

from core.protocol.exchange import Exchange, Reply
from core.qualification.cases import QUALIFIABLE
from core.settings import Settings
from shell.pipeline import planning
from shell.qualification import bundled
from shell.storage import locations
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import cli


@cache
def bundled_cases(capability):
    return bundled.load([capability]).unwrap()


def plan_of(case):
    return planning.plan(case.capability, Success(case.input), Settings())


def body_of(case):
    (request,) = plan_of(case).requests.unwrap()
    return request.body


@cache
def _by_state():
    cases = (case for name in QUALIFIABLE for case in bundled_cases(name))
    return {json.dumps(json.loads(body_of(case))["state"]): case for case in cases}


def as_labelled(request):
    """A script that gives each bundled case's own labels back."""
    expected = _by_state()[json.dumps(request["state"])].expected
    return {
        name: label if isinstance(label, str) else float(label) for name, label in expected.items()
    }


def permit(extra=""):
    """Settings that permit API calls and enable nothing."""
    path = Path(locations.config_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"llm_allow_api = true\n{extra}")
    return path


def qualify(out, *words, provider=None, spies=None, split="tuning", **options):
    """`qualify run`, with consent and as JSON."""
    spies = spies or Spies(provider or ScriptedProvider(as_labelled))
    flags = ("--split", split, "--out", out, "--allow-export", "--json")
    return cli("qualify", "run", *words, *flags, effects=spies.effects, **options)


def limiting(provider, number):
    """A transport that answers one request with a 429, and a pause of a second."""
    requests = count(1)

    def transport(*arguments):
        if next(requests) == number:
            return Exchange(True, Success(Reply(429, b"", retry_after=1.0)))
        return provider(*arguments)

    return transport


def report(out, *words):
    """`qualify report` as JSON, which may touch no effect."""
    spies = Spies(hostile=True)
    ran = cli("qualify", "report", out, *words, "--json", effects=spies.effects)
    assert spies.untouched
    return ran
