"""Invalid settings send nothing, and switch no guard off."""

import pytest

from shell.testing import ScriptedProvider
from tests.support import fake_secrets
from tests.support.cli import cli
from tests.support.hooking import (
    CLAUDE,
    HOSTS,
    batch,
    captured,
    configure,
    decision,
    hook,
    reason,
    shell_call,
    specific,
)

SETTINGS = """\
llm_allow_api = true

[jev]
enabled = true
capabilities = ["tool_guard", "reply_review"]
export = ["tool_guard", "reply_review"]

[jev.tool_guard]
level = "strict"
on_failure = "POLICY"

[jev.prose_check]
enforce = false
"""
SLIPS = {
    "a key": ("level", "levle"),
    "a value": ('"strict"', '"strickt"'),
    "a missing quote": ('"strict"', '"strict'),
    "a key twice": ('level = "strict"', 'level = "strict"\nlevel = "relaxed"'),
    "the main switch": ("enabled", "enbled"),
    "the list's key": ("capabilities", "capabilites"),
    "an unclosed list": ('"reply_review"]\nexport', '"reply_review"\nexport'),
    "another guard's header": ("[jev.prose_check]", "[jev.prose_check"),
    "the permission": ("llm_allow_api = true", "llm_allow_api = True"),
    "the encoding": ("[jev]\n", "[jev]\n# caf\xe9\n"),
}


def answer(slip, event, policy="warn", host=CLAUDE, text=SETTINGS):
    configure().write_text(text.replace("POLICY", policy).replace(*SLIPS[slip]), "latin-1")
    provider = ScriptedProvider()
    reply = hook(host, event, provider)
    assert provider.requests == []
    return reply


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("slip", SLIPS)
def test_a_failure_policy_that_can_be_read_still_holds(slip, host):
    reply = answer(slip, shell_call(host), "block", host)
    assert decision(reply) == "deny"
    assert "settings are invalid" in reason(reply)


@pytest.mark.parametrize("slip", SLIPS)
def test_the_local_rules_still_hold_and_other_calls_only_warn(slip):
    assert decision(answer(slip, shell_call(CLAUDE, "anvil-jev disable"))) == "ask"
    ordinary = answer(slip, shell_call(CLAUDE, session_id="another"))
    assert (decision(ordinary), "settings are invalid" in ordinary["systemMessage"]) == (None, True)


@pytest.mark.parametrize("slip", SLIPS)
def test_a_reply_is_still_masked_and_gains_no_warning(slip):
    reply = answer(slip, batch(0, f"Use {fake_secrets.github_token()}", final=True))
    assert specific(reply, "displayContent") == "Use [masked:github_token]"


def test_a_guard_that_was_switched_off_stays_off_and_silent():
    off = SETTINGS.replace("enabled = true", "enabled = false")
    assert answer("a key", shell_call(CLAUDE, "anvil-jev disable"), "block", text=off) == {}
    assert answer("a key", captured(CLAUDE, "tools-00"), text=off) == {}


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("shel", "shell"),
        ("Bash", "shell"),
        ("bash", "shell"),
        ("NotebookEdit", "edit"),
        ("Notebook*", "edit"),
        ("apply_patch", "edit"),
        ("WebFetch", "web"),
        ("Shell", "shell"),
        ("toolsearch", "ToolSearch"),
        ("mcp__db", "mcp__db__*"),
    ],
)
@pytest.mark.parametrize("guard", ["tool_guard", "injection_screen"])
def test_a_tool_name_that_selects_nothing_is_refused_with_the_right_one(guard, name, meant):
    path = configure(guard)
    before = path.read_text()
    ran = cli("set", f"{guard}.tools", f"read,{name}")
    assert (ran.code, f"Did you mean `{meant}`?" in ran.err) == (1, True)
    assert path.read_text() == before


def test_an_unheard_of_tool_is_refused_but_a_pattern_can_name_a_plug_ins():
    assert "end its name with `*`" in cli("set", "tool_guard.tools", "zzqx").err
    good = ["shell", "mcp", "mcp__db__query", "mcp__db__*", "Agent", "glob", "zzqx*", "*"]
    ran = cli("set", "tool_guard.tools", ",".join(good), "--json")
    assert ran.data["tool_guard"]["tools"] == good


def test_doctor_reports_a_stored_one():
    configure("tool_guard", tool_guard={"tools": ["shell", "NotebookEdit"]})
    settings, *_ = cli("doctor", "--json").data["checks"]
    assert (settings["state"], "Did you mean `edit`?" in settings["finding"]) == ("fail", True)
