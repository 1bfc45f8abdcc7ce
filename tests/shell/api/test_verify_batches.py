import pytest

import shell
from shell.testing import ScriptedProvider, Spies
from tests.support.cli import ROOT, cli

CONFIG = {
    "llm_allow_api": True,
    "jev": {"enabled": True, "capabilities": ["prd_review", "incident_triage"]},
}
RELEASED = ROOT / "tests/data/released-0.1.0"
PRD = "# Proof\n" + "".join(f"- Case {number} passes.\n" for number in range(17))
FORMS = pytest.mark.parametrize("form", [lambda held: held, lambda held: held.to_dict()])


def item(name, text="Out of memory."):
    return {"id": name, "capability": "incident_triage", "input": {"observation": text}}


def ask(call, source, provider=None, **options):
    effects = Spies(provider).effects
    return call(source, config=CONFIG, allow_export=True, effects=effects, **options)


def states(found):
    return [each.verification.current for each in found.items]


@FORMS
def test_each_item_of_an_audit_is_current_or_not(form):
    items = [item("a"), item("b"), item("c")]
    held = form(ask(shell.audit, items))
    assert shell.verify(held, items[::-1], config=CONFIG)
    found = shell.verify(held, [item("a"), item("b", "Disk full.")], config=CONFIG)
    assert (found.current, states(found)) == (False, [True, False, False])
    found = shell.verify(held, [*items, item("d")], config=CONFIG)
    assert (found.current, states(found), found.added[0].id) == (False, [True] * 3, "d")


def test_an_unanswered_item_is_not_current():
    held = ask(shell.audit, [item("a")], ScriptedProvider(status=429))
    assert shell.verify(held, [item("a")], config=CONFIG).mismatches == ["completed"]


@FORMS
def test_an_assessment_follows_its_criteria_through_edits(form):
    held = form(ask(shell.assess, PRD, sections="Proof"))
    assert shell.verify(held, f"An introduction.\n\n{PRD}", config=CONFIG)
    found = shell.verify(held, PRD.replace("Case 16", "Case 99"), config=CONFIG)
    assert states(found) == [True] * 16 + [False]
    found = shell.verify(held, PRD.replace("Proof\n", "Proof\n- New.\n"), config=CONFIG)
    assert (found.current, all(states(found)), found.added[0].line) == (False, True, 2)


@pytest.mark.parametrize(("saved", "source"), [("audit", "audit-input.json"), ("assess", "prd.md")])
def test_what_the_first_release_saved_is_still_current(saved, source):
    found = shell.verify(RELEASED / f"{saved}.json", RELEASED / source, config=CONFIG)
    assert found.items
    assert found.current
    words = ("verify", "--annotation", RELEASED / f"{saved}.json", "--input", RELEASED / source)
    ran = cli(*words)
    assert (ran.code, f"0 of {len(found.items)} current" in ran.out) == (3, True)
    assert cli(*words, "--json").data["items"][0]["checks"]["enabled"] is False
