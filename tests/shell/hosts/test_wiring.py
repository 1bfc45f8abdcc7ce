import json

import pytest

from core import limits
from core.catalog import GUARDS
from core.hosts import abilities_of, all_hosts
from tests.support.cli import ROOT
from tests.support.hook_tables import HOOKS
from tests.support.hooking import CAPTURED, HOSTS, all_captured, dialect_of, event_of, templated


def served(host):
    names = {hook.event for hook in HOOKS[host] if hook.type == "mcp_tool"}
    return [each for each in all_captured(host).values() if each["hook_event_name"] in names]


@pytest.mark.parametrize("host", HOSTS)
def test_a_template_carries_all_that_the_whole_event_would(host):
    adapter = dialect_of(host)
    for fields in served(host):
        events = event_of(host, fields), event_of(host, templated(host, fields))
        assert [each.fault for each in events] == [None, None]
        whole, sent = (each.payload for each in events)
        for name in ("tool_input", "index", "final", "stop_hook_active", "background_tasks"):
            assert getattr(sent, name) == getattr(whole, name)
        assert adapter.output(sent) == adapter.output(whole)
        assert adapter.withhold(sent, "notice") == adapter.withhold(whole, "notice")
        assert events[0].turn == events[1].turn or sent.hook_event_name in (
            "SessionStart",
            "UserPromptSubmit",
        )


@pytest.mark.parametrize("host", HOSTS)
def test_arguments_captured_on_the_wire_are_read(host):
    frames = map(json.loads, (CAPTURED[host] / "mcp_tool-wire.jsonl").read_text().splitlines())
    calls = [each["params"]["arguments"] for each in frames if each["method"] == "tools/call"]
    first, *_, last = read = [event_of(host, each) for each in calls]
    assert [each.fault for each in read] == [None] * len(calls)
    assert first.payload.tool_input["command"] == "touch m_deny"
    assert last.payload.stop_hook_active is True


def test_only_the_hook_before_a_tool_may_fail_closed_and_an_ask_ends_before_it():
    closing = [hook for hooks in HOOKS.values() for hook in hooks if hook.may_fail_closed]
    assert [hook.event for hook in closing] == ["PreToolUse", "PreSkillShellCommand", "PreToolUse"]
    assert all(hook.timeout - limits.ASK_SECONDS >= 20 for hook in closing[1:])


@pytest.mark.parametrize("name", all_hosts())
def test_the_manual_says_what_each_guard_enforces_on_each_host(name):
    page = (ROOT / "docs/reference/hosts.md").read_text()
    title = all_hosts()[name].title
    link = f"[{title}](#{title.lower().replace(' ', '-')})"
    assert " | ".join(["| Host", *(f"`{guard}`" for guard in GUARDS)]) in page
    assert " | ".join([link, *(abilities_of(guard)[name].reach for guard in GUARDS)]) in page
