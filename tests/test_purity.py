import ast

import pytest

from core.catalog import GUARDS
from core.gate.policy import Grant
from core.settings import Settings
from tests.support.cli import ROOT
from tests.support.watching import watched

ALL_OF_CORE = """
from core.protocol.exchange import Reply
from core.guards.paths import PathContext
from core.results.notices import hint
from core.plan import plan_guard, plan_question
from core.gate.policy import authorize, intend
from core.protocol.response import read_reply
from core.settings import parse_settings

for name, given in SAMPLES.items():
    settings = parse_settings(enabling(name))
    jev = authorize(settings, intend(name, allow_export=True), None).unwrap().settings.jev
    if name in QUESTION_SAMPLES:
        plan = plan_question(name, given, jev.model)
        assert hint(plan_question(name, {}, jev.model).requests.failure(), name)
    else:
        plan = plan_guard(name, given, jev, PathContext(model=jev.model))
    (request,) = plan.requests.unwrap()
    body = json.dumps(reply_to(json.loads(request.body), {})).encode()
    answers = read_reply(Reply(200, body), request).answers.unwrap()
    assert not plan.read or plan.read(answers).summary
"""


def test_running_core_opens_nothing():
    before = "from shell.testing import *; from tests.support.samples import *"
    assert watched(ALL_OF_CORE, before)[0] == []


def test_a_grant_cannot_be_built_by_hand():
    with pytest.raises(TypeError, match=r"only core\.gate\.policy"):
        Grant(Settings(), object(), "judge")


def test_only_the_policy_makes_a_grant():
    def makes_one(node):
        named = getattr(node, "id", None) or getattr(node, "attr", None)
        called = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Grant")
        return called or named in ("_SEAL", "seal")

    makers = {
        path.relative_to(ROOT).as_posix()
        for package in ("core", "shell")
        for path in (ROOT / package).rglob("*.py")
        if any(map(makes_one, ast.walk(ast.parse(path.read_bytes()))))
    }
    assert makers == {"core/gate/policy.py"}


def test_the_tests_of_core_load_no_shell():
    """Their imports are run, so that one through tests/support counts too."""
    imports = {
        ast.unparse(node)
        for path in (ROOT / "tests" / "core").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, (ast.Import, ast.ImportFrom))
    }
    _, modules = watched("\n".join(sorted(imports)))
    assert "core.plan" in modules
    assert "shell" not in modules


@pytest.mark.parametrize("tables", [(), ("tool_guard",), GUARDS])
def test_reading_settings_loads_no_masking_and_only_the_guards_that_have_a_table(tables):
    config = {"jev": {name: {"enforce": False} for name in tables}}
    _, loaded = watched(f"import core.settings; core.settings.parse_settings({config}).unwrap()")
    assert tuple(name for name in GUARDS if f"core.guards.{name}" in loaded) == tables
    assert not loaded & {"core.secrets", "hashlib"}
