import json

import pytest

from core.catalog import GUARDS
from core.hosts import abilities_of, events, wiring
from core.hosts.dialect import dialect_of
from tests.support.cli import ROOT
from tests.support.hooking import CAPTURED, HOSTS, all_captured, templated


def served(host):
    names = {hook.event for hook in wiring.HOOKS[host] if hook.type == "mcp_tool"}
    return [each for each in all_captured(host).values() if each["hook_event_name"] in names]


@pytest.mark.parametrize("host", HOSTS)
def test_a_template_carries_all_that_the_whole_event_would(host):
    adapter = dialect_of(host)
    for fields in served(host):
        whole, sent = events.from_fields(fields), events.from_fields(templated(host, fields))
        assert (whole.fault, sent.fault) == (None, None)
        for name in ("tool_input", "index", "final", "stop_hook_active", "background_tasks"):
            assert getattr(sent, name) == getattr(whole, name)
        assert adapter.output(sent) == adapter.output(whole)
        assert adapter.withhold(sent, "notice") == adapter.withhold(whole, "notice")
        assert sent.turn == whole.turn or sent.hook_event_name in (
            "SessionStart",
            "UserPromptSubmit",
        )


@pytest.mark.parametrize("host", HOSTS)
def test_arguments_captured_on_the_wire_are_read(host):
    frames = map(json.loads, (CAPTURED[host] / "mcp_tool-wire.jsonl").read_text().splitlines())
    calls = [each["params"]["arguments"] for each in frames if each["method"] == "tools/call"]
    first, *_, last = read = [events.from_fields(each) for each in calls]
    assert [each.fault for each in read] == [None] * len(calls)
    assert first.tool_input["command"] == "touch m_deny"
    assert last.stop_hook_active is True


def test_only_the_hook_before_a_tool_may_fail_closed_and_an_ask_ends_before_it():
    closing = [hook for hooks in wiring.HOOKS.values() for hook in hooks if hook.may_fail_closed]
    assert [hook.event for hook in closing] == ["PreToolUse", "PreSkillShellCommand", "PreToolUse"]
    assert all(hook.timeout - wiring.ASK_SECONDS >= 20 for hook in closing[1:])


def test_the_manual_holds_the_table_of_abilities():
    page = (ROOT / "docs/hosts.md").read_text("utf-8")
    for guard in GUARDS:
        cells = (f"**{each.reach}.** {each.note}" for each in abilities_of(guard).values())
        assert f"| `{guard}` | {' | '.join(cells)} |" in page
